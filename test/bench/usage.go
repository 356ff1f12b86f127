package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/prometheus/procfs"

	"github.com/unpend/unpend/test/lab"
	"github.com/unpend/unpend/test/process"
	"github.com/unpend/unpend/test/rig"
)

const mebibyte = 1 << 20

// usage is what a process has used so far: CPU in seconds, and resident memory in MiB.
type usage struct{ cpu, peak, resident float64 }

func usageOf(pid int) (usage, error) {
	proc, err := procfs.NewProc(pid)
	if err != nil {
		return usage{}, err
	}
	stat, statErr := proc.Stat()
	status, statusErr := proc.NewStatus()
	return usage{stat.CPUTime(), float64(status.VmHWM) / mebibyte,
		float64(status.VmRSS) / mebibyte}, errors.Join(statErr, statusErr)
}

func loadAverage() string {
	text, _ := os.ReadFile("/proc/loadavg") // The figures stand without it.
	lastMinute, _, _ := strings.Cut(string(text), " ")
	return lastMinute
}

// The ways in which the baseline program reads a cluster.
const (
	plainInformers = "informers"
	decodeOnly     = "decode"
)

// startBaseline returns once the program has read the cluster.
func (b *bench) startBaseline(ctx context.Context, way, kubeconfig string) (*process.Process, error) {
	binary, log := filepath.Join(b.dir, "baseline"), filepath.Join(b.dir, "baseline.log")
	if _, err := os.Stat(binary); err != nil {
		build := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-o", binary,
			"github.com/unpend/unpend/test/bench/baseline")
		if output, err := build.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("building the baseline: %w\n%s", err, output)
		}
	}
	if err := os.WriteFile(log, nil, 0o600); err != nil {
		return nil, err
	}
	cmd := exec.Command(binary, way)
	cmd.Env = []string{"KUBECONFIG=" + kubeconfig}
	running, err := process.Start(cmd, log)
	if err != nil {
		return nil, err
	}
	err = lab.Until(ctx, "the baseline to sync",
		func() bool { return !running.Running() || strings.Contains(running.Tail(), "synced") })
	if err = errors.Join(err, running.Ended()); err != nil {
		running.Kill()
		return nil, err
	}
	return running, nil
}

func (b *bench) baseline(ctx context.Context, way, kubeconfig string) (usage, error) {
	running, err := b.startBaseline(ctx, way, kubeconfig)
	if err != nil {
		return usage{}, err
	}
	defer running.Kill()
	return usageOf(running.PID())
}

// explain runs explain -A, which must find so many workloads stuck.
func (b *bench) explain(ctx context.Context, kubeconfig string, stuck int, args ...string) (usage, error) {
	used, output, err := b.command(ctx, kubeconfig, append([]string{"explain", "-A", "-o", "json"}, args...)...)
	if found := strings.Count(output, `"groupKey"`); err == nil && found != stuck {
		err = fmt.Errorf("explain found %d of %d workloads", found, stuck)
	}
	return used, err
}

// command gives what one run of unpend used, and its standard output.
func (b *bench) command(ctx context.Context, kubeconfig string, args ...string) (usage, string, error) {
	binary, err := rig.Binary()
	if err != nil {
		return usage{}, "", err
	}
	var output strings.Builder
	cmd := exec.Command(binary, args...)
	cmd.Env, cmd.Stdout = []string{"KUBECONFIG=" + kubeconfig, "COLUMNS=200"}, &output
	running, err := process.Start(cmd, filepath.Join(b.dir, args[0]+".log"))
	if err != nil {
		return usage{}, "", err
	}
	defer running.Kill()
	var used usage
	for ; running.Running(); time.Sleep(5 * time.Millisecond) {
		if ctx.Err() != nil {
			return used, "", ctx.Err()
		}
		now, _ := usageOf(running.PID()) // It may have just ended.
		used.peak = max(used.peak, now.peak)
	}
	// The status 1 is a finding.
	if status := cmd.ProcessState.ExitCode(); status != 0 && status != 1 {
		return used, "", running.Ended()
	}
	used.cpu = (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
	return used, output.String(), nil
}
