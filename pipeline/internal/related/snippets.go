package related

import (
	"cmp"
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/moot/moot/pipeline/diff"
)

const (
	// definitionLines is how much of a definition's body is shown, and callMargin how much on each side of a call.
	definitionLines = 30
	callMargin      = 4
	// callersEach is the most callers that are shown of one name.
	callersEach = 3
	// nearEnough is the nearness past which no site is preferred to another name's.
	nearEnough = 16
)

// Snippet is a piece of code, and why it matters to the change.
type Snippet struct {
	Path string
	// Why is "defines NAME" or "calls NAME".
	Why string
	// Line is the line that does so. Lines ascend, and may have gaps.
	Line  int
	Lines []diff.Line
}

func (s Snippet) String() string { return fmt.Sprintf("%s:%d %s", s.Path, s.Line, s.Why) }

// candidate is a site that may be worth showing.
type candidate struct {
	site
	name string
	// from is the call in the change that makes a definition matter.
	from   site
	caller bool
	// round is 0 for the best site for its name, so that every name gets one before any gets two.
	round, near int
}

// For yields what bears on some parts of the change, best first. Shown tells the lines that the reader has already.
// It may be called on nil.
func (x *Index) For(parts []diff.Part, shown func(path string, line int) bool) iter.Seq[Snippet] {
	return func(yield func(Snippet) bool) {
		if x == nil {
			return
		}
		type place struct {
			file *file
			line int
		}
		given := map[place]bool{}
		for _, c := range x.rank(parts, shown) {
			if given[place{c.file, c.line}] || !c.from.isCode() || !c.isCode() {
				continue
			}
			snippet := c.snippet()
			for _, line := range snippet.Lines {
				given[place{c.file, line.New}] = true
			}
			if !yield(snippet) {
				return
			}
		}
	}
}

// known is false for the zero site, and where a program gave a change whose hunks do not fit its content.
func (s site) known() bool {
	return s.line > 0 && s.line <= len(s.file.lines()) && s.offset <= len(s.file.lines()[s.line-1])
}

func (s site) isCode() bool {
	return !s.known() || s.file.isCode(s.line, s.offset)
}

