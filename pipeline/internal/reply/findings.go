package reply

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/moot/moot/pipeline/finding"
)

// The names under which models put a finding's parts, the likeliest first.
var (
	findingLists   = []string{"findings", "issues", "problems", "comments", "reviewcomments"}
	fileKeys       = []string{"file", "path", "filepath", "filename", "location"}
	lineKeys       = []string{"line", "startline", "linestart", "linenumber", "lineno", "lines", "linenumbers", "linerange", "range"}
	titleKeys      = []string{"title", "headline", "summary", "issue", "problem", "finding"}
	bodyKeys       = []string{"body", "description", "message", "explanation", "details", "detail", "comment", "rationale", "reason", "text"}
	severityKeys   = []string{"severity", "priority", "level"}
	quoteKeys      = []string{"quote", "snippet", "codesnippet", "existingcode", "code"}
	suggestionKeys = []string{"suggestion", "replacement", "suggestedcode"}
	// Advice under these names is mostly words, which must never replace code.
	adviceKeys = []string{"fix", "suggestedfix", "recommendation", "remediation"}
)

// Review is what a reply to a review holds.
type Review struct {
	Findings []finding.Finding
	// Notes tell of everything that was dropped, shortened or assumed.
	Notes []string
	// Partial says that there may have been more findings than could be read.
	Partial bool
}

// Findings reads a review that was asked for with schema, which may be nil. No findings and no error means that the
// reviewer answered with an empty list, and said nothing against it.
func Findings(text string, schema json.RawMessage) (Review, error) {
	a := read(text)
	h := a.harvest()
	failure := a.failure()
	switch {
	case len(h.entries) > 0:
		findings, notes := h.findings()
		losses := a.losses("findings")
		if failure != "" {
			losses = append(losses, "The reply reports a failure ("+failure+"); its findings are kept.")
		}
		return Review{findings, slices.Concat(losses, notes, h.atCap(schema)), len(losses) > 0}, nil
	case failure != "":
		return Review{}, fmt.Errorf("the reply reports a failure: %q", failure)
	case h.strays > 0 || a.cut() || a.damaged() || a.unfinished || !a.clean():
		return Review{}, a.lacks("list of findings")
	default:
		return Review{}, a.contradiction()
	}
}

// atCap returns a note if a review holds just as many findings as its schema allows, since the model may have had more.
func (h *harvest) atCap(schema json.RawMessage) []string {
	var bound struct {
		Properties struct{ Findings struct{ MaxItems int } }
	}
	_ = json.Unmarshal(schema, &bound) // without a schema there is no cap
	most := bound.Properties.Findings.MaxItems
	if most == 0 || len(h.entries) != most {
		return nil
	}
	return []string{fmt.Sprintf("It reached the limit of %d findings in one call, so there may be more; --deep or a smaller change gives it more calls.", most)}
}

// entry is an object that describes a finding.
type entry struct {
	*value
	group
}

// group is what the objects around a finding say of it.
type group struct{ file, severity string }

// under takes a key for a file or a severity where it is one, as in {"auth.py": [...]} and {"high": [...]}.
func (g group) under(key string) group {
	if _, rated := severity(key); strings.ContainsAny(key, "./") && !strings.Contains(key, " ") {
		g.file = key
	} else if rated {
		g.severity = key
	}
	return g
}

// harvest collects findings from wherever in the JSON they are: models group them by file, by lens and by fence.
type harvest struct {
	entries []entry
	// strays counts what stood in a list of findings and was none.
	strays int
}

func (a answer) harvest() (h harvest) {
	for _, p := range a.pieces {
		if p.json != nil {
			h.gather(p.json, group{}, p.opensLine && !p.code)
		}
	}
	h.entries = slices.DeleteFunc(h.entries, func(e entry) bool { return !e.closed })
	return h
}

// gather walks v. Expected says that a list here is the list of findings.
func (h *harvest) gather(v *value, around group, expected bool) {
	around = around.under(v.key)
	around.file = cmp.Or(v.get(fileKeys...).scalar(), around.file)
	if v.is(object) && isFinding(v, false) {
		h.entries = append(h.entries, entry{v, around})
		return
	}
	for _, item := range v.items {
		// A lens may have any name, and so look like a part of a finding.
		if item.named(reasoningKeys) && v.get(findingLists...) != nil {
			continue
		}
		before := len(h.entries)
		if v.is(list) && isFinding(item, expected) {
			h.entries = append(h.entries, entry{item, around})
			continue
		}
		h.gather(item, around, item.named(findingLists))
		if v.is(list) && expected && item.closed && len(h.entries) == before && !holdsFindings(item) && (v.name != "" || item.kind != word) {
			h.strays++
		}
	}
}

