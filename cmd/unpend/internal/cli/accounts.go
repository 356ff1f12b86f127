package cli

import (
	"context"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/metadata"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/plan"
)

// Accounts says which of the ServiceAccounts that some objects name exist. It has no entry for one that cannot be looked up.
func (s *Source) Accounts(ctx context.Context, state State, objects []runtime.Object) map[cluster.Key]bool {
	exists, lookUp := map[cluster.Key]bool{}, state.hasAccount
	if len(s.Dumps) == 0 {
		lookUp = s.liveAccounts(ctx)
	}
	asked := map[cluster.Key]bool{}
	for _, object := range objects {
		if w, isWorkload := plan.AsWorkload(object); isWorkload {
			if account, named := w.Account(); named && !asked[account] {
				asked[account] = true
				if found, known := lookUp(account); known {
					exists[account] = found
				}
			}
		}
	}
	return exists
}

// hasAccount takes a dump to have all of a namespace's accounts if it has the one that is always there.
func (s State) hasAccount(account cluster.Key) (found, known bool) {
	found = slices.Contains(s.Accounts, account)
	account.Name = "default"
	return found, found || slices.Contains(s.Accounts, account)
}

func (s *Source) liveAccounts(ctx context.Context) func(cluster.Key) (found, known bool) {
	connect := sync.OnceValues(func() (metadata.Interface, error) {
		live, err := s.Cluster()
		if err != nil {
			return nil, err
		}
		// The default of five requests a second would hold a large manifest up.
		live.Config.QPS, live.Config.Timeout = -1, 10*time.Second
		return metadata.NewForConfig(live.Config)
	})
	return func(account cluster.Key) (found, known bool) {
		client, err := connect()
		if err == nil {
			_, err = client.Resource(corev1.SchemeGroupVersion.WithResource("serviceaccounts")).Namespace(account.Namespace).Get(ctx, account.Name, metav1.GetOptions{})
		}
		return err == nil, err == nil || apierrors.IsNotFound(err)
	}
}
