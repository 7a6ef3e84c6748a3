package journal

// Rules is the version of the fold. A run records it when it starts, and is always folded by it, so that its clusters,
// selections and approval hashes stay as they were. A change to any of those for the same events needs a new version.
type Rules int

// byFinding judges each finding, lets challengers correct the clusters, and keeps earlier findings until they are
// resolved. A run that records no version has 0, which challenges only the member that speaks for a cluster.
const byFinding Rules = 1

// CurrentRules returns the version for a new run.
func CurrentRules() Rules { return byFinding }

// JudgesFindings reports whether the gate judges each finding, and not only each cluster's speaker.
func (r Rules) JudgesFindings() bool { return r >= byFinding }
