package eval

import (
	"slices"
	"strings"

	"github.com/moot/moot/pipeline/finding"
)

// slackLines is how far from a label a finding may point.
const slackLines = 3

// longestSpan is how many lines below its first a finding counts for, against a label without keywords.
const longestSpan = 5

func (l Label) matches(f finding.Finding) bool {
	if len(l.places) > 0 {
		// With no words to go by, a finding that spans a whole function would match whatever it said.
		f.EndLine = min(f.EndLine, f.Line+longestSpan)
		return !f.Old && slices.ContainsFunc(l.places, func(place Place) bool { return place.near(f) })
	}
	text := strings.ToLower(f.Title + "\n" + f.Body)
	return Place{l.File, l.Line, l.EndLine}.near(f) &&
		slices.ContainsFunc(l.Keywords, func(word string) bool { return strings.Contains(text, strings.ToLower(word)) })
}

// Place is a run of lines in a new file.
type Place struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	EndLine int    `json:"end_line"`
}

func (p Place) near(f finding.Finding) bool {
	span := f.Span()
	return f.File == p.File && f.Line > 0 && span.First <= max(p.Line, p.EndLine)+slackLines && span.Last >= p.Line-slackLines
}

func (p Place) String() string {
	return finding.Finding{File: p.File, Line: p.Line, EndLine: p.EndLine}.Location()
}

// Said is a finding in full, for whoever checks the scoring.
type Said struct {
	Location string `json:"location"`
	Title    string `json:"title"`
	Body     string `json:"body"`
	// Credited is the bug that it counts as finding, if any.
	Credited string `json:"credited,omitempty"`
}

// Marks is what some findings come to on one case. Labels are given by their titles.
type Marks struct {
	Findings    int      `json:"findings"`
	Found       []string `json:"found"`
	Missed      []string `json:"missed"`
	FalseAlarms []string `json:"false_alarms"`
	// Other holds the findings that match no label, or only a bug that another finding was credited with.
	Other []string `json:"other"`
	Said  []Said   `json:"said"`
}

// mark credits each bug to one finding and each finding with one bug, in the way that finds the most bugs.
func (c Case) mark(findings []finding.Finding) Marks {
	marks := Marks{Findings: len(findings), Found: []string{}, Missed: []string{}, FalseAlarms: []string{}, Other: []string{}, Said: []Said{}}
	credit := map[int]Label{} // by the finding's index
	for _, bug := range c.Bugs {
		if assign(bug, findings, credit, map[int]bool{}) {
			marks.Found = append(marks.Found, bug.Title)
		} else {
			marks.Missed = append(marks.Missed, bug.Title)
		}
	}
	raised := map[int]bool{}
	for i, f := range findings {
		marks.Said = append(marks.Said, Said{f.Location(), f.Title, f.Body, credit[i].Title})
		if _, credited := credit[i]; credited {
			continue
		}
		matches := func(l Label) bool { return l.matches(f) }
		switch alarm := slices.IndexFunc(c.FalseAlarms, matches); {
		case alarm < 0 || raised[alarm] || slices.ContainsFunc(c.Bugs, matches):
			marks.Other = append(marks.Other, f.Location()+" "+f.Title)
		default:
			raised[alarm] = true
			marks.FalseAlarms = append(marks.FalseAlarms, c.FalseAlarms[alarm].Title)
		}
	}
	return marks
}

// assign finds a finding for the bug, moving earlier bugs to other findings if it must.
func assign(bug Label, findings []finding.Finding, credit map[int]Label, tried map[int]bool) bool {
	for i, f := range findings {
		if tried[i] || !bug.matches(f) {
			continue
		}
		tried[i] = true
		if earlier, taken := credit[i]; !taken || assign(earlier, findings, credit, tried) {
			credit[i] = bug
			return true
		}
	}
	return false
}
