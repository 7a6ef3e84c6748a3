package reply

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/moot/moot/pipeline/evolve"
	"github.com/moot/moot/pipeline/falsify"
	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/pipeline/model"
	"github.com/moot/moot/pipeline/summary"
)

func TestChallenges(t *testing.T) {
	want := falsify.Challenge{Claim: "c2", Falsified: true, Confidence: 0.85, Rationale: "r"}
	const good = `{"id":"c2","falsified":true,"confidence":0.85,"rationale":"r"}`
	for text, note := range map[string]string{
		`{"verdicts":[` + good + `]}`: "1 claim got no verdict",
		`[{"id":2,"falsified":"True","confidence":85,"reason":"r","reviewer":"me","void":"x"}]`: "",
		`{"id":"Claim C2","falsified":"yes","confidence":"85%","rationale":"r"}`:                "",
		`{"c2":{"verdict":"refuted","confidence":"0.85","rationale":"r"}}`:                      "",
		`[` + good + `,{"id":"c2","falsified":false}]`:                                          "1 repeated",
		`[` + good + `,{"id":"c9","falsified":false}]`:                                          "unknown claim",
		`[` + good + `,{"id":"c1","falsified":"perhaps"}]`:                                      "1 claim got no verdict",
		`[` + good + `,{"id":"c1","falsified":false,"confid`:                                    "cut off",
	} {
		got, notes, err := challengesIn(text, []string{"c1", "c2"})
		if err != nil || !slices.Equal(got, []falsify.Challenge{want}) || !strings.Contains(fmt.Sprint(notes), note) {
			t.Errorf("%s: got %+v, %q, %v", text, got, notes, err)
		}
	}
	for _, text := range []string{"", "All stand.", `{"verdicts":[]}`, `[{"id":"c9","falsified":true}]`, `{"falsified":true}`, `[{"id":"c1","falsified":tr`} {
		if got, _, err := challengesIn(text, []string{"c1", "c2"}); err == nil {
			t.Errorf("%q: got %+v", text, got)
		}
	}
}

func TestDoubtfulConfidenceCannotRefute(t *testing.T) {
	for _, stated := range []string{"null", `"NaN"`, "-1", "850", `"1/0"`, "8", `"low"`} {
		got, _, err := challengesIn(`{"falsified":true,"confidence":`+stated+`}`, []string{"c1"})
		if verdict := (falsify.Gate{Threshold: falsify.DefaultThreshold}).Verdict(got); err != nil || verdict != falsify.Contested {
			t.Errorf("%s: got %+v, %v", stated, got, err)
		}
	}
}

