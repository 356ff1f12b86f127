package watcher

import (
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// ErrNotKubernetes means that something answered at the API server's address, but not as an API server does.
var ErrNotKubernetes = errors.New("it does not answer as a Kubernetes API server")

// Gap is a kind that the view lacks, wholly or in part.
type Gap struct {
	Kind Kind
	// Namespace is set when the kind was read in that namespace alone.
	Namespace string
	// Unserved means that the API server is too old for the kind. Otherwise a permission is missing.
	Unserved bool
}

// String says what cannot be checked, and why.
func (g Gap) String() string {
	why := fmt.Sprintf("no permission to read %s", g.Kind.GroupResource())
	switch {
	case g.Unserved:
		why = fmt.Sprintf("the API server does not serve %s in %s", g.Kind.Resource, g.Kind.GroupVersion())
	case g.Namespace != "":
		why += " outside the namespace " + g.Namespace
	case g.Kind.Only.Namespace != "":
		why += " in the namespace " + g.Kind.Only.Namespace
	}
	return fmt.Sprintf("cannot check %s: %s", g.Kind.Checks, why)
}

// gapFor gives the gap that an error stands for, or false for an error that may pass.
func gapFor(kind Kind, err error) (Gap, bool) {
	return Gap{Kind: kind, Unserved: apierrors.IsNotFound(err)}, apierrors.IsForbidden(err) || apierrors.IsNotFound(err)
}
