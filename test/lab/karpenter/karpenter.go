// Package karpenter runs the real Karpenter on a lab. Its kwok provider launches the claims, and goroutines stand in
// for the machines, the agents on them and the cloud's disks.
package karpenter

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"al.essio.dev/pkg/shellescape"

	"github.com/unpend/unpend/test/lab"
	"github.com/unpend/unpend/test/lab/netns"
	"github.com/unpend/unpend/test/lab/programs"
	"github.com/unpend/unpend/test/process"
)

// Karpenter is installed on a lab. It runs from Start to Wipe.
type Karpenter struct {
	API
	Cloud *Cloud
	Log   Log

	lab                    *lab.Lab
	program, cataloguePath string
	probePort, metricsPort process.Port
	process                *process.Process
}

// Install creates the CRDs. The caller must call Close before it closes the lab.
func Install(ctx context.Context, l *lab.Lab) (*Karpenter, error) {
	found, err := programs.FindKarpenter(ctx, os.Stderr)
	if err != nil {
		return nil, err
	}
	k := &Karpenter{
		API: API{l.Client.RESTClient()}, Log: Log{Path: filepath.Join(l.Dir, "karpenter.log")},
		lab: l, program: found.Program, cataloguePath: filepath.Join(l.Dir, "instance-types.json"),
	}
	if err := writeCatalogue(k.cataloguePath); err != nil {
		return nil, err
	}
	crds := shellescape.Quote(found.CRDs)
	if _, err := l.Shell(ctx, "kubectl create -f "+crds+" && kubectl wait --for=condition=Established -f "+crds); err != nil {
		return nil, err
	}
	if k.Cloud, err = newCloud(ctx, l); err != nil {
		return nil, err
	}
	if k.probePort, err = process.ReservePort(); err == nil {
		k.metricsPort, err = process.ReservePort()
	}
	if err != nil {
		k.Close()
		return nil, err
	}
	return k, nil
}

// Start starts a new process with an empty log, and returns once it has read the cluster. It refuses to outside
// netns.Run: Karpenter serves its probes and metrics on every interface, and no flag changes that.
func (k *Karpenter) Start(ctx context.Context) (err error) {
	if err := netns.Check(); err != nil {
		return fmt.Errorf("not starting Karpenter, which listens on every interface: %w", err)
	}
	if err := os.WriteFile(k.Log.Path, nil, 0o600); err != nil {
		return err
	}
	cmd := exec.Command(k.program,
		"--disable-leader-election", "--disable-cluster-state-observability", "--log-level=debug",
		"--instance-types-file-path="+k.cataloguePath, "--feature-gates=StaticCapacity=true",
		"--health-probe-port="+strconv.Itoa(k.probePort.Number()), "--metrics-port="+strconv.Itoa(k.metricsPort.Number()),
		"--batch-idle-duration=150ms", "--batch-max-duration=1s")
	// It takes every setting from a variable too, so it inherits none. With no HOME it would read the user's kubeconfig.
	cmd.Env = []string{"KUBECONFIG=" + k.lab.Kubeconfig, "HOME=" + k.lab.Dir, "GOGC=400"}
	if k.process, err = process.Start(cmd, k.Log.Path); err != nil {
		return err
	}
	k.Cloud.start(ctx)
	if err := lab.Until(ctx, "Karpenter to start", func() bool { return !k.process.Running() || k.ready(ctx) }); err != nil {
		return fmt.Errorf("%w\n%s", err, k.process.Tail())
	}
	return k.Ended()
}

func (k *Karpenter) ready(ctx context.Context) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+k.probePort.Address()+"/readyz", nil)
	if err != nil {
		return false
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}

// Ended is nil while a started Karpenter runs. After a crash it has the end of the log.
func (k *Karpenter) Ended() error { return k.process.Ended() }

// Wipe stops Karpenter, and empties the lab. A new process is the only way to make it forget its nodes and the events
// that it has sent.
func (k *Karpenter) Wipe(ctx context.Context) error {
	k.stop()
	if err := k.client.Delete().AbsPath(classesPath).Do(ctx).Error(); err != nil {
		return err
	}
	return k.lab.Wipe(ctx)
}

// Close ends Karpenter and the stand-ins.
func (k *Karpenter) Close() {
	k.stop()
	k.Cloud.close()
	k.probePort.Release()
	k.metricsPort.Release()
}

func (k *Karpenter) stop() {
	if k.process != nil {
		k.process.Kill()
		k.Cloud.stop()
		k.process = nil
	}
}
