// Package journal stores a run as an append-only list of events, and folds them into the state that every front end
// shows.
package journal

import (
	"time"

	"github.com/moot/moot/pipeline/diff"
	"github.com/moot/moot/pipeline/falsify"
	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/model"
	"github.com/moot/moot/pipeline/summary"
)

// Format is the version of the stored form. It changes only with a migration.
const Format = 1

// Event is one line of a journal. Exactly one field beside At is set.
type Event struct {
	At time.Time `json:"at"`

	Started *Started `json:"started,omitempty"`

	Planned *Plan `json:"planned,omitempty"`
	// Began is the ID of a call that was sent.
	Began    string   `json:"began,omitempty"`
	Finished *Outcome `json:"finished,omitempty"`
	// Cancelled and Retried name a reviewer.
	Cancelled string `json:"cancelled,omitempty"`
	Retried   string `json:"retried,omitempty"`
	// Paused says that nobody waits any more for the calls that began.
	Paused bool `json:"paused,omitempty"`
	// Settled says that no call is left to make.
	Settled bool `json:"settled,omitempty"`

	Decided *Decision `json:"decided,omitempty"`
	// Undone takes back the latest decision that stands.
	Undone bool `json:"undone,omitempty"`

	Publication *Publication `json:"publication,omitempty"`

	// damaged is the number of a line that could not be read.
	damaged int
}

// Plan adds calls for one reviewer.
type Plan struct {
	Reviewer string `json:"reviewer"`
	// Opening marks a reviewer's first plan, which holds its review and its draft.
	Opening bool `json:"opening,omitempty"`
	// ContextTokens is the context that the opening plan was fitted to.
	ContextTokens int    `json:"context_tokens,omitempty"`
	Calls         []Call `json:"calls,omitempty"`
	// NoFalsify, on an opening plan, says that GateIfUseful has switched the gate off.
	NoFalsify bool `json:"no_falsify,omitempty"`
	// Replaces is the ID of a call that proved too long, and that Calls ask again in smaller pieces.
	Replaces string `json:"replaces,omitempty"`
	// Failure says why there is no opening plan, such as a server that cannot be reached.
	Failure *model.Failure `json:"failure,omitempty"`
}

// Call is one question to one reviewer.
type Call struct {
	ID    string      `json:"id"`
	Stage model.Stage `json:"stage"`
	// Label tells the call from its siblings, such as "2/7 security". For an Ask call it is the question.
	Label string `json:"label,omitempty"`
	// Request names the stored model.Request.
	Request string `json:"request,omitempty"`
	// Parts and Lenses are what a Review call reads, and how.
	Parts  []diff.Part `json:"parts,omitempty"`
	Lenses []string    `json:"lenses,omitempty"`
	// Shared is how many bytes at the start of the material a review and its challenge have in common.
	Shared int `json:"shared,omitempty"`
	// Related names the code outside the change that the request shows, as "auth.py:10 defines find_user".
	Related []string `json:"related,omitempty"`
	// Subjects are what the request's anonymous IDs stand for, in their order: findings, or the authors of drafts.
	Subjects []string `json:"subjects,omitempty"`
}

// Outcome is how a call ended: what was said, and what moot understood of it.
type Outcome struct {
	Call    string         `json:"call"`
	Reply   model.Reply    `json:"reply,omitzero"`
	Failure *model.Failure `json:"failure,omitempty"`
	// Unusable is the first answer, where Reply is the answer to a request to repair it.
	Unusable string `json:"unusable,omitempty"`
	// Reused says that the answer came from the cache, at no cost.
	Reused bool `json:"reused,omitempty"`
	// Partial says that a part of the answer was lost, as when it was cut off. What is here still counts.
	Partial bool `json:"partial,omitempty"`
	// Notes say what was odd about a usable reply, such as a list that was cut off.
	Notes []string `json:"notes,omitempty"`

	Findings   []finding.Finding   `json:"findings,omitempty"`
	Challenges []falsify.Challenge `json:"challenges,omitempty"`
	Draft      *summary.Draft      `json:"draft,omitempty"`
	Ballot     *summary.Ballot     `json:"ballot,omitempty"`
	Rechecks   []Recheck           `json:"rechecks,omitempty"`
}

// Publication is one step of sending a payload. Its steps share the hash, and the latest one stands.
type Publication struct {
	Hash string `json:"hash"`
	Step Step   `json:"step"`
	// Findings are the IDs of all the members of the clusters in the payload.
	Findings []string `json:"findings,omitempty"`
	// Review says that the payload has a review, and not only a description.
	Review bool `json:"review,omitempty"`
	// Summary is a digest of the summary in the review.
	Summary string `json:"summary,omitempty"`
	// Description is the approved block, kept so that its update can be finished after a failure.
	Description string `json:"description,omitempty"`
	// Where is the review's URL, a file's path, or "clipboard".
	Where string `json:"where,omitempty"`
	// Reason says why it was refused, or what went wrong after the review was posted.
	Reason string `json:"reason,omitempty"`
}

// Step is how far a publication got.
type Step string

// The steps of a publication. After Sending alone, only the host knows whether the review exists.
const (
	Sending   Step = "sending"
	Published Step = "published"
	Refused   Step = "refused"
)
