package differential

import (
	"context"
	"fmt"
	"strconv"
	"sync"
	"time"

	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/cache"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/test/objects"
	"github.com/unpend/unpend/watcher/kinds"
)

// watchCache follows the cluster by watches. It keeps the whole objects for the test, and a view of them for unpend.
type watchCache struct {
	mu      sync.Mutex
	view    *cluster.View
	objects map[string]map[cluster.Key]objects.Object
	// versions holds the latest resource version seen of each kind.
	versions map[string]int
	trimmer  cluster.Trimmer
	changed  chan struct{}
}

// newWatchCache calls seen with each object that is added or changed.
func newWatchCache(ctx context.Context, a *api, minor int, keepSpecs bool, seen func(objects.Object)) (*watchCache, error) {
	c := &watchCache{
		view: cluster.NewView(), objects: map[string]map[cluster.Key]objects.Object{}, versions: map[string]int{},
		changed: make(chan struct{}, 1),
	}
	c.view.Minor = minor
	c.trimmer.KeepSpecs = keepSpecs
	var informers []cache.Controller
	for _, kind := range kinds.All() {
		if kind.Custom || kind.Name == cluster.KindConfigMap || kind.Group == resourcev1.GroupName && minor < draSince ||
			kind.Name == cluster.KindStorageCapacity && minor < storageCapacitySince {
			c.view.Coverage[kind.Name] = cluster.Complete // The lab has no autoscaler, and an old one no such objects.
			continue
		}
		if kind.Name == cluster.KindLease || a.groups[kind.Group] == nil {
			continue
		}
		c.view.Coverage[kind.Name], c.objects[kind.Name] = cluster.Complete, map[cluster.Key]objects.Object{}
		selector := fields.Everything()
		if kind.Name == cluster.KindEvent {
			selector = fields.OneTermEqualSelector("reason", cluster.ReasonFailedCreate)
		}
		example, err := scheme.Scheme.New(kind.GroupVersion().WithKind(kind.Name))
		if err != nil {
			return nil, err
		}
		put := func(object any) {
			c.record(kind, object.(objects.Object), true)
			seen(object.(objects.Object))
		}
		_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
			ListerWatcher: cache.NewListWatchFromClient(a.groups[kind.Group], kind.Resource, "", selector), ObjectType: example,
			Handler: cache.ResourceEventHandlerFuncs{
				AddFunc: put, UpdateFunc: func(_, object any) { put(object) },
				DeleteFunc: func(object any) {
					if missed, is := object.(cache.DeletedFinalStateUnknown); is {
						object = missed.Obj
					}
					c.record(kind, object.(objects.Object), false)
				},
			},
		})
		informers = append(informers, informer)
	}
	var synced []cache.InformerSynced
	for _, informer := range informers {
		synced = append(synced, informer.HasSynced)
		go informer.RunWithContext(ctx)
	}
	cache.WaitForCacheSync(ctx.Done(), synced...)
	return c, ctx.Err()
}

func versionOf(object objects.Object) int {
	version, _ := strconv.Atoi(object.GetResourceVersion()) // The lab's are etcd's revisions.
	return version
}

func (c *watchCache) record(kind kinds.Kind, object objects.Object, exists bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	key := keyOf(object)
	c.versions[key.Kind] = max(c.versions[key.Kind], versionOf(object))
	if !exists {
		delete(c.objects[key.Kind], key)
		c.view.Delete(key)
	} else if record, kept := kind.Trim(&c.trimmer, object); kept {
		c.objects[key.Kind][key] = object
		c.view.Put(record)
	}
	select {
	case c.changed <- struct{}{}:
	default:
	}
}

// await calls check under the lock after each change, until it gives nil.
func (c *watchCache) await(ctx context.Context, check func() error) error {
	ctx, cancel := context.WithTimeout(ctx, *stepTimeout)
	defer cancel()
	for began := time.Now(); ; {
		var err error
		if c.read(func() { err = check() }); err == nil {
			return nil
		}
		select {
		case <-c.changed:
		case <-ctx.Done():
			return fmt.Errorf("after %s, %w", time.Since(began).Round(time.Second), err)
		}
	}
}

func (c *watchCache) read(read func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	read()
}

// catchUp waits until the cache has seen the object that the API server returned.
func (c *watchCache) catchUp(ctx context.Context, written objects.Object, err error) error {
	if err != nil {
		return err
	}
	key := keyOf(written)
	return c.await(ctx, func() error {
		return errorUnless(c.versions[key.Kind] >= versionOf(written), "the watch has not brought %v", key)
	})
}

func (c *watchCache) get(key cluster.Key) objects.Object { return c.objects[key.Kind][key] }

func errorUnless(holds bool, format string, arguments ...any) error {
	if holds {
		return nil
	}
	return fmt.Errorf(format, arguments...)
}
