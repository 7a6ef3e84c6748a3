package journal

import (
	"encoding/json"
	"slices"

	"github.com/moot/moot/pipeline/diff"
	"github.com/moot/moot/pipeline/falsify"
	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/model"
	"github.com/moot/moot/pipeline/summary"
)

// Started is a journal's first event. It pins everything that the review is made from.
type Started struct {
	Format int    `json:"format"`
	Rules  Rules  `json:"rules,omitempty"`
	ID     string `json:"id"`
	Target Target `json:"target"`
	// Change names the stored diff.Change, which Files lists.
	Change    string     `json:"change"`
	Files     []File     `json:"files"`
	Settings  Settings   `json:"settings"`
	Reviewers []Reviewer `json:"reviewers"`
	Earlier   *Earlier   `json:"earlier,omitempty"`
}

// Target says what is reviewed, and where it came from.
type Target struct {
	Kind TargetKind `json:"kind"`
	// Name is short: "acme/widgets#123", "invites", "staged changes".
	Name string `json:"name"`
	// Title is the pull request's title or the newest commit's subject.
	Title string `json:"title,omitempty"`
	// Key is the same for every run on one branch or pull request, and empty where runs are unrelated.
	Key string `json:"key,omitempty"`
	// Root is the repository's folder on this machine, if there is one.
	Root string `json:"root,omitempty"`
	// Clone is the address of a pull request's repository, where it was read from a clone in the cache.
	Clone string `json:"clone,omitempty"`
	// Base and Head are commit IDs. Head is empty for what is not committed.
	Base string `json:"base,omitempty"`
	Head string `json:"head,omitempty"`
	// BaseRef is the base's name, such as "origin/main", and BaseReason is why it was chosen.
	BaseRef    string `json:"base_ref,omitempty"`
	BaseReason string `json:"base_reason,omitempty"`
	Pull       *Pull  `json:"pull,omitempty"`
	// Scripted says that the reviewers are the demo's scripts, not models.
	Scripted bool `json:"scripted,omitempty"`
}

// TargetKind is the way in which a change was named.
type TargetKind string

// The kinds of target.
const (
	Branch      TargetKind = "branch"
	Range       TargetKind = "range"
	Staged      TargetKind = "staged"
	Uncommitted TargetKind = "uncommitted"
	Patch       TargetKind = "patch"
	WholeFiles  TargetKind = "files"
	PullRequest TargetKind = "pull"
)

// File is a line of the change's table of contents.
type File struct {
	Path    string      `json:"path"`
	OldPath string      `json:"old_path,omitempty"`
	Status  diff.Status `json:"status"`
	Added   int         `json:"added"`
	Removed int         `json:"removed"`
	Skipped string      `json:"skipped,omitempty"`
}

// Settings are the rules of one review, and what its reviewers are told beside the code.
type Settings struct {
	Lenses []finding.Lens `json:"lenses"`
	// Deep makes one call for each lens.
	Deep  bool   `json:"deep,omitempty"`
	Focus string `json:"focus,omitempty"`
	// Guidance is the repository's and the user's standing advice; Context is about this change alone.
	Guidance []Document `json:"guidance,omitempty"`
	Context  []Document `json:"context,omitempty"`
	// Commits are those of the change, oldest first.
	Commits []Commit `json:"commits,omitempty"`
	// NoRelated leaves out the callers of what changed, and the definitions of what it calls.
	NoRelated bool `json:"no_related,omitempty"`
	// Skip says which of the repository's files are never shown as related code.
	Skip diff.Rules `json:"skip,omitzero"`

	Gate      falsify.Gate `json:"gate"`
	NoFalsify bool         `json:"no_falsify,omitempty"`
	// GateIfUseful switches the gate off if the only reviewer turns out to be a small model.
	GateIfUseful bool `json:"gate_if_useful,omitempty"`
	// NoReview leaves only the summary.
	NoReview    bool         `json:"no_review,omitempty"`
	NoSummary   bool         `json:"no_summary,omitempty"`
	SummaryMode summary.Mode `json:"summary_mode,omitempty"`
	Walkthrough bool         `json:"walkthrough,omitempty"`
	NoCache     bool         `json:"no_cache,omitempty"`

	// Prompts are the fixed part of each stage's instructions, so that a replay asks in the same words.
	Prompts map[model.Stage]string `json:"prompts,omitempty"`
}

// Document is a named text for the reviewers.
type Document struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// Commit is a commit's message, which is untrusted, and the files that it changed.
type Commit struct {
	Message string   `json:"message"`
	Paths   []string `json:"paths"`
}

// Reviewer is a member of the panel as it was configured.
type Reviewer struct {
	Name string `json:"name"`
	model.Description
	// Roles are among Review, Falsify and Summary; none means all three. Whoever drafts also votes.
	Roles []model.Stage `json:"roles,omitempty"`
	// Lenses narrows the review's lenses for this reviewer.
	Lenses []string `json:"lenses,omitempty"`
	// TimeoutSeconds, Concurrency and ContextTokens are 0 for the defaults.
	TimeoutSeconds float64 `json:"timeout_s,omitempty"`
	Concurrency    int     `json:"concurrency,omitempty"`
	ContextTokens  int     `json:"context_tokens,omitempty"`
	// InOrder makes its calls one at a time, in the order that lets a local server read each piece of code once.
	InOrder bool `json:"in_order,omitempty"`
	// Recipe is whatever the caller needs to make this reviewer again. It must hold no key.
	Recipe json.RawMessage `json:"recipe,omitempty"`
}

// Plays reports whether the reviewer has the role.
func (r Reviewer) Plays(role model.Stage) bool {
	return len(r.Roles) == 0 || slices.Contains(r.Roles, role)
}
