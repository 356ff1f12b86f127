package lastnode

import (
	"fmt"
	"testing"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/test/objects"
)

type fixedView struct {
	Watcher
	view *cluster.View
}

func (f fixedView) Read(read func(*cluster.View))  { read(f.view) }
func (fixedView) Fresh() bool                      { return true }
func (fixedView) SetLastNodes([]*cluster.LastNode) {}

func BenchmarkALookAt5000TaintedNodesIn300PoolsAndZones(b *testing.B) {
	view, settings := cluster.NewView(), new(config.Config)
	for i := range 5000 {
		pool := fmt.Sprint("pool-", i%100)
		record, _ := new(cluster.Trimmer).Trim(objects.Node(fmt.Sprint("node-", i),
			objects.Label(cluster.LabelNodePool, pool), objects.Zone(fmt.Sprint("zone-", i%3)), objects.Taint("pool="+pool+":NoSchedule")))
		view.Put(record)
	}
	memory := NewMemory(fixedView{view: view}, func() *config.Config { return settings })
	for b.Loop() {
		memory.update(nil)
	}
}
