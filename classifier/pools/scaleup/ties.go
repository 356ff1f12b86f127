package scaleup

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/unpend/unpend/classifier/cluster"
)

// groupNames find a pool's name in those that EKS, eksctl, AKS and kOps give their groups.
var groupNames = []*regexp.Regexp{
	regexp.MustCompile(`^eks-(.+)-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$`),
	regexp.MustCompile(`^eksctl-.+?-nodegroup-(.+)-NodeGroup-\w+$`),
	regexp.MustCompile(`^aks-(.+)-\d+-vmss$`),
	regexp.MustCompile(`^([^.]+)\.`),
}

// tie is the pool whose nodes a group makes, and the group's zone if its name has one.
type tie struct {
	pool, zone string
	// loose means that the group's name merely has the pool's in it, as batch-gpu has batch.
	loose bool
}

// tieGroups gives a tie for each group. A loose one stands only if the group has nodes, or nothing else could be the pool's.
func tieGroups(groups []cluster.NodeGroup, models map[string][]model) []tie {
	ties, claims, exact := make([]tie, len(groups)), map[string]int{}, map[string]bool{}
	for i := range groups {
		t := tieOf(groups[i].Name, models)
		ties[i], claims[t.pool], exact[t.pool] = t, claims[t.pool]+1, exact[t.pool] || !t.loose
	}
	for i, t := range ties {
		if t.loose && (exact[t.pool] || groups[i].Registered == 0 && (claims[t.pool] > 1 || models[t.pool][0].remembered == 0)) {
			ties[i].pool = ""
		}
	}
	return ties
}

// gkeHash ends the name of a group of GKE's, and differs by zone.
var gkeHash = regexp.MustCompile(`[0-9a-f]{8}-grp$`)

func tieOf(group string, models map[string][]model) (t tie) {
	if _, rest, zonal := strings.Cut(group, "/zones/"); zonal {
		t.zone, _, _ = strings.Cut(rest, "/")
	}
	name := path.Base(group)
	if models[name] != nil {
		return tie{pool: name, zone: t.zone}
	}
	for _, pattern := range groupNames {
		if match := pattern.FindStringSubmatch(name); match != nil {
			return tie{pool: match[1], zone: t.zone}
		}
	}
	// GKE cuts the names of clusters and pools short, but names nodes as it names their group.
	stem := gkeHash.ReplaceAllString(name, "")
	namedAlike := func(m model) bool {
		return strings.HasPrefix(m.node.Name, stem) && len(m.node.Name) == len(stem)+len("1a2b3c4d-x7k2")
	}
	for candidate, known := range models {
		switch {
		case stem != name && slices.ContainsFunc(known, namedAlike):
			return tie{pool: candidate, zone: t.zone}
		case len(candidate) <= len(t.pool):
		case stem != name && strings.HasSuffix(stem, "-"+candidate+"-"), strings.HasPrefix(strings.TrimPrefix(name, "eks-"), candidate+"-"):
			t.pool, t.loose = candidate, true
		}
	}
	return t
}
