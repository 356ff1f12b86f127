package reconcile

// TidyAtOnce has the next look empty a stored outbox.
func (r *Reconciler) TidyAtOnce() { r.tidyAfter = 0 }
