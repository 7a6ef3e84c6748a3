package related

import (
	"iter"
	"path"
	"strings"
	"sync"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"
)

var inName = func() (set [256]bool) {
	for c := range set {
		set[c] = c == '_' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
	}
	return set
}()

// identifiers yields the start and end of each word of text.
func identifiers(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for end := 0; end < len(text); end++ {
			start := end
			for end < len(text) && inName[text[end]] {
				end++
			}
			if end > start && !yield(start, end) {
				return
			}
		}
	}
}

// lexersByEnding spares chroma's search through the patterns of all its lexers.
var lexersByEnding sync.Map

func lexerFor(name string) chroma.Lexer {
	ending := path.Ext(name)
	find, _ := lexersByEnding.LoadOrStore(ending, sync.OnceValue(func() chroma.Lexer { return lexers.Match("file" + ending) }))
	return find.(func() chroma.Lexer)()
}

// longestString bounds, in lines, how far up the start of a comment or a string is looked for.
const longestString = 40

// isCode reports whether the word at an offset of a line is code, and not in a comment or a string. Chroma is too slow
// for whole files, so it is given only the few lines that could make it either, and only where they could.
func (f *file) isCode(line, offset int) bool {
	lines := f.lines()
	from := line
	for n := line - 1; n > max(0, line-longestString) && f.language.defined(lines[n]) == ""; n-- {
		if text := lines[n-1]; strings.Contains(text, `"""`) || strings.Contains(text, "'''") || strings.Contains(text, "/*") || strings.Contains(text, "`") {
			from = n
		}
	}
	lead := lines[line-1][:offset]
	if from == line && !strings.ContainsAny(lead, "\"'`/#") {
		return !strings.HasPrefix(strings.TrimSpace(lead), "* ")
	}
	lexer := lexerFor(f.path)
	if lexer == nil {
		return true
	}
	for _, above := range lines[from-1 : line-1] {
		offset += len(above) + 1
	}
	// The lines below may close what is open, and chroma needs that to know a comment for one.
	tokens, err := lexer.Tokenise(nil, strings.Join(lines[from-1:min(len(lines), line+longestString)], "\n")+"\n")
	if err != nil {
		return true
	}
	for token := tokens(); token != chroma.EOF; token = tokens() {
		if offset -= len(token.Value); offset < 0 {
			isComment := token.Type.InCategory(chroma.Comment) && !token.Type.InSubCategory(chroma.CommentPreproc)
			return !isComment && !token.Type.InSubCategory(chroma.LiteralString)
		}
	}
	return true
}
