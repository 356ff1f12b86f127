package reconcile

import "time"

// TidyAtOnce has the next look empty a stored outbox.
func (r *Reconciler) TidyAtOnce() { r.tidyAfter = 0 }

// RelistOften shortens the wait between two listings of the store. Call it before Run.
func (r *Reconciler) RelistOften() { r.relistEvery = 50 * time.Millisecond }
