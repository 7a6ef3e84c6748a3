package eval

import (
	"reflect"
	"slices"
	"testing"

	"github.com/moot/moot/pipeline/finding"
)

func at(line int, title string) finding.Finding {
	return finding.Finding{File: "a.go", Line: line, Title: title}
}

func labelAt(line int, title string, keywords ...string) Label {
	return Label{File: "a.go", Line: line, Title: title, Keywords: keywords}
}

func TestMatches(t *testing.T) {
	label := Label{File: "a.go", Line: 10, EndLine: 12, Keywords: []string{"Leak", "not closed"}}
	for name, test := range map[string]struct {
		finding finding.Finding
		want    bool
	}{
		"on the line, in another case": {at(10, "It LEAKS"), true},
		"three lines before":           {at(7, "leak"), true},
		"four lines before":            {at(6, "leak"), false},
		"three lines after the end":    {at(15, "leak"), true},
		"four lines after the end":     {at(16, "leak"), false},
		"a range that reaches it":      {finding.Finding{File: "a.go", Line: 1, EndLine: 7, Title: "leak"}, true},
		"a keyword in the body":        {finding.Finding{File: "a.go", Line: 10, Body: "It is not closed."}, true},
		"a keyword only in the quote":  {finding.Finding{File: "a.go", Line: 10, Quote: "leak()"}, false},
		"a phrase over title and body": {finding.Finding{File: "a.go", Line: 10, Title: "not", Body: "closed"}, false},
		"another complaint":            {at(10, "Poor name"), false},
		"another file":                 {finding.Finding{File: "b.go", Line: 10, Title: "leak"}, false},
	} {
		if got := label.matches(test.finding); got != test.want {
			t.Errorf("%s: matches = %v", name, got)
		}
	}
	if labelAt(1, "", "leak").matches(at(0, "leak")) {
		t.Error("a finding with no line matches a label on line 1")
	}
}

func TestMark(t *testing.T) {
	c := Case{
		Bugs:        []Label{labelAt(10, "leak", "leak"), labelAt(11, "race", "race")},
		FalseAlarms: []Label{labelAt(12, "nil", "nil")},
	}
	none := []string{}
	for name, test := range map[string]struct {
		findings []finding.Finding
		want     Marks
	}{
		"nothing": {nil, Marks{0, none, []string{"leak", "race"}, none, none, nil}},
		"one of each": {
			[]finding.Finding{at(10, "leak"), at(12, "nil map"), at(30, "typo")},
			Marks{3, []string{"leak"}, []string{"race"}, []string{"nil"}, []string{"a.go:30 typo"}, nil},
		},
		"a bug counts once": {
			[]finding.Finding{at(10, "leak"), at(11, "leak again")},
			Marks{2, []string{"leak"}, []string{"race"}, none, []string{"a.go:11 leak again"}, nil},
		},
		"a false alarm counts once": {
			[]finding.Finding{at(12, "nil"), at(13, "nil again")},
			Marks{2, none, []string{"leak", "race"}, []string{"nil"}, []string{"a.go:13 nil again"}, nil},
		},
		"a finding earns one bug": {
			[]finding.Finding{at(10, "leak and race")},
			Marks{1, []string{"leak"}, []string{"race"}, none, none, nil},
		},
		"a bug again is no false alarm": {
			[]finding.Finding{at(10, "leak"), at(11, "leak if nil")},
			Marks{2, []string{"leak"}, []string{"race"}, none, []string{"a.go:11 leak if nil"}, nil},
		},
	} {
		got := c.mark(test.findings)
		if len(got.Said) != len(test.findings) {
			t.Errorf("%s: the findings in full are %+v", name, got.Said)
		}
		if got.Said = nil; !reflect.DeepEqual(got, test.want) {
			t.Errorf("%s:\ngot  %+v\nwant %+v", name, got, test.want)
		}
	}
}

func TestMarkFindsTheMostBugsInEitherOrder(t *testing.T) {
	c := Case{Bugs: []Label{labelAt(10, "leak", "leak"), labelAt(11, "race", "race")}}
	findings := []finding.Finding{at(10, "leak and race"), at(10, "leak")}
	for range 2 {
		if got := c.mark(findings); len(got.Found) != 2 || len(got.Other) != 0 {
			t.Errorf("%q first: %+v", findings[0].Title, got)
		}
		slices.Reverse(findings)
	}
}
