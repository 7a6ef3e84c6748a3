package reply

import (
	"strings"
	"testing"

	"github.com/moot/moot/pipeline/falsify"
	"github.com/moot/moot/pipeline/finding"
)

func TestAnEmptyListBesideAFailureIsNotClean(t *testing.T) {
	for reason, texts := range map[string][]string{
		"reports a failure": {
			`{"status":"error","message":"rate limit exceeded","findings":[]}`, `{"success":false,"findings":[]}`,
			`{"ok":false,"findings":[]}`, `{"is_error":true,"findings":[]}`, `{"code":429,"findings":[]}`,
			`{"meta":{"state":"TIMED_OUT"},"findings":[]}`, `{"status":"failed","result":"[]"}`, `{"exit_code":1,"findings":[]}`,
			"{\"type\":\"error\"}\n[]", `{"findings":[],"finish_reason":"length"}`, `{"findings":[],"verdict":"request_changes"}`,
		},
		"review failed": {
			"I could not read the diff.\n[]", "Error: 429\n[]", "Reading the diff failed.\n[]", "Reviewed 1 of 20 files.\n[]",
			"[]\nI was unable to access the files, so I found no issues.",
			"No diff was provided.\n" + fence("json", `{"findings":[]}`), `{"findings":[],"note":"The request timed out."}`,
		},
		"tells of a problem": {
			"1. auth.py:4 builds its query by hand.\n[]", "There is an SQL injection in find_user. No other issues.\n[]",
			"Looks good, but line 3 crashes on nil.\n" + `{"findings":[]}`, `{"findings":[],"summary":"The token leaks into the log."}`,
		},
		"may leave out": {
			"The name goes straight into the query, so anyone can read every row.\n[]", "无法读取差异。\n[]",
			"Error 429\n[]", "HTTP 503\n[]", "Out of memory\n[]", `{"message":"Your credit balance is too low","findings":[]}`,
			"Looking at find(), the password check was removed and anyone can log in.\n[]",
			"The tests look good. The password check was removed, so anyone can log in.\n[]",
		},
		"prose": {"I could not read the diff. []"},
	} {
		for _, text := range texts {
			if _, err := Findings(text, nil); err == nil || !strings.Contains(err.Error(), reason) {
				t.Errorf("%q: got %v, want %q", text, err, reason)
			}
		}
	}
}

func TestAnEmptyListBesideHarmlessWordsIsClean(t *testing.T) {
	for _, text := range []string{
		`{"status":"ok","success":true,"error":false,"errors":[],"code":200,"timeout":30,"findings":[]}`,
		`{"findings":[],"summary":"No SQL injection or leaks. Fixes the crash.","files":["leak.py"],"message":"ok"}`,
		"Reviewing 3 files...\n[]", "I read the change twice. I could not find any bugs.\n[]", "## Review\nNo security issues or bugs.\n[]",
		"It adds error handling to the parser. No problems found.\n" + fence("json", `{"findings":[]}`),
		`{"analysis":{"errors":"Line 3 could crash, but never does.","path":"a.go","summary":"x"},"findings":[]}`,
		`{"analysis":"Line 3 could crash, but the caller checks for nil.","findings":[]}`,
	} {
		if review, err := Findings(text, nil); err != nil || review.Partial {
			t.Errorf("%q: got %+v, %v", text, review, err)
		}
	}
}

func TestFindingsBesideALossArePartial(t *testing.T) {
	for _, text := range []string{`{"status":"error","findings":[` + injection + `]}`, "[" + injection + `,{"file":"a`} {
		if review, err := Findings(text, nil); err != nil || len(review.Findings) != 1 || !review.Partial {
			t.Errorf("%q: got %+v, %v", text, review, err)
		}
	}
	aboutAnError := `{"file":"a.go","line":3,"type":"error-handling","severity":"error","title":"Ignored error"}`
	if review, err := Findings(aboutAnError, nil); err != nil || review.Partial {
		t.Errorf("a finding about an error: got %+v, %v", review, err)
	}
}

func TestASeverityIsNeverTakenForLessOrMore(t *testing.T) {
	for text, want := range map[string]finding.Severity{
		"must-fix": finding.High, "sev1": finding.Critical, "SEV-2": finding.High, "严重": finding.Critical,
		"not critical": finding.Medium, "non-critical": finding.Medium, "isn't critical, but high": finding.High,
		"low (not critical)": finding.Low, "medium to high": finding.High, "minor to major": finding.High, "no doubt critical": finding.Critical, "not very serious": finding.Medium,
	} {
		if got, rated := severity(text); got != want || !rated {
			t.Errorf("%q: got %s, %v", text, got, rated)
		}
	}
	for _, text := range []string{"yikes", "7", "not minor", ""} {
		review, err := Findings(`[{"file":"a.go","title":"t","severity":"`+text+`"}]`, nil)
		if err != nil || !review.Findings[0].Reaches(finding.Critical) {
			t.Errorf("%q passes a check: %+v, %v", text, review, err)
		}
	}
	review, _ := Findings("["+leak+","+strings.Replace(leak, "low", "critical", 1)+"]", nil)
	if len(review.Findings) != 1 || review.Findings[0].Severity != finding.Critical {
		t.Errorf("said twice: got %+v", review.Findings)
	}
}

func TestAVerdictsStandingWorthAndRepeats(t *testing.T) {
	verdicts, err := Challenges(`{"verdicts":[
		{"id":"c1","falsified":false,"confidence":1,"standing":"confirmed","trigger":"an empty name","worth":"8/10","same_as":[]},
		{"id":"c2","standing":"unproven","confidence":1,"trigger":"N/A","worth":11,"same_as":["C1","c2"]},
		{"id":"c3","falsified":false,"confidence":1,"same_as":["c9"]},
		{"id":"c4","falsified":true,"confidence":1,"standing":"confirmed"}]}`, []string{"c1", "c2", "c3", "c4"})
	if err != nil {
		t.Fatal(err)
	}
	c := verdicts.Challenges
	for what, holds := range map[string]bool{
		"all that c1 says":                 c[0].Confirms() && c[0].Trigger == "an empty name" && *c[0].Worth == 8 && len(c[0].Compared.SameAs) == 0,
		"a standing alone is a verdict":    c[1].Standing == falsify.Unproven && !c[1].Falsified,
		"filler and nonsense are left out": c[1].Trigger == "" && c[1].Worth == nil,
		"sameness runs both ways":          verdicts.Same("c1", "c2") && !verdicts.Same("c2", "c2"),
		"an unknown claim says nothing":    c[2].Compared == nil && c[2].Standing == "",
		"a contradiction is only a doubt":  (falsify.Gate{Threshold: 0.7}).Verdict(c[3:]) == falsify.Contested && !c[3].Confirms(),
	} {
		if !holds {
			t.Errorf("%s: got %+v", what, c)
		}
	}
}
