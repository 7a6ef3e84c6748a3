package pipeline_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/moot/moot/pipeline"
	"github.com/moot/moot/pipeline/falsify"
	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/pipeline/model"
)

// wrongly is so like injection that words join the two, and so full that it would speak for them.
const wrongly = `{"file":"auth.py","line":4,"severity":"critical","title":"SQL query in find_user is never run","quote":"query = \"SELECT",
	"body":"The name is concatenated into the SQL query, but find_user never sends that query to the database, which is wrong."}`

const (
	confirms = `"falsified":false,"confidence":0.9,"standing":"confirmed","trigger":"a name with a quote","quote":"return db.execute(query).fetchone()","worth":9`
	refutes  = `"falsified":true,"confidence":0.9,"standing":"refuted","quote":"return db.execute(query).fetchone()"`
)

func unproven(worth int) string {
	return fmt.Sprintf(`"falsified":false,"confidence":0.5,"standing":"unproven","worth":%d`, worth)
}

// judges answers on each claim with the members for a word of its title. In them, <word> is that claim's ID.
func judges(a *actor, byWord map[string]string) *actor {
	return a.direct(model.Falsify, func(_ context.Context, request model.Request, _ func(model.Update)) (model.Reply, error) {
		var verdicts, ids []string
		for _, claim := range request.Claims {
			for word, members := range byWord {
				if strings.Contains(claim.Title, word) {
					verdicts, ids = append(verdicts, fmt.Sprintf(`{"id":%q,%s}`, claim.ID, members)), append(ids, "<"+word+">", claim.ID)
				}
			}
		}
		return model.Reply{Text: strings.NewReplacer(ids...).Replace(list(verdicts...))}, nil
	})
}

func standings(state *journal.State) string {
	var lines []string
	for _, c := range state.Clusters {
		box := map[bool]string{true: "[x]", false: "[ ]"}[c.Selected]
		lines = append(lines, fmt.Sprintf("%s %s %s %s", box, c.Severity, strings.Join(c.Reviewers, "+"), c.Label()))
	}
	return strings.Join(lines, "; ")
}

func TestTheGateJudgesEachFinding(t *testing.T) {
	elsewhere := strings.Replace(injection, "auth.py", "made/up.py", 1)
	for _, test := range []struct {
		name    string
		reviews []string
		answers map[string]string
		want    string
	}{
		{"without a challenge, words join a false remark to the bug", []string{injection, wrongly}, nil, "[x] critical a+b unverified"},
		{"a refuted finding leaves its cluster", []string{injection, wrongly}, map[string]string{"injection": confirms, "never": refutes},
			"[x] high a confirmed; [ ] critical b refuted"},
		{"an empty same_as splits", []string{injection, wrongly}, map[string]string{"injection": confirms + `,"same_as":[]`, "never": unproven(5)},
			"[x] high a confirmed; [x] critical b unproven"},
		{"no same_as leaves it to the words", []string{injection, wrongly}, map[string]string{"injection": confirms, "never": unproven(5)},
			"[x] critical a+b confirmed"},
		{"same_as on one side joins", []string{injection, weakHash},
			map[string]string{"injection": confirms + `,"same_as":[]`, "MD5": unproven(5) + `,"same_as":["<injection>"]`}, "[x] high a+b confirmed"},
		{"lone, unproven and of little worth starts off", []string{injection, weakHash}, map[string]string{"injection": unproven(7), "MD5": unproven(3)},
			"[x] high a unproven; [ ] medium b unproven"},
		{"agreed on, it stays on", []string{weakHash, weakHash}, map[string]string{"MD5": unproven(1)}, "[x] medium a+b unproven"},
		{"without a standing, an answer upholds", []string{weakHash, ""}, map[string]string{"MD5": `"falsified":false,"confidence":1,"worth":0`},
			"[x] medium a upheld"},
		{"a confirmation needs code that is there", []string{injection, ""},
			map[string]string{"injection": strings.Replace(confirms, "db.execute", "db.run_raw", 1)}, "[x] high a unproven"},
		{"a confirmation needs a trigger", []string{injection, ""},
			map[string]string{"injection": strings.Replace(confirms, "a name with a quote", "", 1)}, "[x] high a unproven"},
		{"a wrong folder is no missing file", []string{strings.Replace(injection, "auth.py", "repo/auth.py", 1), ""}, map[string]string{"injection": confirms},
			"[x] high a confirmed"},
		{"a file that does not exist starts off", []string{elsewhere, elsewhere}, map[string]string{"injection": unproven(9)}, "[ ] high a+b unproven"},
	} {
		t.Run(test.name, func(t *testing.T) {
			a, b := judges(&actor{name: "a", review: list(test.reviews[0])}, test.answers), judges(&actor{name: "b", review: list(test.reviews[1])}, test.answers)
			store := diskStore(t)
			state := settled(t, start(t, store, specFor(a, b)))
			want(t, "clusters", standings(state), test.want)
			want(t, "grave and off", state.GraveOff(), strings.Count(test.want, "[ ] high")+strings.Count(test.want, "[ ] critical"))
			if test.answers != nil {
				want(t, "challenge calls", a.calls(model.Falsify), 1)
				want(t, "from the cache", standings(settled(t, start(t, store, specFor(a, b)))), test.want)
				want(t, "challenge calls after that", a.calls(model.Falsify), 1)
			}
		})
	}
}

