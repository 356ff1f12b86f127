// Command unpend tells the team that owns a Pending pod why it is stuck and what frees it.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/unpend/unpend/cmd/unpend/internal/cli"
	"github.com/unpend/unpend/cmd/unpend/internal/logging"
	"github.com/unpend/unpend/notify/terminal/escape"
)

// errProblemFound gives exit status 1 and no error line: the command has already printed the problem.
var errProblemFound = errors.New("a problem was found")

func main() { os.Exit(execute()) }

func execute() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)

	root := newRootCommand()
	cli.CompleteFlags(root)
	// Output quotes text from files, the cluster and servers, so all of it goes through writers that escape it.
	root.SetOut(escape.NewWriter(os.Stdout))
	root.SetErr(escape.NewWriter(os.Stderr))
	logging.RedirectLibraries(root.ErrOrStderr())
	err := root.ExecuteContext(ctx)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errProblemFound):
		return 1
	default:
		root.PrintErrln("unpend:", errorLine(err))
		return 2
	}
}

// errorLine puts an error on one line, so that text which it quotes cannot pose as another line of output.
func errorLine(err error) string { return strings.TrimSpace(escape.Line(err.Error())) }

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "unpend",
		Short:         "Find out why a pod is Pending, and what frees it",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	if strings.HasPrefix(filepath.Base(os.Args[0]), "kubectl-") {
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl unpend"}
	}
	root.AddCommand(
		newRunCommand(), newVersionCommand(), newExplainCommand(), newCheckCommand(), newWhatifCommand(), newSnapshotCommand(),
		newParseCommand(), newConfigCommand(), newTailCommand(), newReportCommand(), newDoctorCommand(),
	)
	return root
}
