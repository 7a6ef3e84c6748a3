package related

import (
	"path"
	"slices"
	"strings"
)

// language is a family of files that call one another's code.
type language struct {
	name    string
	endings []string
	// keywords come before the name in a definition.
	keywords []string
	// typed says that a definition may have only a type or a modifier before its name, as in C and Java.
	typed bool
	// bareMethods says that a method is defined by its name alone, as in a JavaScript class.
	bareMethods bool
	// bareCalls says that a call needs no brackets.
	bareCalls bool
}

func family(name, endings, keywords string) *language {
	return &language{name: name, endings: strings.Fields(endings), keywords: strings.Fields(keywords)}
}

var languages = func() []*language {
	script := family("javascript", ".js .jsx .mjs .cjs .ts .tsx .mts .cts", "function class interface enum type")
	jvm := family("jvm", ".java .kt .kts .scala", "fun def class interface enum record object trait")
	c := family("c", ".c .h .cc .cpp .cxx .hpp .hh .m", "define class")
	sharp := family("c#", ".cs", "class interface enum record struct")
	ruby := family("ruby", ".rb .rake", "def class module")
	shell := family("shell", ".sh .bash", "function")
	script.bareMethods, shell.bareMethods = true, true
	jvm.typed, c.typed, sharp.typed = true, true, true
	ruby.bareCalls, shell.bareCalls = true, true
	return []*language{
		script, jvm, c, sharp, ruby, shell,
		family("go", ".go", "func type"),
		family("python", ".py", "def class"),
		family("rust", ".rs", "fn struct enum trait"),
		family("php", ".php", "function class interface trait"),
		family("swift", ".swift", "func class struct enum protocol"),
	}
}()

// languageOf returns nil for a file that is not source code in a known language.
func languageOf(name string) *language {
	ending := strings.ToLower(path.Ext(name))
	for _, l := range languages {
		if slices.Contains(l.endings, ending) {
			return l
		}
	}
	return nil
}

// statements are the words that stand before a bracket or a call without naming or defining anything.
var statements = func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(`if else elif elsif for foreach while until unless do switch case match when try catch
		except with using return go defer await raise throw assert yield new delete in is not and or typeof sizeof function func
		fn def class super this self end then async import from lambda echo local`) {
		set[word] = true
	}
	return set
}()

// defines reports whether the name that lies between before and after, on one line, is being defined there.
func (l *language) defines(before, after string) bool {
	lead, rest := strings.TrimSpace(before), strings.TrimSpace(after)
	if l.name == "go" && strings.HasPrefix(before, "func (") {
		return strings.Count(before, "(") == 1 && strings.HasSuffix(lead, ")")
	}
	words := strings.Fields(strings.TrimSuffix(strings.TrimLeft(lead, "#"), "self."))
	if strings.ContainsAny(strings.ReplaceAll(lead, "pub(crate)", ""), `"'=(/`) || strings.HasPrefix(lead, "# ") {
		return false
	}
	var last string
	if len(words) > 0 {
		last = strings.TrimSuffix(words[len(words)-1], "*")
	}
	opens := strings.HasPrefix(rest, "(")
	switch {
	case slices.Contains(l.keywords, last):
		return words[0] != "import"
	case l.bareMethods && (last == "const" || last == "let" || last == "var" || strings.HasSuffix(lead, ".")):
		value, assigned := strings.CutPrefix(rest, "= ")
		return assigned && (strings.Contains(value, "=>") || strings.Contains(value, "function"))
	case l.bareMethods:
		modifier := last == "" || slices.Contains([]string{"async", "static", "public", "private", "protected", "get", "set"}, last)
		return modifier && opens && strings.HasSuffix(rest, "{") && strings.Count(rest, "(") == strings.Count(rest, ")")
	case l.typed:
		// C often has a function's type on the line above, and then its name in the first column.
		named := before == "" || len(words) > 0 && !statements[words[0]] && !strings.ContainsAny(lead[len(lead)-1:], ".!,+-|?{}") &&
			!strings.HasSuffix(lead, "->") && !strings.HasSuffix(lead, "&&") && !strings.HasPrefix(lead, "* ")
		return named && opens && !strings.HasSuffix(rest, ";")
	default:
		return false
	}
}

// defined returns the name that a line defines, or "".
func (l *language) defined(line string) string {
	for start, end := range identifiers(line) {
		if name := line[start:end]; !statements[name] && !slices.Contains(l.keywords, name) && l.defines(line[:start], line[end:]) {
			return name
		}
	}
	return ""
}

// calls reports whether a name that is followed by after is called, or built as a value.
func (l *language) calls(after string) bool {
	return l.bareCalls || strings.HasPrefix(after, "(") || l.name == "go" && strings.HasPrefix(after, "{") || hasTypeArguments(after)
}

// hasTypeArguments tells "[int](" and "<T>(" after a name, and Rust's "::<T>(".
func hasTypeArguments(after string) bool {
	after = strings.TrimPrefix(after, "::")
	return strings.HasPrefix(after, "[") && strings.Contains(after, "](") || strings.HasPrefix(after, "<") && strings.Contains(after, ">(")
}

// reaches reports whether code in one file may use a name that another defines.
func (l *language) reaches(from, to, name string) bool {
	if l.name == "go" && 'a' <= name[0] && name[0] <= 'z' {
		return path.Dir(from) == path.Dir(to)
	}
	return true
}
