package rig

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/unpend/unpend/test/lab"
	"github.com/unpend/unpend/test/process"
)

// NATS is a JetStream server or cluster outside the daemon. It runs in this process, with its stores on disk.
type NATS struct {
	dir   string
	edits []func(*server.Options)

	mu    sync.Mutex
	nodes []*natsNode
}

type natsNode struct {
	client, route process.Port
	server        *server.Server
}

// StartNATS starts one server, or a cluster of several. The edits add such things as TLS and logins to each.
func StartNATS(ctx context.Context, size int, edits ...func(*server.Options)) (*NATS, error) {
	dir, err := os.MkdirTemp("", "unpend-nats-")
	if err != nil {
		return nil, err
	}
	n := &NATS{dir: dir, edits: edits}
	for i := 0; i < size && err == nil; i++ {
		node := &natsNode{}
		n.nodes = append(n.nodes, node)
		if node.client, err = process.ReservePort(); err == nil {
			node.route, err = process.ReservePort()
		}
	}
	if err == nil {
		err = n.Resume(ctx)
	}
	if err != nil {
		n.Close()
		return nil, fmt.Errorf("starting NATS: %w", err)
	}
	return n, nil
}

// URL lists every server, with commas.
func (n *NATS) URL() string {
	urls := make([]string, len(n.nodes))
	for i, node := range n.nodes {
		urls[i] = "nats://" + node.client.Address()
	}
	return strings.Join(urls, ",")
}

// Stop shuts down these servers, counted from 0, or with no argument all of them.
func (n *NATS) Stop(servers ...int) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for i, node := range n.nodes {
		if node.server != nil && (len(servers) == 0 || slices.Contains(servers, i)) {
			node.server.Shutdown()
			node.server.WaitForShutdown()
			node.server = nil
		}
	}
}

// Resume starts every stopped server on its old ports and store, and waits until JetStream is healthy on all.
func (n *NATS) Resume(ctx context.Context) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	for i, node := range n.nodes {
		if node.server != nil {
			continue
		}
		s, err := server.NewServer(n.options(i))
		if err != nil {
			return err
		}
		node.server = s
		s.Start()
	}
	return lab.Eventually(ctx, n.healthy)
}

func (n *NATS) healthy() error {
	led := len(n.nodes) == 1
	for _, node := range n.nodes {
		s := node.server
		if !s.ReadyForConnections(time.Second) {
			return fmt.Errorf("%s takes no connections", s.Name())
		}
		if health := s.Healthz(&server.HealthzOptions{}); health.Error != "" {
			return fmt.Errorf("%s: %s", s.Name(), health.Error)
		}
		// Until the leader has heard from every server, it cannot place a stream on all of them.
		led = led || len(s.JetStreamClusterPeers()) == len(n.nodes)
	}
	if !led {
		return fmt.Errorf("the cluster has no leader that knows all %d servers", len(n.nodes))
	}
	return nil
}

func (n *NATS) options(i int) *server.Options {
	name := fmt.Sprint("nats-", i)
	options := &server.Options{
		ServerName: name, Host: "127.0.0.1", Port: n.nodes[i].client.Number(),
		JetStream: true, StoreDir: filepath.Join(n.dir, name), NoLog: true, NoSigs: true,
	}
	if len(n.nodes) > 1 {
		options.Cluster = server.ClusterOpts{Name: "rig", Host: "127.0.0.1", Port: n.nodes[i].route.Number()}
		for _, peer := range n.nodes {
			options.Routes = append(options.Routes, &url.URL{Scheme: "nats", Host: peer.route.Address()})
		}
	}
	for _, edit := range n.edits {
		edit(options)
	}
	return options
}

// Close stops every server and removes the stores.
func (n *NATS) Close() {
	n.Stop()
	for _, node := range n.nodes {
		node.client.Release()
		node.route.Release()
	}
	_ = os.RemoveAll(n.dir)
}