func TestTheVerySameFindingIsOneClaim(t *testing.T) {
	a := &actor{name: "a", review: list(injection, injectionTold)}
	_, err := pipeline.Review(t.Context(), specFor(a, &actor{name: "b", review: list(injection)}))
	must(t, err)
	want(t, "claims", len(a.requests(model.Falsify)[0].Claims), 2)
}

func TestMostChallengersDecideWhatIsTheSame(t *testing.T) {
	apart := map[string]string{"injection": confirms + `,"same_as":[]`, "Unescaped": confirms + `,"same_as":[]`}
	same := map[string]string{"injection": confirms + `,"same_as":[]`, "Unescaped": confirms + `,"same_as":["<injection>"]`}
	for clusters, third := range map[int]map[string]string{1: same, 2: apart} {
		state, err := pipeline.Review(t.Context(), specFor(judges(&actor{name: "a", review: list(injection)}, apart),
			judges(&actor{name: "b", review: list(injectionTold)}, same), judges(&actor{name: "c", review: "[]"}, third)))
		must(t, err)
		want(t, "clusters", len(state.Clusters), clusters)
	}
}

func TestThePersonOverrulesTheGatesClusters(t *testing.T) {
	answers := map[string]string{"injection": confirms + `,"same_as":[]`, "never": refutes}
	run := start(t, pipeline.Store{}, specFor(judges(&actor{name: "a", review: list(injection)}, answers), judges(&actor{name: "b", review: list(wrongly)}, answers)))
	state := settled(t, run)
	must(t, run.Decide(journal.Decision{Findings: []string{state.Clusters[1].ID, state.Clusters[0].ID}, Merge: true}))
	merged := run.State()
	want(t, "a refuted member neither speaks, votes nor rates", standings(merged), "[x] high a confirmed")
	want(t, "members", len(merged.Clusters[0].Members), 2)
	want(t, "trigger", merged.Clusters[0].Trigger, "a name with a quote")
}

func TestDismissingAFalseRemarkDoesNotDismissTheBugBehindIt(t *testing.T) {
	a := (&actor{name: "a", review: list(injection)}).direct(model.Falsify, fails("quota"))
	run := start(t, pipeline.Store{}, specFor(a, (&actor{name: "b", review: list(wrongly)}).direct(model.Falsify, fails("quota"))))
	must(t, run.Decide(journal.Decision{Findings: []string{titled(t, settled(t, run), "never run").ID}, Dismiss: &journal.Dismissal{}}))
	judges(a, map[string]string{"injection": confirms, "never": refutes})
	must(t, run.Retry("a"))
	want(t, "clusters", standings(settled(t, run)), "[x] high a confirmed; [ ] critical b refuted")
}

func TestWorthOrdersFindingsOfOneSeverity(t *testing.T) {
	high := strings.Replace(weakHash, "medium", "high", 1)
	for first, answers := range map[string]map[string]string{
		"MD5": {"injection": unproven(4), "MD5": unproven(8)}, "injection": {"injection": unproven(8), "MD5": unproven(4)},
	} {
		state, err := pipeline.Review(t.Context(), specFor(judges(&actor{name: "a", review: list(injection, high)}, answers)))
		must(t, err)
		want(t, "first", state.Clusters[0].ID, titled(t, state, first).ID)
		want(t, "standing", state.Clusters[0].Standing, falsify.Unproven)
	}
}

func TestAnOlderPromptGetsItsOwnSchema(t *testing.T) {
	a := &actor{name: "a", review: list(injection)}
	spec := specFor(a)
	spec.Settings.Prompts = map[model.Stage]string{model.Falsify: `Refute each claim, with "falsified" and "confidence".`}
	_, err := pipeline.Review(t.Context(), spec)
	must(t, err)
	schema := a.requests(model.Falsify)[0].Schema
	want(t, "valid", json.Valid(schema), true)
	want(t, "asks for a standing", strings.Contains(string(schema), "standing"), false)
}

func TestARemarkUnderAnotherLensDoesNotHideTheBug(t *testing.T) {
	bug := strings.Replace(injection, `"line"`, `"lens":"security","line"`, 1)
	remark := strings.NewReplacer("security", "tests", "SQL injection in", "No test for SQL injection in").Replace(bug)
	spec := specFor(&actor{name: "a", review: list(bug, remark)})
	spec.Settings.NoFalsify = true
	state, err := pipeline.Review(t.Context(), spec)
	must(t, err)
	want(t, "clusters", len(state.Clusters), 2)
}