func TestDraft(t *testing.T) {
	want := summary.Draft{TLDR: "Adds invites.", Files: "- a.go: new\n- tests: more", Risk: "Low.", Tests: "- Run it"}
	for _, text := range []string{
		`{"reviewer":"x","tldr":"Adds invites.","files_changed":"- a.go: new\n- tests: more","risk":"Low.","test_plan":"- Run it"}`,
		`{"summary":{"TL;DR":"Adds invites.","files":[{"path":"a.go","what":"new"},"tests: more"],"risk":"Low.","tests":["Run it"]}}`,
		`Here: {"tldr":"Adds invites.","files_changed":{"a.go":"new","tests":"more"},"risk":"Low.","test_plan":["- Run it"]}`,
		"<think>RISK: high</think>Sure.\r\nTLDR: Adds invites.\r\nFILES:\r\n- a.go: new\r\n- tests: more\r\nRISK: Low.\r\nTESTS: - Run it",
		"## TL;DR\nAdds invites.\n\n**Changed files**\n- a.go: new\n- tests: more\n\n**Risk:** Low.\n### How to verify\n- Run it",
	} {
		if got, err := Draft(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
	got, err := Draft(`{"tldr":"t","walkthrough":[{"file":"a.go","note":"n"}],"risk":"It may`)
	if want := (summary.Draft{TLDR: "t", Risk: "It may…", Walkthrough: []summary.Step{{File: "a.go", Note: "n"}}}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("cut off: got %+v, %v", got, err)
	}
	for _, text := range []string{"", "I cannot help.", "[]", `{"tldr":"","risk":""}`, `{"tldr":"Half a sen`, `{"summary":"ok","findings":[]}`} {
		if got, err := Draft(text); err == nil {
			t.Errorf("%q: got %+v", text, got)
		}
	}
}

func TestRanking(t *testing.T) {
	ids := []string{"d1", "d2"}
	for _, text := range []string{
		`{"ranking":["d2","d1"]}`, `[d2, d1]`, `{"ranking":[2,"d7","D2","Draft 1"]}`, `{"ranking":"d2 > d1"}`,
		`{"ranking":[{"id":"d2"},{"id":"d1"}]}`, `Not {"ranking":["d1"]} but {"ranking":["d2","d1"]}`,
	} {
		if got, err := Ranking(text, ids); err != nil || !slices.Equal(got, []string{"d2", "d1"}) {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "See [1] here.", `{"ranking":[]}`, `{"ranking":["claude"]}`, `{"ranking":["d1`} {
		if got, err := Ranking(text, ids); err == nil {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func TestRechecks(t *testing.T) {
	got, err := Rechecks(`[{"id":"c1","standing":"still_present","rationale":"r"},{"id":2,"status":"Fixed"},{"id":"c3","standing":"hm"}]`, []string{"c1", "c2", "c3"})
	if want := []journal.Recheck{{Finding: "c1", Standing: journal.StillPresent, Rationale: "r"}, {Finding: "c2", Standing: journal.Resolved}}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := Rechecks(`{"rechecks":[]}`, []string{"c1"}); err == nil {
		t.Error("an empty list passed")
	}
}

func TestProseKeepsCodeAndMentions(t *testing.T) {
	text := "It strips `<think>` and `</think>`, as in m[0] and {\"a\": 1}:\n```html\n<think>x</think>\n```"
	if got := Prose("<think>hm</think>\n" + text); got != text {
		t.Errorf("got %q", got)
	}
}

func TestSuggestions(t *testing.T) {
	ids, cases := []string{"c1", "c2"}, []evolve.Case{{Title: "one"}, {Title: "two"}}
	want := []evolve.Suggestion{{Kind: evolve.Lens, Name: "sql", Text: "Look at queries.", Evidence: cases}}
	for _, text := range []string{
		"Use {} or:\n" + fence("json", `{"suggestions":[{"evidence":["c1","c2","c9"],"kind":"lens","name":"sql","text":"Look at queries.",},]}`),
		`[{"evidence":"C1, 2","kind":"Lens","name":"SQL","text":"Look at\nqueries."},{"name":"cut","text":"Of`,
	} {
		if got, err := Suggestions(text, ids, cases); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
	for text, usable := range map[string]bool{`{"suggestions":[]}`: true, "[]": true, "None.": false, `{"suggestions":[{"na`: false, `{"suggestions":[{"evidence":[]}]}`: false} {
		if got, err := Suggestions(text, ids, cases); len(got) > 0 || (err == nil) != usable {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
}

func TestReadable(t *testing.T) {
	for _, c := range []struct {
		stage      model.Stage
		text, want string
	}{
		{model.Review, "<think>hm</think>Two things.\n" + fence("json", `{"findings":[`+injection+","+leak+"]}") + "Done.",
			"Two things.\n\nHIGH auth.py:12 SQL injection\nThe name is not escaped.\n\nLOW db.py:40 Cursor leaks\nIt is never closed.\n\nDone."},
		{model.Review, `Here it is: {"findings": [` + leak + `]}`, "Here it is:\n\nLOW db.py:40 Cursor leaks\nIt is never closed."},
		{model.Review, `{"findings": []}`, "No findings."},
		{model.Falsify, `{"verdicts":[{"id":"c1","quote":"q","rationale":"A caf\u00e9 key.","falsified":true,"confidence":90}]}`, "c1 falsified 0.90\nA café key."},
		{model.Recheck, `{"rechecks":[{"id":"c1","rationale":"Gone.","standing":"resolved"}]}`, "c1 resolved\nGone."},
		{model.Summary, `{"tldr":"Adds it.","risk":"Low."}`, "TL;DR\nAdds it.\n\nRisk\nLow."},
		{model.Vote, `{"rationale":"Truer.","ranking":["d2","d1"]}`, "Truer.\n\nRanking: d2, d1"},
		{model.Evolve, `{"suggestions":[{"name":"sql","text":"Look."}]}`, "- sql: Look."},
	} {
		if got := Readable(c.stage, c.text); got != c.want {
			t.Errorf("%s: got %q", c.text, got)
		}
		for cut := range len(c.text) {
			if got := Readable(c.stage, c.text[:cut]); strings.ContainsAny(got, "{}[]\"`<\\") {
				t.Errorf("%s shows as %q", c.text[:cut], got)
				break
			}
		}
	}
	if got := Readable(model.Review, "["+injection[:len(injection)-12]); got != "HIGH auth.py:12 SQL injection\nThe name is no" {
		t.Errorf("a growing body: got %q", got)
	}
	if prose := "See m[0], [1] and {x}.\n[2] too"; Readable(model.Review, prose) != prose {
		t.Errorf("prose: got %q", Readable(model.Review, prose))
	}
}

func FuzzReplies(f *testing.F) {
	for _, text := range wrappings() {
		f.Add(text)
	}
	f.Add(`{"verdicts":[{"id":"c1","falsified":true,"confidence":"8/10","standing":"fixed"}],"ranking":["c1"],"tldr":"t","walkthrough":[1]}`)
	ids := []string{"c1", "c2"}
	f.Fuzz(func(t *testing.T, text string) {
		findings, _, err := findingsIn(text)
		if err == nil && len(findings) == 0 && !strings.Contains(text, "]") {
			t.Error("clean without a list")
		}
		for _, got := range findings {
			if got.Severity.Rank() == 0 || got.Line < 0 || got.Title == "" || !utf8.ValidString(got.Title+got.Body) {
				t.Errorf("got %+v", got)
			}
		}
		challenges, _, _ := challengesIn(text, ids)
		for _, got := range challenges {
			if !slices.Contains(ids, got.Claim) || !(got.Confidence >= 0 && got.Confidence <= 1) {
				t.Errorf("got %+v", got)
			}
		}
		if got, err := Draft(text); err == nil && got.Markdown() == "" {
			t.Error("an empty draft passed")
		}
		if got, err := Ranking(text, ids); err == nil && len(got) == 0 {
			t.Error("an empty ranking passed")
		}
		for _, stage := range []model.Stage{model.Review, model.Falsify, model.Summary, model.Vote, model.Ask} {
			if got := Readable(stage, text); !utf8.ValidString(got) {
				t.Errorf("%s: got %q", stage, got)
			}
		}
	})
}

// BenchmarkEndlessReplies repeats a pattern up to the limit of a reply.
func BenchmarkEndlessReplies(b *testing.B) {
	for _, pattern := range []string{"[", "[]\n", `["`, `{"a":"x" `, `{"title":"`, `{a:"" //`, "<think>", "</think>", "`", "``` ", "word ", "\n", injection + ","} {
		text := strings.Repeat(pattern, model.MaxReplyBytes/len(pattern))
		b.Run(shorten(pattern, 12), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				_, _, _ = findingsIn(text)
				Readable(model.Review, text)
			}
		})
	}
}

func challengesIn(text string, ids []string) ([]falsify.Challenge, []string, error) {
	verdicts, err := Challenges(text, ids)
	return verdicts.Challenges, verdicts.Notes, err
}
