package prompt

import (
	"slices"
	"strconv"
	"strings"

	"github.com/moot/moot/pipeline/diff"
	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/internal/related"
)

// The most related code for one reading: so much for any, and beyond that in proportion to the change, up to a limit.
// Every token of it is waited for.
const (
	leastRelated = 800 * token
	mostRelated  = 8000 * token
	// mostMisfits is how many snippets may prove too long before the room counts as full.
	mostMisfits = 5
)

// mostCommits bounds the commit messages of one reading.
const mostCommits = 1500 * token

// commitsRoom and relatedRoom are kept free in every chunk, used or not, so that a push does not move the cuts.
func (b Builder) commitsRoom() weight { return min(b.share(commitsShare), mostCommits) }

func (b Builder) relatedRoom() weight { return min(b.share(relatedShare), mostRelated) }

// Reading is a piece of the change with all that is needed to judge it. A review of it and the challenge of that
// review's findings begin with these same bytes, so that a server reads them once.
type Reading struct {
	Parts []diff.Part
	Text  string
	// Related names the snippets of other code in it.
	Related []string
}

// Reading spells parts, which are one of Chunks or a half of one.
func (b Builder) Reading(parts []diff.Part) Reading {
	room := b.reviewRoom()
	texts := b.sheets(parts, room)
	code := strings.Join(texts, "")
	reading := Reading{Parts: parts, Text: b.background() + b.commits(parts) + code}
	if b.Related != nil {
		size := weigh(code)
		limit := min(room-size+b.relatedRoom(), b.share(widestRelatedShare), max(leastRelated, 2*size), mostRelated)
		b.addRelated(&reading, texts, limit)
	}
	return reading
}

func (b Builder) addRelated(reading *Reading, texts []string, limit weight) {
	byPath := map[string]string{}
	for i, part := range reading.Parts {
		byPath[part.Path] = texts[i]
	}
	shown := func(path string, line int) bool { return strings.Contains(byPath[path], "\n"+strconv.Itoa(line)+" ") }
	var out strings.Builder
	misfits := 0
	for snippet := range b.Related().For(reading.Parts, shown) {
		text := spellSnippet(snippet)
		if need := weigh(text); need <= limit {
			limit -= need
			out.WriteString(text)
			reading.Related = append(reading.Related, snippet.String())
		} else if misfits++; misfits == mostMisfits {
			break
		}
	}
	reading.Text += out.String()
}

func spellSnippet(snippet related.Snippet) string {
	var out strings.Builder
	out.WriteString("\n## For reference, not under review: " + label(snippet.Path) + " " + label(snippet.Why) + "\n")
	s := sheet{file: &diff.File{}}
	for i, line := range snippet.Lines {
		if i > 0 && line.New != snippet.Lines[i-1].New+1 {
			out.WriteString(gap)
		}
		s.write(&out, snippet.Lines[i:i+1], asideLimit)
	}
	return out.String()
}

// Shows reports whether parts hold the line that a claim is about or, for a claim without one, any of its file.
func (b Builder) Shows(parts []diff.Part, claim finding.Finding) bool {
	at := slices.IndexFunc(parts, func(part diff.Part) bool { return part.Path == claim.File })
	file := b.Change.File(claim.File)
	if at < 0 || file == nil {
		return false
	}
	index := 0
	for _, hunk := range file.Hunks {
		for _, line := range hunk.Lines {
			if index >= parts[at].From && index < parts[at].To && (claim.Line <= 0 || claim.Span().Holds(line)) {
				return true
			}
			index++
		}
	}
	return false
}