func (x *Index) rank(parts []diff.Part, shown func(path string, line int) bool) []candidate {
	type wish struct {
		name    string
		changes bool
	}
	asked := map[wish]bool{}
	var all []candidate
	for _, part := range parts {
		for _, m := range x.mentions[part.Path] {
			if m.index < part.From || m.index >= part.To || asked[wish{m.name, m.changes}] {
				continue
			}
			asked[wish{m.name, m.changes}] = true
			if m.changes {
				all = append(all, x.callers(x.changed[part.Path], m.name, shown)...)
			} else if best, ok := x.definition(m); ok && !shown(best.file.path, best.line) {
				all = append(all, best)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b candidate) int { return cmp.Or(a.round-b.round, b.near-a.near) })
	return all
}

// definition chooses the nearest of a name's definitions. Where two are as near, it would be a guess.
func (x *Index) definition(m mention) (best candidate, ok bool) {
	qualifier := m.qualifier()
	var tied bool
	for _, found := range x.names[m.name].definitions {
		if !found.usableFrom(m.file, m.name) || found.file.test && !m.file.test || !found.answersTo(qualifier, m.file) {
			continue
		}
		near := nearness(m.file.path, found.file.path)
		if qualifier != "" && found.file.isCalled(qualifier) {
			near += 2 * sameFile
		}
		switch {
		case found.isMethod() && near < sameFile && found.farFetched(m):
		case !ok || near > best.near:
			best, ok, tied = candidate{site: found, name: m.name, from: m.site, near: near}, true, false
		case near == best.near:
			// Overloads lie side by side, and Go's methods of one name belong to different types.
			tied = tied || found.file != best.file || found.file.language.name == "go"
		}
	}
	if m.file.test {
		best.round = callersEach
	}
	best.near = min(best.near, nearEnough)
	return best, ok && !tied
}

// farFetched tells a method in another file that a call most likely does not mean. Run, get and close are methods of
// anything, mostly of a library's types.
func (s site) farFetched(call mention) bool {
	plain := !strings.ContainsFunc(call.name[1:], func(r rune) bool { return r == '_' || unicode.IsUpper(r) })
	return s.file.test || plain && path.Dir(s.file.path) != path.Dir(call.file.path)
}

func (s site) isMethod() bool {
	line := s.file.lines()[s.line-1]
	return strings.HasPrefix(line, "func (") || depth(line) > 0
}

// callers chooses uses of a changed name, from as many different files as it can.
func (x *Index) callers(home *file, name string, shown func(path string, line int) bool) (chosen []candidate) {
	found := x.names[name]
	// A name that the change removes has no definition of its own.
	own := slices.DeleteFunc(slices.Clone(found.definitions), func(definition site) bool { return definition.file != home })
	var uses []candidate
	perFile := map[*file]int{}
	for _, use := range found.uses {
		near := nearness(home.path, use.file.path)
		// A use that lies as near to a namesake is as likely to be that one's.
		nearer := func(other site) bool {
			return other.file != home && other.usableFrom(use.file, name) && (use.file.test || !other.file.test) &&
				nearness(other.file.path, use.file.path) >= near
		}
		qualifier := use.qualifier()
		named := qualifier != "" && home.isCalled(qualifier)
		answers := func(definition site) bool { return definition.answersTo(qualifier, use.file) }
		if len(own) > 0 && !slices.ContainsFunc(own, answers) {
			continue
		}
		if !(site{file: home}).usableFrom(use.file, name) || shown(use.file.path, use.line) || !named && slices.ContainsFunc(found.definitions, nearer) {
			continue
		}
		c := candidate{site: use, name: name, caller: true, round: perFile[use.file], near: min(near, nearEnough) + 1}
		if perFile[use.file]++; use.file.test {
			c.round += callersEach
		}
		uses = append(uses, c)
	}
	slices.SortStableFunc(uses, func(a, b candidate) int { return cmp.Or(a.round-b.round, b.near-a.near) })
	for i, use := range uses[:min(len(uses), callersEach)] {
		use.round = max(use.round, i)
		chosen = append(chosen, use)
	}
	return chosen
}

func (s site) usableFrom(user *file, name string) bool {
	return s.file.language == user.language && user.language.reaches(user.path, s.file.path, name)
}

// qualifier is the word before the dot in "auth.find(", or "" for a bare name.
func (s site) qualifier() string {
	if !s.known() {
		return ""
	}
	lead := s.file.lines()[s.line-1][:s.offset]
	for _, joint := range []string{".", "::", "->"} {
		if before, joined := strings.CutSuffix(lead, joint); joined {
			start := len(before)
			for start > 0 && inName[before[start-1]] {
				start--
			}
			return cmp.Or(before[start:], joint)
		}
	}
	return ""
}

// answersTo tells a definition that a call cannot mean: errors.New is not the project's New, nor is len(x) a method.
func (s site) answersTo(qualifier string, user *file) bool {
	if s.file.language.name != "go" && s.file.language.name != "python" {
		return true
	}
	switch {
	case s.isMethod():
		return qualifier != "" && !user.imports(qualifier) || s.file.path == user.path && s.file.language.name == "python"
	case qualifier != "":
		// A Python package may offer what any of its modules defines.
		return s.file.isCalled(qualifier) || s.file.language.name == "python" && strings.Contains("/"+s.file.path, "/"+qualifier+"/")
	default:
		return s.file.language.name == "python" || path.Dir(s.file.path) == path.Dir(user.path)
	}
}

// imports reports whether a word is the name of a package that a Go or Python file imports.
func (f *file) imports(word string) bool {
	head := f.text[:min(len(f.text), 4<<10)]
	return strings.Contains(head, `"`+word+"\"\n") || strings.Contains(head, "/"+word+"\"\n") || strings.Contains(head, "import "+word+"\n")
}

// isCalled reports whether a word is the file's name, or its folder's, as modules and classes mostly are.
func (f *file) isCalled(word string) bool {
	return strings.EqualFold(word, strings.TrimSuffix(path.Base(f.path), path.Ext(f.path))) || word == path.Base(path.Dir(f.path))
}

func (c candidate) snippet() Snippet {
	lines := c.file.lines()
	snippet := Snippet{Path: c.file.path, Why: "defines " + c.name, Line: c.line}
	show := func(first, last int) {
		for n := first; n <= last; n++ {
			snippet.Lines = append(snippet.Lines, diff.Line{Op: diff.Keep, New: n, Text: lines[n-1]})
		}
	}
	if !c.caller {
		show(c.file.extent(c.line, definitionLines))
		return snippet
	}
	snippet.Why = "calls " + c.name
	first, last := max(1, c.line-callMargin), min(len(lines), c.line+callMargin)
	if _, start := c.file.around(c.line); start > 0 {
		_, end := c.file.extent(start, c.line-start+callMargin)
		first, last = max(first, start), max(c.line, end)
		if start < first {
			show(start, start)
		}
	}
	show(first, last)
	return snippet
}
