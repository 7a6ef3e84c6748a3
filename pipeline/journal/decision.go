package journal

import (
	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/summary"
)

// Person is the Reviewer of a comment that the person wrote.
const Person = "you"

// Decision is one act of the person's, which one undo takes back. It names findings rather than clusters, so that it
// still holds when they are grouped anew.
type Decision struct {
	// Findings are what Select, Dismiss, Edit, Merge and Split apply to.
	Findings []string `json:"findings,omitempty"`
	// Seen are those of Findings that spoke for their clusters. The run fills it in.
	Seen    []string   `json:"seen,omitempty"`
	Select  *bool      `json:"select,omitempty"`
	Dismiss *Dismissal `json:"dismiss,omitempty"`
	Edit    *Edit      `json:"edit,omitempty"`
	Merge   bool       `json:"merge,omitempty"`
	// Split makes a cluster of each of the findings.
	Split bool `json:"split,omitempty"`

	// Comment is the person's own finding. It needs a file, a line and a body.
	Comment   *finding.Finding `json:"comment,omitempty"`
	Threshold *float64         `json:"threshold,omitempty"`
	Summary   *SummaryChoice   `json:"summary,omitempty"`
	Parts     *Parts           `json:"parts,omitempty"`
	Mark      *Mark            `json:"mark,omitempty"`
}

// Dismissal switches findings off, in later runs too, until their code changes.
type Dismissal struct {
	Reason string `json:"reason,omitempty"`
}

// Edit replaces a cluster's words and severity, all of them.
type Edit struct {
	Title      string           `json:"title"`
	Body       string           `json:"body"`
	Suggestion string           `json:"suggestion,omitempty"`
	Severity   finding.Severity `json:"severity"`
}

// SummaryChoice says which summary stands: Text if set, else Pick's draft if set, else the result of Mode.
type SummaryChoice struct {
	Mode summary.Mode `json:"mode"`
	Pick string       `json:"pick,omitempty"`
	Text string       `json:"text,omitempty"`
}

// Parts are what a publication includes.
type Parts struct {
	Summary     bool `json:"summary"`
	Comments    bool `json:"comments"`
	Description bool `json:"description"`
}

// Mark says whether the person has read a file.
type Mark struct {
	File     string `json:"file"`
	Reviewed bool   `json:"reviewed"`
}

// asksForCalls reports whether the decision may need challenges or ballots that nobody has made.
func (d Decision) asksForCalls() bool {
	return d.Split || d.Summary != nil && d.Summary.Mode == summary.ByVote
}
