package programs

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	karpenterModule  = "sigs.k8s.io/karpenter"
	karpenterVersion = "v1.14.1"
	// karpenterProgram is Karpenter with the provider that needs no cloud.
	karpenterProgram = "kwok"
)

// karpenterCRDs are paths in the module.
var karpenterCRDs = []string{
	"pkg/apis/crds/karpenter.sh_nodepools.yaml",
	"pkg/apis/crds/karpenter.sh_nodeclaims.yaml",
	"pkg/apis/crds/karpenter.sh_nodeoverlays.yaml",
	"kwok/apis/crds/karpenter.kwok.sh_kwoknodeclasses.yaml",
}

// Karpenter is the controller, and the folder of the CRDs that go with it.
type Karpenter struct{ Program, CRDs string }

// FindKarpenter gives the Karpenter in the user's cache, where it first builds it.
func FindKarpenter(ctx context.Context, progress io.Writer) (Karpenter, error) {
	cache, err := os.UserCacheDir()
	into := installation{
		what: "Karpenter " + karpenterVersion, prefix: filepath.Join(cache, "unpend", "tools", "karpenter-"+karpenterVersion),
		programs: []string{karpenterProgram}, progress: progress,
	}
	found := Karpenter{Program: filepath.Join(into.prefix, "bin", karpenterProgram), CRDs: filepath.Join(into.prefix, "crds")}
	if err == nil {
		err = into.once(ctx, func() error { return into.karpenter(ctx, found.CRDs) })
	}
	if err != nil {
		return Karpenter{}, fmt.Errorf("installing %s: %w", into.what, err)
	}
	return found, nil
}

func (i installation) karpenter(ctx context.Context, crds string) error {
	fmt.Fprintf(i.progress, "Building %s, once, into %s. This takes a few minutes.\n", i.what, i.prefix)
	if err := os.MkdirAll(crds, 0o755); err != nil {
		return err
	}
	if _, err := i.runGo(ctx, "install", karpenterModule+"/"+karpenterProgram+"@"+karpenterVersion); err != nil {
		return err
	}
	answer, err := i.runGo(ctx, "mod", "download", "-json", karpenterModule+"@"+karpenterVersion)
	if err != nil {
		return err
	}
	var module struct{ Dir string }
	if err := json.Unmarshal(answer, &module); err != nil {
		return err
	}
	for _, path := range karpenterCRDs {
		crd, err := os.ReadFile(filepath.Join(module.Dir, path))
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(crds, filepath.Base(path)), crd, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// runGo works outside the checkout, so that go.mod and go.sum stay as they are.
func (i installation) runGo(ctx context.Context, args ...string) ([]byte, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.Env, cmd.Stderr = i.prefix, append(os.Environ(), "GOBIN="+filepath.Join(i.prefix, "bin")), &stderr
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s: %w\n%s", strings.Join(args, " "), err, &stderr)
	}
	return output, nil
}
