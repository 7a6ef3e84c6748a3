package reply

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/moot/moot/pipeline/finding"
)

const (
	injection = `{"file":"auth.py","line":12,"severity":"high","title":"SQL injection","body":"The name is not escaped."}`
	leak      = `{"file":"db.py","line":40,"severity":"low","title":"Cursor leaks","body":"It is never closed."}`
	draft     = `[{"file":"x.py","line":1,"severity":"low","title":"draft","body":"Perhaps."}]`
)

var (
	wantInjection = finding.Finding{File: "auth.py", Line: 12, Severity: finding.High, Title: "SQL injection", Body: "The name is not escaped."}
	wantLeak      = finding.Finding{File: "db.py", Line: 40, Severity: finding.Low, Title: "Cursor leaks", Body: "It is never closed."}
)

func fence(language, text string) string { return "```" + language + "\n" + text + "\n```\n" }

// wrappings are replies that all say the same: the injection, then the leak.
func wrappings() map[string]string {
	both := "[" + injection + "," + leak + "]"
	return map[string]string{
		"bare list":            both,
		"under findings":       `{"findings":` + both + `}`,
		"under another name":   `{"summary":"Two problems.","review":{"Issues":` + both + `}}`,
		"by lens":              `{"security":[` + injection + `],"bugs":[` + leak + `],"tests":[]}`,
		"one to a line":        injection + "\n" + leak + "\n",
		"prose around":         "I read it [1], and m[\"k] isn't {fine}. Here: " + both + " That's all [].",
		"fence":                "Sure!\n" + fence("json", both) + "Hope that helps.",
		"mislabelled fence":    fence("javascript", both),
		"code fence first":     fence("python", "x = {\"a\": \"b\" + c}\ny = []\nz = d['k") + fence("json", both),
		"a fence each":         fence("json", "["+injection+"]") + "And:\n" + fence("", "["+leak+"]") + "Tests:\n" + fence("json", "[]"),
		"format echoed":        `You want [{"file":"...","line":1,"title":"...","body":"..."}]` + "\n" + both,
		"think":                "<think>" + draft + "</think>" + both,
		"thinking, upper case": "<THINKING>\n" + draft + "\n</THINKING>\n" + both,
		"reasoning twice":      "<reasoning>" + draft + "</reasoning>\n<think>" + draft + "</think>\n" + both,
		"think mentions close": "<think>I must write `</think>` then " + draft + "</think>" + both,
		"unopened close":       "Let me see. " + draft + " No.\n</think>\n\n" + both,
		"unopened, open fence": "Let me see.\n```python\nx = 1\n" + draft + "\n</think>\n\n" + both,
		"unopened, torn draft": "Perhaps {\"title\": \"draft\n</think>\n\n" + both,
		"brackets":             "[THINK]" + draft + "[/THINK]" + both,
		"harmony":              "<|channel|>analysis<|message|>" + draft + "<|end|><|start|>assistant<|channel|>final<|message|>" + both + "<|return|>",
		"harmony, no tokens":   "analysisWe could say " + draft + ".assistantfinal" + both,
		"ollama run":           "Thinking...\n" + draft + "\n...done thinking.\n\n" + both,
		"special tokens":       "<|START_THINKING|>" + draft + "<|END_THINKING|><|START_RESPONSE|>" + both + "<|END_RESPONSE|>",
		"thought process":      "Here is my thought process:\n" + draft + "\nHere is my response:\n" + both,
		"response, unopened":   "[" + injection + "]\nHere is my response: [" + leak + "]",
		"block comments":       "[" + injection + " /* the worst */, /* then */ " + leak + "]",
		"under file names":     `{"auth.py":[` + strings.Replace(injection, `"file":"auth.py",`, "", 1) + `],"high.py":[` + leak + `]}`,
		"under severities":     `{"High":[` + strings.Replace(injection, `"severity":"high",`, "", 1) + `],"critical_issues":[` + leak + `]}`,
		"colours":              "\x1b[?25l\x1b[1;32m" + both + "\x1b[0m\x1b[?25h\n",
		"BOM and CRLF":         "\uFEFF" + strings.ReplaceAll(fence("json", both), "\n", "\r\n"),
		"trailing commas":      "[" + strings.Replace(injection, "}", ",}", 1) + "," + leak + ",]",
		"missing comma":        "[" + injection + "\n" + leak + "]",
		"comments":             "[ // the worst\n" + injection + ", // then\n" + leak + "]",
		"single quotes":        strings.ReplaceAll(both, `"`, "'"),
		"bare keys":            strings.NewReplacer(`"file"`, "file", `"line"`, "line", `"title"`, "title").Replace(both),
		"claimed identity":     strings.ReplaceAll(both, `"line"`, `"id":"f1","reviewer":"codex","place":"diff","line"`),
		"by file": `[{"file":"auth.py","issues":[` + strings.Replace(injection, `"file":"auth.py",`, "", 1) +
			`]},{"file":"ok.py","issues":[]},` + leak + `]`,
	}
}

