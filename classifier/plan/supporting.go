package plan

import (
	"maps"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/simulate"
)

// applySupportingObjects adds what is not a workload to the view: quotas, classes, volumes, claims and the like.
func applySupportingObjects(view *cluster.View, records []cluster.Object, gate *gate) {
	var claims []*cluster.Claim
	// A class that the manifest creates is newer than all that the cluster has.
	var newest cluster.Timestamp
	for _, class := range cluster.List[*cluster.StorageClass](view, cluster.KindStorageClass, "") {
		newest = max(newest, class.Created)
	}
	for _, record := range records {
		existing := view.Get(record.Key())
		switch r := record.(type) {
		case *cluster.Claim:
			// Applying changes nothing of a claim or a volume that bears on scheduling.
			if existing == nil {
				claims = append(claims, r)
			} else if r.Size > existing.(*cluster.Claim).Size {
				gate.unchecked = append(gate.unchecked, "The claim "+r.Namespace+"/"+r.Name+" grows. That was not held against quotas, LimitRanges or its class.")
			}
		case *cluster.Namespace:
			// Applying keeps what others have set, such as a Pod Security level.
			if old, exists := existing.(*cluster.Namespace); exists {
				r.UID, r.Labels, r.Annotations = old.UID, overlaid(old.Labels, r.Labels), overlaid(old.Annotations, r.Annotations)
			}
			view.Put(r)
		case *cluster.Volume:
			if existing == nil {
				view.Put(r)
			}
		case *cluster.StorageClass:
			r.Created = newest + 1
			if class, exists := existing.(*cluster.StorageClass); exists {
				r.Created = class.Created
			}
			view.Put(r)
		case *cluster.Quota:
			simulate.NewEditor(view, new(fit.Budget)).Put(r)
		default:
			view.Put(record)
		}
	}
	// Claims go last, as they may bind to any of the volumes and classes.
	for _, claim := range claims {
		if gate.admitsClaim(view, claim) {
			simulate.ClaimEffects(view, claim, new(fit.Budget)).Apply(view)
		}
	}
}

func overlaid(under, over cluster.Labels) cluster.Labels {
	all := map[string]string{}
	maps.Copy(all, under.Map())
	maps.Copy(all, over.Map())
	return cluster.NewLabels(all)
}

// applyPools gives a pool the status that it has in the cluster, and takes a new one to become Ready.
func applyPools(view *cluster.View, pools []*cluster.NodePool) {
	for _, written := range pools {
		pool := *written
		pool.Created, pool.Used, pool.Conditions = 0, nil, nil
		if existing := cluster.Find[*cluster.NodePool](view, pool.Key()); existing != nil {
			pool.Used = existing.Used
			if existing.Class == pool.Class {
				pool.Conditions = existing.Conditions
			}
		}
		view.Put(&pool)
	}
}
