package watcher

import (
	"time"

	"k8s.io/apimachinery/pkg/watch"
)

// quietFor is how long a watch may go without even a bookmark, which the API server sends every minute.
const quietFor = 150 * time.Second

// endWhenQuiet ends a watch that falls silent, so that the Reflector opens another from where it was. A proxy can
// keep a connection open long after it has lost the other end.
func endWhenQuiet(stream watch.Interface) watch.Interface {
	events := make(chan watch.Event)
	guarded := watch.NewProxyWatcher(events)
	go func() {
		defer close(events)
		defer stream.Stop()
		quiet := time.NewTimer(quietFor)
		for {
			select {
			case <-quiet.C:
				return
			case <-guarded.StopChan():
				return
			case event, open := <-stream.ResultChan():
				if !open {
					return
				}
				quiet.Reset(quietFor)
				select {
				case events <- event:
				case <-guarded.StopChan():
				}
			}
		}
	}()
	return guarded
}