func TestFindingsInAnyWrapping(t *testing.T) {
	for name, text := range wrappings() {
		got, notes, err := findingsIn(text)
		if err != nil || notes != nil || !reflect.DeepEqual(got, []finding.Finding{wantInjection, wantLeak}) {
			t.Errorf("%s: got %+v, %q, %v", name, got, notes, err)
		}
	}
}

func TestFindingFields(t *testing.T) {
	type F = finding.Finding
	for members, change := range map[string]func(*F){
		`"line":"12"`:                             func(f *F) { f.Line = 12 },
		`"line":"L12"`:                            func(f *F) { f.Line = 12 },
		`"line":12.0,"end_line":12`:               func(f *F) { f.Line = 12 },
		`"line":"12, 40"`:                         func(f *F) { f.Line = 12 },
		`"line":12,"end_line":3`:                  func(f *F) { f.Line = 12 },
		`"line":"12-14"`:                          func(f *F) { f.Line, f.EndLine = 12, 14 },
		`"line":12-14`:                            func(f *F) { f.Line, f.EndLine = 12, 14 },
		`"lines":"L12 – L14"`:                     func(f *F) { f.Line, f.EndLine = 12, 14 },
		`"lines":[12,13,14]`:                      func(f *F) { f.Line, f.EndLine = 12, 14 },
		`"startLine":12,"endLine":"14"`:           func(f *F) { f.Line, f.EndLine = 12, 14 },
		`"line":null,"quote":null`:                func(*F) {},
		`"line":-1,"suggestion":"N/A"`:            func(*F) {},
		`"location":{"path":"b.go","line":3}`:     func(f *F) { f.File, f.Line = "b.go", 3 },
		`"Description":"d","Category":"Bugs"`:     func(f *F) { f.Body, f.Lens = "d", "bugs" },
		"\"body\":\"one\ntwo\"":                   func(f *F) { f.Body = "one\ntwo" },
		`"body":"\d+ \u00e9 \ud83d\ude00"`:        func(f *F) { f.Body = `\d+ é 😀` },
		`"body":"<think> and </think> stay"`:      func(f *F) { f.Body = "<think> and </think> stay" },
		`"quote":"open("a", mode)"`:               func(f *F) { f.Quote = `open("a", mode)` },
		`"quote":["a","  b"]`:                     func(f *F) { f.Quote = "a\n  b" },
		"\"suggestion\":\"```go\\n\\tx()\\n```\"": func(f *F) { f.Suggestion = "\tx()" },
		`"suggestion":"Use a bound parameter."`:   func(f *F) { f.Body = "Use a bound parameter." },
		`"suggestion":"String name = read();"`:    func(f *F) { f.Suggestion = "String name = read();" },
		`"body":"b","fix":"escape it"`:            func(f *F) { f.Body = "b\n\nescape it" },
	} {
		want := F{File: "a.go", Title: "t", Severity: finding.Low}
		change(&want)
		got, _, err := findingsIn(`[{` + members + `,"file":"a.go","title":"t","severity":"low"}]`)
		if err != nil || len(got) != 1 || got[0] != want {
			t.Errorf("%s: got %+v, %v", members, got, err)
		}
	}
}

func TestSeverityWords(t *testing.T) {
	for text, want := range map[string]finding.Severity{
		"Blocker": finding.Critical, "🔴 HIGH": finding.High, "error": finding.High, "P1": finding.High, "high-risk": finding.High,
		"warning": finding.Medium, "minor issue": finding.Low, "non-blocking": finding.Low, "nit": finding.Info,
	} {
		if got, ok := severity(text); got != want || !ok {
			t.Errorf("%q: got %s, %v", text, got, ok)
		}
	}
}

func TestCleanReviews(t *testing.T) {
	for _, text := range []string{
		"[]", " [ ]\n", `{"findings": []}`, "Looks good.\n" + fence("json", "[]"), "```json[]```",
		`No problems: {"findings": []}`, "<think>" + draft + "</think>\n[]", `{"findings":[],"summary":"Fine.","error":null}`,
	} {
		if got, notes, err := findingsIn(text); got != nil || notes != nil || err != nil {
			t.Errorf("%q: got %v, %q, %v", text, got, notes, err)
		}
	}
}

