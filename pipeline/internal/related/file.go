package related

import (
	"strings"
	"sync"

	"github.com/moot/moot/pipeline/diff"
)

// file is a source file of the reviewed revision.
type file struct {
	path     string
	language *language
	test     bool
	text     string
	lines    func() []string
}

func newFile(path string, language *language, text string) *file {
	return &file{path: path, language: language, test: diff.IsTest(path), text: text, lines: sync.OnceValue(func() []string {
		return strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	})}
}

// withOnly stands for the file where a line is not in its text, as a removed one is not.
func (f *file) withOnly(line string) *file {
	alone := *f
	alone.lines = func() []string { return []string{line} }
	return &alone
}

// depth is a line's indentation, or -1 for a blank one.
func depth(line string) int {
	rest := strings.TrimLeft(line, " \t")
	if rest == "" {
		return -1
	}
	return len(line) - len(rest)
}

// longestFunction bounds, in lines, the search for the definition around a line.
const longestFunction = 400

// around returns the definition that a line lies in or starts, by indentation. Its line is 0 if there is none.
func (f *file) around(line int) (name string, at int) {
	lines := f.lines()
	limit := -1
	for n := min(line, len(lines)); n > max(0, line-longestFunction) && limit != 0; n-- {
		text := lines[n-1]
		d := depth(text)
		if d < 0 || limit > 0 && d >= limit || outdented(text[d:]) {
			continue
		}
		if name := f.language.defined(text); name != "" {
			return name, n
		}
		limit = d
	}
	return "", 0
}

// extent returns the lines of the definition that starts at a line: the comments above it, and its body up to a limit.
func (f *file) extent(line, limit int) (first, last int) {
	const commentLines = 4
	lines := f.lines()
	first, last = line, line
	for first > max(1, line-commentLines) && isComment(lines[first-2]) {
		first--
	}
	own := depth(lines[line-1])
	for n := line + 1; n <= min(len(lines), line+limit); n++ {
		text := lines[n-1]
		switch d := depth(text); {
		case d < 0:
		case d > own || outdented(text[d:]) && !strings.HasPrefix(text[d:], "# "):
			last = n
		case text[d] == '}' || strings.TrimSpace(text) == "end":
			return first, n
		default:
			return first, last
		}
	}
	return first, last
}

// outdented tells the lines that stand to the left of the function that they belong to: a bracket of its own, a label,
// a directive, a comment or Rust's where.
func outdented(code string) bool {
	word, isLabel := strings.CutSuffix(strings.TrimSpace(code), ":")
	return strings.ContainsRune("{)#", rune(code[0])) && !strings.HasPrefix(code, "#[") || word == "where" ||
		isLabel && !strings.ContainsAny(word, " (") && !statements[word] && word != "finally"
}

func isComment(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, "//") || strings.HasPrefix(line, "# ") || strings.HasPrefix(line, "/*") || strings.HasPrefix(line, "*") ||
		strings.HasPrefix(line, "@")
}

const sameFile = 1 << 10

// nearness counts the leading folders that two paths share, and the file itself.
func nearness(a, b string) (shared int) {
	if a == b {
		return sameFile
	}
	for {
		aHead, aRest, aMore := strings.Cut(a, "/")
		bHead, bRest, bMore := strings.Cut(b, "/")
		switch {
		case !aMore && !bMore:
			return shared + 1
		case !aMore || !bMore || aHead != bHead:
			return shared
		}
		a, b, shared = aRest, bRest, shared+2
	}
}
