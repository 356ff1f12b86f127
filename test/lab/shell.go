package lab

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// Env gives this process's environment with KUBECONFIG set to the lab's, and the lab's kubectl first on the PATH.
func (l *Lab) Env() []string {
	return append(os.Environ(),
		"KUBECONFIG="+l.Kubeconfig, "KUBECACHEDIR="+l.file("kubectl-cache"),
		"PATH="+l.Bin+string(os.PathListSeparator)+os.Getenv("PATH"))
}

// Shell runs a command line in bash, as a user would paste it, and gives its standard output. Any failing part of
// it is an error, which holds the standard error.
func (l *Lab) Shell(ctx context.Context, commandLine string) (string, error) {
	return l.run(ctx, commandLine, "")
}

// Apply is kubectl apply of YAML text.
func (l *Lab) Apply(ctx context.Context, manifest string) error {
	_, err := l.run(ctx, "kubectl apply -f -", manifest)
	return err
}

func (l *Lab) run(ctx context.Context, commandLine, input string) (string, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, "bash", "-o", "pipefail", "-ec", commandLine)
	cmd.Env, cmd.Dir, cmd.WaitDelay = l.Env(), l.Dir, 5*time.Second
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &stderr
	output, err := cmd.Output()
	if err != nil {
		return string(output), fmt.Errorf("%s: %w: %s", commandLine, err, strings.TrimSpace(stderr.String()))
	}
	return string(output), nil
}
