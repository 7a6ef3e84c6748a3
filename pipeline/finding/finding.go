// Package finding holds what a reviewer says about a change, and where in the change it points.
package finding

import (
	"strconv"

	"github.com/moot/moot/pipeline/diff"
)

// Finding is one problem as one reviewer described it. Its text is untrusted.
type Finding struct {
	// ID and Reviewer are stamped by the program, never taken from a reply.
	ID       string `json:"id"`
	Reviewer string `json:"reviewer"`

	File    string `json:"file"`
	Line    int    `json:"line"`
	EndLine int    `json:"end_line,omitempty"`
	// Old says that Line counts in the old file, because the finding is about removed code.
	Old bool `json:"old,omitempty"`

	Severity Severity `json:"severity"`
	// Unrated says that the reviewer gave no severity that moot knows, so Severity is a guess.
	Unrated bool   `json:"unrated,omitempty"`
	Lens    string `json:"lens,omitempty"`
	Title   string `json:"title"`
	Body    string `json:"body"`
	Quote   string `json:"quote,omitempty"`
	// Suggestion is code to put in place of the lines from Line to EndLine.
	Suggestion string `json:"suggestion,omitempty"`

	Place Place `json:"place,omitempty"`
	// ClaimedLine is the line that the reviewer named, where its quote corrected it.
	ClaimedLine int `json:"claimed_line,omitempty"`
	// Code is the text of the lines pointed at. It recognises the place again after the file changes.
	Code string `json:"code,omitempty"`
}

// Place says what a finding's file and line turned out to be.
type Place string

// The places that anchoring tells apart.
const (
	InDiff  Place = "diff"    // a line of a hunk
	InFile  Place = "file"    // a changed file as a whole, or a line of it outside the hunks
	Outside Place = "outside" // a file of the repository that the change does not touch
	Missing Place = "missing" // no such file or line
)

// Span is the run of lines that the finding points at.
func (f Finding) Span() diff.Span {
	return diff.Span{First: f.Line, Last: max(f.Line, f.EndLine), Old: f.Old}
}

// Location spells the place as "auth.py:12", "auth.py:12-14" or "auth.py".
func (f Finding) Location() string {
	switch {
	case f.Line <= 0:
		return f.File
	case f.EndLine > f.Line:
		return f.File + ":" + strconv.Itoa(f.Line) + "-" + strconv.Itoa(f.EndLine)
	default:
		return f.File + ":" + strconv.Itoa(f.Line)
	}
}

// Reaches reports whether the finding may be as grave as a severity. An unrated one may be as grave as any.
func (f Finding) Reaches(severity Severity) bool {
	return f.Unrated || f.Severity.Rank() >= severity.Rank()
}

// Wording is equal for findings that say the very same at the same place, whoever wrote them.
type Wording struct {
	file, title, body string
	line              int
}

// Wording returns what the finding says, and where.
func (f Finding) Wording() Wording { return Wording{f.File, f.Title, f.Body, f.Line} }

// Raise makes the finding as grave as another that says the same.
func (f *Finding) Raise(other Finding) {
	if other.Severity.Rank() > f.Severity.Rank() {
		f.Severity = other.Severity
	}
	f.Unrated = f.Unrated || other.Unrated
}
