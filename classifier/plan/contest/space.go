package contest

import (
	"maps"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
)

// vector has an amount for each dimension of a space.
type vector []int64

// attachments is the first dimension: how many more volumes a node can attach. The others are resources.
const attachments = 0

// plenty is more than any pods can take.
const plenty = math.MaxInt64 / 4

// space is the resources that some entrant requests.
type space struct {
	view    *cluster.View
	names   []corev1.ResourceName
	readers []cluster.ResourceReader
	// free is by a node's position, and nil until it is needed.
	free []vector
}

func newSpace(view *cluster.View, entrants []Entrant) *space {
	s := &space{view: view}
	for _, e := range entrants {
		for _, request := range e.Pod.Requests {
			if !slices.Contains(s.names, request.Name) {
				s.names, s.readers = append(s.names, request.Name), append(s.readers, cluster.NewResourceReader(request.Name))
			}
		}
	}
	return s
}

func (s *space) requestsOf(pod *cluster.PodInfo) vector {
	requests := append(make(vector, 0, 1+len(s.names)), int64(len(pod.Claims)))
	for _, name := range s.names {
		requests = append(requests, pod.Requests.Get(name))
	}
	return requests
}

// freeOn gives a vector that must not be changed.
func (s *space) freeOn(node *cluster.NodeInfo) vector {
	if s.free == nil {
		s.free = make([]vector, len(s.view.Nodes()))
	}
	free := &s.free[node.Position()]
	if *free == nil {
		*free = append(make(vector, 0, 1+len(s.names)), s.attachable(node))
		for i, reader := range s.readers {
			if reader.Size(node) == 0 && fit.ServingClass(s.view, s.names[i]) != nil {
				// Devices serve it here, and those count as scarce.
				*free = append(*free, plenty)
			} else {
				*free = append(*free, reader.Free(node))
			}
		}
	}
	return *free
}

// attachable errs low: it holds every claim on the node against the lowest limit of any driver.
func (s *space) attachable(node *cluster.NodeInfo) int64 {
	drivers := cluster.Find[*cluster.CSINode](s.view, cluster.Key{Kind: cluster.KindCSINode, Name: node.Name})
	if drivers == nil || len(drivers.Limits) == 0 {
		return plenty
	}
	left := slices.Min(slices.Collect(maps.Values(drivers.Limits)))
	for _, pod := range node.PodsWithClaims {
		left -= len(pod.Claims)
	}
	return int64(left)
}

// add adds another vector, times a factor, in place.
func (v vector) add(other vector, times int64) {
	for i := range v {
		v[i] += other[i] * times
	}
}
