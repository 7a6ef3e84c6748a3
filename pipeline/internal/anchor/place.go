package anchor

import (
	"path"
	"slices"
	"strings"

	"github.com/moot/moot/pipeline/diff"
	"github.com/moot/moot/pipeline/finding"
)

// Place settles where a finding points: it sets File, Line, EndLine, Old, Place, ClaimedLine and Code.
// A Suggestion that does not clearly replace the settled lines becomes part of the Body.
func (x *Index) Place(f finding.Finding) finding.Finding {
	f.Line, f.Code = max(f.Line, 0), ""
	if file, first, last := splitLine(f.File); first > 0 && x.at(f.File) == nil {
		f.File = file
		if f.Line == 0 {
			f.Line, f.EndLine = first, last
		}
	}
	l := x.choose(f)
	if l == nil {
		f.Place = finding.Missing
		return withoutSuggestion(f)
	}
	f.File = l.file.Path
	f.Old = f.Line > 0 && (f.Old || l.file.Status == diff.Deleted)
	return l.settle(l.correct(f))
}

// choose picks the finding's file. Where its name fits several, the quote decides.
func (x *Index) choose(f finding.Finding) *listing {
	named, alike := x.resolve(f.File)
	holdsQuote := func(l *listing) bool {
		_, _, ok := l.locate(f.Quote, f.Span())
		return ok
	}
	if named == nil && len(alike) == 0 {
		// A path can be wrong in any way, as "repo/a.py" and "a.py (line 4)" are. Its name and its quote still tell.
		alike = slices.DeleteFunc(slices.Clone(x.all), func(l *listing) bool {
			return !strings.Contains(f.File, path.Base(l.file.Path)) || !holdsQuote(l) && !strings.HasSuffix(f.File, "/"+l.file.Path)
		})
	}
	if len(alike) == 0 || named != nil && holdsQuote(named) {
		return named
	}
	holders := slices.DeleteFunc(slices.Clone(alike), func(l *listing) bool { return !holdsQuote(l) })
	switch {
	case len(holders) == 1:
		return holders[0]
	case named == nil && len(alike) == 1:
		return alike[0]
	default:
		return named
	}
}

// correct moves the finding to the code that it quotes.
func (l *listing) correct(f finding.Finding) finding.Finding {
	claimed := f.Span()
	found, exact, ok := l.locate(f.Quote, claimed)
	if !ok {
		return f
	}
	if !exact && f.Line > 0 && found.Old == f.Old && distance(found, claimed) <= strings.Count(f.Quote, "\n") {
		return f // the claimed line may be one of the misquoted ones
	}
	if found.Old == f.Old && distance(found, claimed) == 0 {
		if found.First < claimed.First || found.Last > claimed.Last {
			return withoutSuggestion(f) // it may replace the quoted lines or the claimed ones
		}
		return f
	}
	if found.First != f.Line {
		f.ClaimedLine = f.Line
	}
	if !exact || claimed.Last > claimed.First && claimed.Last-claimed.First != found.Last-found.First {
		f = withoutSuggestion(f)
	}
	f.Line, f.EndLine, f.Old = found.First, found.Last, found.Old
	return f
}

// settle checks the finding's lines against the file.
func (l *listing) settle(f finding.Finding) finding.Finding {
	length, known := l.length(f.Old)
	if known && f.Line > length {
		f.Place = finding.Missing
		return withoutSuggestion(f)
	}
	if known && f.EndLine > length {
		f = withoutSuggestion(f)
		f.EndLine = length
	}
	if f.EndLine <= f.Line || f.Line == 0 {
		f.EndLine = 0
	}
	lines := l.lines(f.Span())
	f.Place = l.place(f.Span())
	if len(lines) > 0 && lines[0].Number(f.Old) == f.Line {
		f.Code = code(lines)
	}
	if f.Old || f.Line == 0 {
		return withoutSuggestion(f)
	}
	return f
}

// withoutSuggestion keeps the suggested code for the reader, where nobody can apply it to the wrong lines.
func withoutSuggestion(f finding.Finding) finding.Finding {
	if f.Suggestion == "" {
		return f
	}
	var longest, run int
	for _, r := range f.Suggestion {
		if run++; r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", max(3, longest+1))
	f.Body = strings.TrimSpace(f.Body + "\n\nSuggested code:\n\n" + fence + "\n" + f.Suggestion + "\n" + fence)
	f.Suggestion = ""
	return f
}

// Move takes a finding of an earlier run to where its Code is now. It reports false if that code changed or is gone,
// and then only follows a rename. A finding with no Code stays where it is, for as long as that is the same kind of place.
func (x *Index) Move(f finding.Finding) (finding.Finding, bool) {
	l := x.at(f.File)
	if l == nil {
		return f, f.Place == finding.Missing
	}
	f.File = l.file.Path
	if f.Code == "" {
		settled := l.settle(f)
		if settled.Code != "" || (settled.Place == finding.Missing) != (f.Place == finding.Missing) || l.file.Status == diff.Deleted && f.Place != finding.InFile {
			return f, false
		}
		return settled, true
	}
	spans := l.occurrences(f.Code, f.Old)
	if len(spans) == 0 {
		return f, false
	}
	shift := l.nearest(spans, diff.Span{First: f.Line, Last: f.Line}, f.Old).First - f.Line
	f.Line += shift
	if f.EndLine > 0 {
		f.EndLine += shift
	}
	return l.settle(f), true
}

// occurrences returns the first line of each exact copy of code. Spacing counts here, since indentation can be the fix.
func (l *listing) occurrences(code string, old bool) (spans []diff.Span) {
	want := strings.Split(code, "\n")
	lines := l.side(old)
	for i := 0; i+len(want) <= len(lines); i++ {
		run := lines[i : i+len(want)]
		same := slices.EqualFunc(run, want, func(line diff.Line, text string) bool { return codeLine(line) == text })
		// A finding about removed code lapses when that code is back.
		if same && (!old || slices.ContainsFunc(run, func(line diff.Line) bool { return line.Op == diff.Remove })) {
			first := run[0].Number(old)
			spans = append(spans, diff.Span{First: first, Last: first, Old: old})
		}
	}
	return spans
}
