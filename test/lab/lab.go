// Package lab runs a throw-away Kubernetes control plane on loopback. etcd, kube-apiserver, kube-scheduler and
// kube-controller-manager are the real programs. Nodes are API objects, and a goroutine stands in for their kubelets.
package lab

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/unpend/unpend/test/lab/programs"
	"github.com/unpend/unpend/test/process"
)

// Options says what to run. The zero value is a whole lab.
type Options struct {
	// Version is Kubernetes'. Empty means UNPEND_LAB_VERSION, or 1.34.3.
	Version string
	// NoKubelet leaves bound pods Pending, and deleted ones Terminating unless their grace period is zero.
	NoKubelet bool
	// NoControllers goes without kube-controller-manager: workloads get no pods, and claims no volumes.
	NoControllers bool
	// Controllers are run besides the usual ones, such as "disruption".
	Controllers []string
	// Flags are added to a component's own, and so override them.
	Flags map[Component][]string
	// Progress is told of each step. When nil, only an install is reported, on standard error.
	Progress io.Writer
}

// Lab is a running control plane with no nodes yet. Its methods may be called from any goroutine.
type Lab struct {
	// Client, Config and the file Kubeconfig are the admin's. The first two have no rate limit.
	Client     *kubernetes.Clientset
	Config     *rest.Config
	Kubeconfig string
	// Dir holds each component's log, and is removed by Close.
	Dir string
	// Bin holds kubectl and the other programs.
	Bin string
	// Version is Kubernetes', such as 1.34.3.
	Version string

	options                     Options
	dynamic                     dynamic.Interface
	authority                   authority
	folder                      *folder
	apiPort, etcdPort, peerPort process.Port
	stopBackground              context.CancelFunc
	background                  sync.WaitGroup

	mu      sync.Mutex
	running map[Component]*process.Process
}

// Start returns once every component is ready. The context bounds only the start: the lab runs until Close.
func Start(ctx context.Context, options Options) (*Lab, error) {
	installProgress := options.Progress
	if options.Progress == nil {
		installProgress, options.Progress = os.Stderr, io.Discard
	}
	set, err := programs.Find(ctx, options.Version, installProgress)
	if err != nil {
		return nil, err
	}
	folder, err := newFolder(os.TempDir())
	if err != nil {
		return nil, err
	}
	background, stop := context.WithCancel(context.WithoutCancel(ctx))
	l := &Lab{
		Dir: folder.path, Bin: set.Dir, Version: set.Version,
		options: options, folder: folder, stopBackground: stop, running: map[Component]*process.Process{},
	}
	if err := l.start(ctx); err != nil {
		l.Close()
		return nil, fmt.Errorf("starting the lab: %w", err)
	}
	l.background.Go(func() { l.restartScheduler(background) })
	if !options.NoKubelet {
		l.background.Go(func() { runKubelets(background, l.Client) })
	}
	return l, nil
}

func (l *Lab) start(ctx context.Context) error {
	began := time.Now()
	fmt.Fprintf(l.options.Progress, "Starting Kubernetes %s on loopback\n", l.Version)
	var err error
	for _, port := range []*process.Port{&l.apiPort, &l.etcdPort, &l.peerPort} {
		if *port, err = process.ReservePort(); err != nil {
			return err
		}
	}
	if err := l.writeCredentials(); err != nil {
		return err
	}
	if err := l.connect(); err != nil {
		return err
	}
	last := []Component{Scheduler, ControllerManager}
	if l.options.NoControllers {
		last = last[:1]
	}
	for _, stage := range [][]Component{{Etcd}, {APIServer}, last} {
		if err := l.Resume(ctx, stage...); err != nil {
			return err
		}
		for _, c := range stage {
			fmt.Fprintf(l.options.Progress, "  %s is up after %.1f s\n", c, time.Since(began).Seconds())
		}
	}
	return nil
}

func (l *Lab) connect() (err error) {
	if l.Config, err = clientcmd.BuildConfigFromFlags("", l.Kubeconfig); err != nil {
		return err
	}
	l.Config.QPS, l.Config.WarningHandler = -1, rest.NoWarnings{}
	if l.Client, err = kubernetes.NewForConfig(l.Config); err != nil {
		return err
	}
	l.dynamic, err = dynamic.NewForConfig(l.Config)
	return err
}

// Close ends every process and removes the lab's files.
func (l *Lab) Close() {
	l.stopBackground()
	l.background.Wait()
	l.Stop(ControllerManager, Scheduler, APIServer, Etcd)
	for _, port := range []process.Port{l.apiPort, l.etcdPort, l.peerPort} {
		port.Release()
	}
	l.folder.remove()
}

func (l *Lab) file(name string) string { return filepath.Join(l.Dir, name) }