func holdsFindings(v *value) bool { return v.get(findingLists...).is(list) }

// isFinding tells a finding from a wrapper, an error message and an echo of the format that was asked for.
func isFinding(v *value, expected bool) bool {
	if holdsFindings(v) && v.get(lineKeys...) == nil {
		return false
	}
	words := v.get(titleKeys...).scalar() + v.get(bodyKeys...).lines()
	if !strings.ContainsFunc(words, unicode.IsLetter) {
		return false
	}
	return v.get(fileKeys...) != nil || v.get(lineKeys...) != nil || expected && v.get("title", "severity") != nil
}

func (h *harvest) findings() (findings []finding.Finding, notes []string) {
	var limits limiter
	var repeats, unrated int
	seen := map[[3]string]int{}
	for _, e := range h.entries {
		f := e.finding()
		key := [3]string{f.Location(), strings.ToLower(f.Title), f.Body}
		if at, repeated := seen[key]; repeated {
			findings[at].Raise(f)
			repeats++
			continue
		}
		seen[key] = len(findings)
		if f.Unrated {
			unrated++
		}
		findings = append(findings, limits.finding(f))
	}
	if excess := len(findings) - maxFindings; excess > 0 {
		slices.SortStableFunc(findings, func(a, b finding.Finding) int { return b.Severity.Rank() - a.Severity.Rank() })
		findings = slices.Clone(findings[:maxFindings])
		notes = append(notes, fmt.Sprintf("A reply may hold %d findings; the gravest are kept, and %d more are left out.", maxFindings, excess))
	}
	notes = noteCount(notes, repeats, "repeat of a finding was left out", "repeats of findings were left out")
	notes = noteCount(notes, h.strays, "entry was not a finding, and was left out", "entries were not findings, and were left out")
	notes = noteCount(notes, unrated, "finding has no known severity, so it reaches any --fail-on", "findings have no known severity, so they reach any --fail-on")
	return findings, limits.note(notes)
}

func (e entry) finding() (f finding.Finding) {
	place := e.value
	if location := e.get("location", "codelocation", "position"); location.is(object) {
		place = location
	}
	either := func(names ...string) *value { return cmp.Or(place.get(names...), e.get(names...)) }
	f = finding.Finding{
		File:       cmp.Or(either(fileKeys...).scalar(), e.file),
		Lens:       strings.ToLower(oneLine(e.get("lens", "category", "type").scalar())),
		Title:      oneLine(e.get(titleKeys...).scalar()),
		Body:       e.get(bodyKeys...).prose(),
		Quote:      code(e.get(quoteKeys...)),
		Suggestion: code(e.get(suggestionKeys...)),
	}
	level, rated := severity(cmp.Or(e.get(severityKeys...).scalar(), e.severity))
	f.Severity, f.Unrated = level, !rated
	f.Line, f.EndLine = lineRange(either(lineKeys...))
	if end, _ := lineRange(either("endline", "lineend")); end > 0 {
		f.EndLine = end
	}
	if f.EndLine <= f.Line || f.Line == 0 {
		f.EndLine = 0
	}
	if f.Title == "" {
		sentence, _, _ := strings.Cut(f.Body, "\n")
		sentence, _, _ = strings.Cut(sentence, ". ")
		f.Title = shorten(oneLine(cmp.Or(sentence, f.Body)), 100)
	}
	advice := e.get(adviceKeys...).prose()
	if isSentence(f.Suggestion) && !isSentence(strings.TrimSpace(f.Quote)) {
		advice, f.Suggestion = strings.TrimSpace(advice+"\n\n"+f.Suggestion), ""
	}
	if advice != "" {
		f.Body = strings.TrimSpace(f.Body + "\n\n" + advice)
	}
	return f
}

// isSentence spots advice where replacement code was asked for: "Use a parameterised query."
func isSentence(text string) bool {
	words := strings.Fields(shorten(text, 200))
	if len(words) < 3 || !unicode.IsUpper(rune(text[0])) || strings.Contains(text, "\n") {
		return false
	}
	plain := func(w string) bool { return !strings.ContainsFunc(w, func(r rune) bool { return !unicode.IsLower(r) }) }
	return plain(words[0][1:]) && (strings.HasSuffix(text, ".") || plain(words[1]) && plain(words[2]))
}

func (l *limiter) finding(f finding.Finding) finding.Finding {
	f.File, f.Lens, f.Title = l.limit(f.File, maxPath), l.limit(f.Lens, maxTitle), l.limit(f.Title, maxTitle)
	f.Body, f.Quote = l.limit(f.Body, maxText), l.limit(f.Quote, maxText)
	if len(f.Suggestion) > maxText {
		// Half a replacement would break the code that it is applied to.
		f.Suggestion = ""
		l.shortened++
	}
	return f
}
