package doctor

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	authorizationv1 "k8s.io/api/authorization/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/unpend/unpend/cmd/unpend/internal/election"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/watcher/kinds"
	"github.com/unpend/unpend/watcher/listwatch"
)

// permission is some verbs on a resource. An empty namespace or name means all.
type permission struct {
	verbs           []string
	resource        schema.GroupResource
	namespace, name string
	required        bool
	// ofAddOn is set for one that matters only with an add-on, which the cluster may not have.
	ofAddOn bool
	// ifDenied says what unpend cannot do without it.
	ifDenied string
}

func (p permission) String() string {
	text := strings.Join(p.verbs, ", ") + " " + p.resource.String()
	if p.name != "" {
		text += " named " + p.name
	}
	if p.namespace != "" {
		text += " in " + p.namespace
	}
	return text
}

// installedKinds leaves out the CRDs that the cluster does not have, as they need no permission.
func (a *apiServer) installedKinds(ctx context.Context) ([]kinds.Kind, error) {
	client, err := listwatch.NewClient(a.cluster.Config, listwatch.DecodeWhole)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(kinds.All(), func(kind kinds.Kind) bool {
		return errors.Is(client.CheckInstalled(ctx, kind), listwatch.ErrNotInstalled)
	}), nil
}

func (a *apiServer) neededPermissions(ctx context.Context, cfg *config.Config) ([]permission, error) {
	const fatal = "unpend cannot start"
	var needs []permission
	if cfg.Role != config.RoleNotifier {
		installed, err := a.installedKinds(ctx)
		if err != nil {
			return nil, err
		}
		for _, kind := range installed {
			need := permission{
				verbs: []string{"list", "watch"}, resource: kind.GroupResource(),
				namespace: kind.Only.Namespace, name: kind.Only.Name, required: kind.Required, ofAddOn: kind.OfAddOn(),
				ifDenied: fatal,
			}
			if !kind.Required {
				need.ifDenied = "unpend cannot check " + kind.Checks
			}
			needs = append(needs, need)
		}
	}
	if lease := cfg.LeaderElection; lease.Enabled {
		leases := coordinationv1.Resource("leases")
		needs = append(needs,
			permission{[]string{"create"}, leases, a.leaseNamespace(cfg), "", true, false, "unpend cannot make its Lease"},
			permission{[]string{"get", "update"}, leases, a.leaseNamespace(cfg), lease.Name, true, false, fatal})
	}
	return needs, nil
}

func (a *apiServer) leaseNamespace(cfg *config.Config) string {
	return cmp.Or(cfg.LeaderElection.Namespace, a.cluster.Namespace)
}

func (a *apiServer) checkPermissions(ctx context.Context, s *section, cfg *config.Config) {
	if a.cluster.Context != "" && !strings.HasPrefix(a.user, "system:serviceaccount:") {
		s.note("for those of a daemon in the cluster, add `--as system:serviceaccount:NAMESPACE:NAME`")
	}
	needs, err := a.neededPermissions(ctx, cfg)
	if err != nil {
		s.problem("%v", a.cluster.Explain(err))
		return
	}
	var granted, lacking, ofAddOns []permission
	for _, need := range needs {
		denied, err := a.denied(ctx, need)
		switch {
		case err != nil:
			s.problem("%v", a.cluster.Explain(err))
			return
		case len(denied) > 0 && need.ofAddOn:
			need.verbs = denied
			ofAddOns = append(ofAddOns, need)
		case len(denied) > 0:
			need.verbs = denied
			lacking = append(lacking, need)
		default:
			granted = append(granted, need)
		}
	}
	for _, group := range groupByRule(granted) {
		first := group[0]
		first.resource = schema.GroupResource{Resource: resourcesOf(group, ", ")}
		s.ok("may %s", first)
	}
	for _, need := range ofAddOns {
		s.note("may not %s, so %s, if the cluster has any", need, need.ifDenied)
	}
	// The commands grant these too, but are not shown for them alone.
	toGrant := slices.Concat(lacking, ofAddOns)
	for _, need := range lacking {
		addFinding := s.warning
		if need.required {
			addFinding = s.problem
		}
		addFinding("may not %s, so %s", need, need.ifDenied)
	}
	switch {
	case len(lacking) > 0 && a.user == "":
		s.hint("This API server does not say who you are, so put the user's name in place of USER. "+
			"An admin can then run:", grantCommands("USER", toGrant)...)
	case len(lacking) > 0:
		s.hint("An admin can grant all that is missing with:", grantCommands(a.user, toGrant)...)
	case cfg.LeaderElection.Enabled:
		a.tryElection(ctx, s, cfg)
	}
}

func (a *apiServer) denied(ctx context.Context, need permission) (verbs []string, _ error) {
	for _, verb := range need.verbs {
		review, err := a.reviews.SelfSubjectAccessReviews().Create(ctx, &authorizationv1.SelfSubjectAccessReview{
			Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &authorizationv1.ResourceAttributes{
				Verb: verb, Group: need.resource.Group, Resource: need.resource.Resource,
				Namespace: need.namespace, Name: need.name,
			}},
		}, metav1.CreateOptions{})
		if err != nil {
			return nil, err
		}
		if !review.Status.Allowed {
			verbs = append(verbs, verb)
		}
	}
	return verbs, nil
}

// tryElection sends dry runs only, which find a missing namespace or a webhook that refuses the Lease.
func (a *apiServer) tryElection(ctx context.Context, s *section, cfg *config.Config) {
	candidate, err := election.New(a.cluster.Config, a.leaseNamespace(cfg), cfg.LeaderElection.Name, discardLog)
	if err == nil {
		err = candidate.Check(ctx)
	}
	if err != nil {
		s.problem("cannot take part in the election: %v", err)
	}
}

// groupByRule groups the permissions that differ only in their resource.
func groupByRule(permissions []permission) [][]permission {
	var groups [][]permission
	for _, p := range permissions {
		at := slices.IndexFunc(groups, func(group []permission) bool {
			return slices.Equal(group[0].verbs, p.verbs) && group[0].namespace == p.namespace && group[0].name == p.name
		})
		if at < 0 {
			at, groups = len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], p)
	}
	return groups
}

func resourcesOf(group []permission, separator string) string {
	var names []string
	for _, p := range group {
		names = append(names, p.resource.String())
	}
	return strings.Join(names, separator)
}

// grantCommands names each role after its content, so that a later grant does not collide with it.
func grantCommands(user string, lacking []permission) []string {
	var commands []string
	for _, group := range groupByRule(lacking) {
		kubectl, kind := "kubectl", "clusterrole"
		rule := "--verb=" + strings.Join(group[0].verbs, ",") + " --resource=" + resourcesOf(group, ",")
		if namespace := group[0].namespace; namespace != "" {
			kubectl, kind = "kubectl -n "+shellescape.Quote(namespace), "role"
		}
		if group[0].name != "" {
			rule += " --resource-name=" + group[0].name
		}
		sum := sha256.Sum256([]byte(user + rule))
		name := fmt.Sprintf("unpend-%x", sum[:3])
		commands = append(commands,
			fmt.Sprintf("%s create %s %s %s", kubectl, kind, name, rule),
			fmt.Sprintf("%s create %sbinding %s --%s=%s --user=%s", kubectl, kind, name, kind, name, shellescape.Quote(user)))
	}
	return commands
}