func TestFailureNeverLooksClean(t *testing.T) {
	for text, reason := range map[string]string{
		"":                                        "empty",
		"\x1b[0m\n":                               "empty",
		"Looks good to me!":                       "prose",
		"It returns [] on error, see [1].":        "prose",
		"The default is wrong: items = []":        "prose",
		"[] is what it returns":                   "prose",
		`I would say {"findings": []} if I knew`:  "prose",
		"It breaks:\n" + fence("python", "[]"):    "prose",
		"Line 3 crashes on\n\n    []\n\nas input": "not a list of findings",
		"[1]":                                    "not a list of findings",
		"{}":                                     "not a list of findings",
		`{"findings":null}`:                      "not a list of findings",
		`{"findings":["it crashes"]}`:            "not a list of findings",
		`{"findings":[],"error":"quota"}`:        "reports a failure",
		`{"findings":[],"issues":[{"x":1}]}`:     "not a list of findings",
		`{"error":{"message":"quota"}}`:          "reports a failure",
		`{"level":"error","message":"quota"}`:    "reports a failure",
		`{"findings":[`:                          "cut off",
		`[{"file":"a.go","title":"Half a tit`:    "cut off",
		"[]\n" + `[{"file":"a.go","title":"Half`: "cut off",
		`{"findings":[{"line":12345678 ? }]}`:    "not valid JSON",
		"<think>" + draft:                        "middle of its reasoning",
		"<think>\n[]\n":                          "middle of its reasoning",
		"<think>[]</think>":                      "no answer",
	} {
		if got, _, err := findingsIn(text); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("%q: got %v, %v; want %q", text, got, err, reason)
		}
	}
}

func TestEveryCutKeepsExactlyTheCompleteFindings(t *testing.T) {
	text := `{"findings":[` + injection + "," + leak + "]}"
	for cut := range len(text) {
		want := strings.Count(text[:cut], `."}`)
		got, notes, err := findingsIn(text[:cut])
		if len(got) != want || (err == nil) != (want > 0) || want > 0 && !strings.Contains(fmt.Sprint(notes), "cut off") {
			t.Fatalf("%s: got %v, %q, %v", text[:cut], got, notes, err)
		}
	}
}

func TestLossesAreNoted(t *testing.T) {
	var many strings.Builder
	for i := range maxFindings + 5 {
		fmt.Fprintf(&many, `{"file":"a.go","line":%d,"severity":"info","title":"t"},`, i+1)
	}
	for _, c := range []struct {
		text, note string
		kept       int
	}{
		{"[" + strings.Repeat(injection+",", 50) + "]", "49 repeats", 1},
		{"[" + strings.Repeat(injection+",", 40_000), "cut off", 1},
		{"[" + many.String() + injection + "]", "6 more are left out", maxFindings},
		{"[" + injection + `,{"file":"a.go"}]`, "1 entry was not a finding", 1},
		{"[" + injection + `,{"file":"a.go" ?},` + leak + "]", "not valid JSON", 2},
		{"[" + injection + `,{"file":"a.go","title":"t","severity":"spicy"}]`, "reaches any --fail-on", 2},
		{"[" + injection + `,{"file":"a.go","title":"t","body":"` + strings.Repeat("é", maxText) + `"}]`, "shortened", 2},
	} {
		got, notes, err := findingsIn(c.text)
		if err != nil || len(got) != c.kept || got[0] != wantInjection || !strings.Contains(fmt.Sprint(notes), c.note) {
			t.Errorf("want %q: got %d findings, %q, %v", c.note, len(got), notes, err)
		}
	}
}

// FuzzStrictJSON holds the lenient parser to encoding/json on every string that both can read.
func FuzzStrictJSON(f *testing.F) {
	for _, seed := range []string{"plain", "\"}, {\\", "</think>\n```\n\u2028😀", "a\n</think>\nb"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		want := map[string]string{"a": strings.ToValidUTF8(text, ""), "b": "x"}
		var encoded strings.Builder
		encoder := json.NewEncoder(&encoded)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(want); err != nil {
			t.Fatal(err)
		}
		got := map[string]string{}
		for _, member := range read(encoded.String()).find(func(v *value) bool { return v.is(quoted) && v.closed }) {
			got[member.key] = member.text
		}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("%s: got %q", &encoded, got)
		}
	})
}

func findingsIn(text string) ([]finding.Finding, []string, error) {
	review, err := Findings(text, nil)
	return review.Findings, review.Notes, err
}
