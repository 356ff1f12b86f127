// Package watcher keeps a cluster.View current, and says which workloads need a look.
package watcher
