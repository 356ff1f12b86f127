package cluster

// Version is a minor version of Kubernetes 1, such as 34. A constant of this type names the release that changed
// some behaviour, and is declared beside the code that depends on it.
type Version int

// AtLeast reports whether the cluster runs a version or a later one. An unknown version counts as current.
func (v *View) AtLeast(first Version) bool { return v.Minor == 0 || v.Minor >= int(first) }

// KnownAtLeast is AtLeast for a cluster whose version is known, and false for any other.
func (v *View) KnownAtLeast(first Version) bool { return v.Minor >= int(first) }
