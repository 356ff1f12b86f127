package lab

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/unpend/unpend/test/process"
)

// Component is one of the lab's programs.
type Component string

// The components.
const (
	Etcd              Component = "etcd"
	APIServer         Component = "kube-apiserver"
	Scheduler         Component = "kube-scheduler"
	ControllerManager Component = "kube-controller-manager"
)

// controllers leaves out those that would act on nodes without a heartbeat.
const controllers = "deployment,replicaset,statefulset,daemonset,job,cronjob,resourcequota," +
	"persistentvolume-binder,garbagecollector,serviceaccount,namespace"

// draSince is the minor version from which DRA is on by default.
const draSince = 34

// Stop ends components as a crash would. A stopped scheduler leaves its Lease to go stale.
func (l *Lab) Stop(components ...Component) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, c := range components {
		if p := l.running[c]; p != nil {
			p.Kill()
			delete(l.running, c)
		}
	}
}

// Resume starts stopped components, on their old ports and data, and waits until they are ready.
func (l *Lab) Resume(ctx context.Context, components ...Component) error {
	started := map[Component]*process.Process{}
	for _, c := range components {
		l.mu.Lock()
		p, err := l.launch(ctx, c)
		l.mu.Unlock()
		if err != nil {
			return err
		}
		started[c] = p
	}
	for c, p := range started {
		err := Eventually(ctx, func() error {
			if !p.Running() {
				return nil
			}
			return l.probe(ctx, c)
		})
		if err != nil {
			return fmt.Errorf("%s is not ready: %w\n%s", c, err, p.Tail())
		}
		if err := p.Ended(); err != nil {
			return err
		}
	}
	return nil
}

// PID gives a component's process ID, or 0 if it is stopped.
func (l *Lab) PID(c Component) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	if p := l.running[c]; p != nil {
		return p.PID()
	}
	return 0
}

func (l *Lab) launch(ctx context.Context, c Component) (*process.Process, error) {
	if p := l.running[c]; p != nil && p.Running() {
		return p, nil
	}
	if c == Scheduler {
		// The previous process's Lease would keep this one waiting for 15 seconds.
		_ = l.Client.CoordinationV1().Leases(metav1.NamespaceSystem).Delete(ctx, string(Scheduler), metav1.DeleteOptions{})
	}
	cmd := exec.Command(filepath.Join(l.Bin, string(c)), append(l.flags(c), l.options.Flags[c]...)...)
	p, err := process.Start(cmd, l.file(string(c)+".log"))
	if err != nil {
		return nil, err
	}
	l.running[c] = p
	return p, nil
}

// restartScheduler restarts a scheduler that has quit because it could not renew its Lease, as a kubelet would.
func (l *Lab) restartScheduler(ctx context.Context) {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		l.mu.Lock()
		defer l.mu.Unlock()
		if p := l.running[Scheduler]; p != nil && !p.Running() && l.probe(ctx, APIServer) == nil {
			_, _ = l.launch(ctx, Scheduler) // the next round tries again
		}
	}, time.Second)
}

func (l *Lab) probe(ctx context.Context, c Component) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	switch c {
	case Etcd:
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", l.etcdPort.Address())
		if err != nil {
			return err
		}
		return conn.Close()
	case APIServer:
		_, err := l.Client.CoreV1().Namespaces().Get(ctx, metav1.NamespaceDefault, metav1.GetOptions{})
		return errors.Join(err, l.Client.RESTClient().Get().AbsPath("/readyz").MaxRetries(0).Do(ctx).Error())
	case Scheduler:
		_, err := l.Client.CoordinationV1().Leases(metav1.NamespaceSystem).Get(ctx, string(Scheduler), metav1.GetOptions{})
		return err
	default:
		_, err := l.Client.CoreV1().ServiceAccounts(metav1.NamespaceDefault).Get(ctx, "default", metav1.GetOptions{})
		return err
	}
}

func (l *Lab) flags(c Component) []string {
	etcd, peer := "http://"+l.etcdPort.Address(), "http://"+l.peerPort.Address()
	client := []string{"--kubeconfig=" + l.Kubeconfig, "--secure-port=0", "--kube-api-qps=500", "--kube-api-burst=1000"}
	if version.MustParseGeneric(l.Version).Minor() < 23 {
		// These still open a fixed port of plain HTTP.
		client = append(client, "--port=0")
	}
	switch c {
	case Etcd:
		return []string{
			"--data-dir=" + l.file("etcd"), "--unsafe-no-fsync", "--quota-backend-bytes=8000000000",
			"--listen-client-urls=" + etcd, "--advertise-client-urls=" + etcd,
			"--listen-peer-urls=" + peer, "--initial-advertise-peer-urls=" + peer, "--initial-cluster=default=" + peer,
		}
	case APIServer:
		return []string{
			"--etcd-servers=" + etcd, "--secure-port=" + strconv.Itoa(l.apiPort.Number()),
			"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
			"--tls-cert-file=" + l.file(serverCert), "--tls-private-key-file=" + l.file(serverKey), "--client-ca-file=" + l.file(caCert),
			"--authorization-mode=RBAC", "--service-cluster-ip-range=10.0.0.0/24", "--service-account-issuer=https://127.0.0.1",
			"--service-account-key-file=" + l.file(serverKey), "--service-account-signing-key-file=" + l.file(serverKey),
			// Each of these waits for a controller that the lab does not run.
			"--disable-admission-plugins=ServiceAccount,TaintNodesByCondition,StorageObjectInUseProtection",
		}
	case Scheduler:
		return client
	default:
		enabled := strings.Join(append([]string{controllers}, l.options.Controllers...), ",")
		if version.MustParseGeneric(l.Version).Minor() >= draSince {
			enabled += ",resourceclaim-controller"
		}
		return append(client, "--leader-elect=false", "--controllers="+enabled, "--pvclaimbinder-sync-period=1s")
	}
}
