package fit

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/utils/ptr"

	"github.com/unpend/unpend/classifier/cluster"
)

// storage is the Snapshot's claims and volumes.
type storage struct {
	view   *cluster.View
	budget *Budget
	absent Absent
	// claims holds those that were created or bound in this Snapshot, by name. All are in the evaluated pods' namespace.
	claims map[string]*cluster.Claim
	// free is the volumes that no claim has, smallest first. It is nil until it is needed.
	free       []*cluster.Volume
	matchers   map[*cluster.Volume]*nodeaffinity.LazyErrorNodeSelector
	capacities map[string]*classCapacity
	// apiNode is reused, as the library matches only against the API type.
	apiNode corev1.Node
}

// Absent is what is known not to exist, although the view is of a dump that may lack some objects.
type Absent struct {
	Claim string
	// Kinds have no objects that would change the outcome.
	Kinds []string
}

// TrustAbsence makes those count as not existing, and not as unknown.
func (s *Snapshot) TrustAbsence(absent Absent) { s.storage.absent = absent }

// HasClaim reports whether a claim exists.
func (s *Snapshot) HasClaim(namespace, name string) bool {
	return s.storage.claim(namespace, name) != nil
}

// CreateClaim adds a claim as the API server and the volume controller would.
func (s *Snapshot) CreateClaim(claim cluster.Claim) { s.storage.create(claim) }

func (s *storage) create(claim cluster.Claim) {
	s.budget.Spend(stepsPerNewClaim)
	if claim.Class == nil {
		claim.Class = DefaultClass(s.view)
	}
	s.put(&claim)
	class := s.class(&claim)
	if class != nil && class.WaitsForPod {
		return
	}
	if volumes := s.matching(&claim); len(volumes) > 0 {
		s.bind(&claim, volumes[0])
	} else if Provisions(class) {
		s.bind(&claim, nil)
	}
}

// DefaultClass names the newest of the default classes, and of those the first by name, as Kubernetes'
// GetDefaultClass does. It gives nil if there is none.
func DefaultClass(view *cluster.View) *string {
	var newest *cluster.StorageClass
	for _, class := range cluster.List[*cluster.StorageClass](view, cluster.KindStorageClass, "") {
		if class.Default && (newest == nil || class.Created > newest.Created) {
			newest = class
		}
	}
	if newest == nil {
		return nil
	}
	return &newest.Name
}

// Provisions reports whether a class, which may be nil, makes volumes on demand.
func Provisions(class *cluster.StorageClass) bool {
	return class != nil && class.Provisioner != "" && class.Provisioner != "kubernetes.io/no-provisioner"
}

func (s *storage) knowsAll(kind string) bool {
	coverage := s.view.Coverage[kind]
	return coverage == cluster.Complete || coverage == cluster.Unsure && slices.Contains(s.absent.Kinds, kind)
}

func (s *storage) claim(namespace, name string) *cluster.Claim {
	if claim := s.claims[name]; claim != nil && claim.Namespace == namespace {
		return claim
	}
	return s.view.Claim(namespace, name)
}

func (s *storage) put(claim *cluster.Claim) {
	if s.claims == nil {
		s.claims = map[string]*cluster.Claim{}
	}
	s.claims[claim.Name] = claim
}

func (s *storage) class(claim *cluster.Claim) *cluster.StorageClass {
	key := cluster.Key{Kind: cluster.KindStorageClass, Name: ptr.Deref(claim.Class, "")}
	return cluster.Find[*cluster.StorageClass](s.view, key)
}

func (s *storage) volume(name string) *cluster.Volume {
	return cluster.Find[*cluster.Volume](s.view, cluster.Key{Kind: cluster.KindVolume, Name: name})
}

// driver gives the CSI driver that serves a claim, or would.
func (s *storage) driver(claim *cluster.Claim) string {
	if volume := s.volume(claim.Volume); volume != nil {
		return volume.Driver
	}
	if class := s.class(claim); class != nil {
		return class.Provisioner
	}
	return ""
}

// bind gives a claim a volume. A nil one stands for a volume that a provisioner is yet to make.
func (s *storage) bind(claim *cluster.Claim, volume *cluster.Volume) {
	bound := *claim
	bound.Bound, bound.Volume = true, ""
	if volume != nil {
		bound.Volume = volume.Name
		s.free = slices.DeleteFunc(s.free, func(v *cluster.Volume) bool { return v == volume })
	}
	s.put(&bound)
}

// matching gives the volumes that could serve a claim on some node, smallest first.
func (s *storage) matching(claim *cluster.Claim) []*cluster.Volume {
	if s.free == nil {
		s.free = []*cluster.Volume{}
		for object := range s.view.All(cluster.KindVolume) {
			s.budget.Spend(2)
			if volume, ok := object.(*cluster.Volume); ok && !volume.Deleting && volume.Phase != corev1.VolumeBound {
				s.free = append(s.free, volume)
			}
		}
		slices.SortFunc(s.free, func(a, b *cluster.Volume) int {
			return cmp.Or(cmp.Compare(a.Size, b.Size), strings.Compare(a.Name, b.Name))
		})
	}
	if !s.budget.Spend(len(s.free) * (stepsPerMatch + claim.Selector.Size()*StepsPerSpecByte)) {
		return nil
	}
	var volumes []*cluster.Volume
	for _, volume := range s.free {
		if preBound(volume, claim) && volume.Size >= claim.Size && volume.Block == claim.Block {
			return []*cluster.Volume{volume}
		}
		if volume.Class == ptr.Deref(claim.Class, "") && findMismatch(volume, claim) == noMismatch {
			volumes = append(volumes, volume)
		}
	}
	return volumes
}

// reaches reports whether a volume's node affinity allows a node. Like the scheduler, it sees only the labels.
func (s *storage) reaches(volume *cluster.Volume, node *cluster.Node) bool {
	s.budget.Spend(stepsPerMatch)
	if volume.Affinity == nil {
		return true
	}
	matcher := s.matchers[volume]
	if matcher == nil {
		if s.matchers == nil {
			s.matchers = map[*cluster.Volume]*nodeaffinity.LazyErrorNodeSelector{}
		}
		s.budget.Spend(volume.Affinity.Size() * StepsPerSpecByte)
		matcher = nodeaffinity.NewLazyErrorNodeSelector(volume.Affinity)
		s.matchers[volume] = matcher
	}
	s.apiNode.Labels = node.Labels
	matches, _ := matcher.Match(&s.apiNode)
	return matches
}

// Storage gives the claims that were created or bound in this Snapshot, and the volumes that they took.
func (s *Snapshot) Storage() []cluster.Object {
	var records []cluster.Object
	for _, claim := range s.storage.claims {
		records = append(records, claim)
		if volume := s.storage.volume(claim.Volume); volume != nil && claim.Bound {
			taken := *volume
			taken.Phase, taken.Claim = corev1.VolumeBound, claim.Key()
			records = append(records, &taken)
		}
	}
	return records
}
