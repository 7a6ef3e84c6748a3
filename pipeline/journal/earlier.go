package journal

import (
	"slices"

	"github.com/moot/moot/pipeline/falsify"
	"github.com/moot/moot/pipeline/finding"
)

// Earlier is what a run inherits from the one before it on the same target.
type Earlier struct {
	Run  string `json:"run"`
	Head string `json:"head,omitempty"`
	// Seen holds the digests of the hunks that were read before and are not read again.
	// It is empty when the whole change is reviewed afresh.
	Seen []string `json:"seen,omitempty"`
	// Readers say who read which of them. Without any, Seen holds for every reviewer.
	Readers  []EarlierReader  `json:"readers,omitempty"`
	Findings []EarlierFinding `json:"findings,omitempty"`
}

// EarlierReader is what one reviewer has read of this change in earlier runs.
type EarlierReader struct {
	Name string   `json:"name"`
	Seen []string `json:"seen"`
	// Files are those of which it has read every hunk.
	Files []string `json:"files,omitempty"`
}

// Reader returns what a reviewer need not read again. It may be called on nil.
func (e *Earlier) Reader(name string) EarlierReader {
	if e == nil {
		return EarlierReader{Name: name}
	}
	if len(e.Readers) == 0 {
		return EarlierReader{Name: name, Seen: e.Seen}
	}
	if at := slices.IndexFunc(e.Readers, func(r EarlierReader) bool { return r.Name == name }); at >= 0 {
		return e.Readers[at]
	}
	return EarlierReader{Name: name}
}

// EarlierFinding is a cluster of an earlier run, moved to where its code is now.
type EarlierFinding struct {
	finding.Finding
	Standing  Standing `json:"standing"`
	Rationale string   `json:"rationale,omitempty"`
	// Intact says that the lines it points at have not changed.
	Intact bool `json:"intact,omitempty"`
	// Selected says that it was switched on.
	Selected bool `json:"selected,omitempty"`
	// Kept, Dismissed and Edit are the person's decisions. A dismissal holds only while the finding is intact.
	Kept      bool   `json:"kept,omitempty"`
	Dismissed bool   `json:"dismissed,omitempty"`
	Reason    string `json:"reason,omitempty"`
	Edit      *Edit  `json:"edit,omitempty"`
	Posted    bool   `json:"posted,omitempty"`
	// Cluster is the ID of this run's cluster for the same problem, if there is one.
	Cluster string `json:"-"`
	// Members and Challenges keep it among the findings until it is resolved.
	Members    []finding.Finding   `json:"members,omitempty"`
	Challenges []falsify.Challenge `json:"challenges,omitempty"`
}

// Standing is what became of an earlier finding.
type Standing string

// The standings.
const (
	Resolved       Standing = "resolved"
	StillPresent   Standing = "still present"
	PartlyResolved Standing = "partly resolved"
	NotVerifiable  Standing = "not verifiable"
)

// Recheck is a reviewer's word on an earlier finding whose file has changed.
type Recheck struct {
	Finding   string   `json:"finding"`
	Standing  Standing `json:"standing"`
	Rationale string   `json:"rationale,omitempty"`
}
