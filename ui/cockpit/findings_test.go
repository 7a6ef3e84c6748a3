package cockpit

import (
	"context"
	"encoding/base64"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/moot/moot/pipeline"
	"github.com/moot/moot/pipeline/diff"
	"github.com/moot/moot/pipeline/falsify"
	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/pipeline/model"
)

func TestDetailShowsEverythingSaid(t *testing.T) {
	u := newScene().open(t, 160, 50)
	u.sees("▸[x] HIGH ●●● upheld", "auth.py:4 security · claude, codex, qwen", `q = "SELECT * FROM users WHERE name='"`,
		"codex stands 0.95", "codex medium SQL injection in find", "high, 3 of 3 agree, upheld")
	u.press("j").sees("qwen doubts 0.60", "The log may drop repeats.")
	u.press("j").sees("claude void", "Does not count")
	u.press("j").sees("claude refutes 0.90", "It starts off: refuted.")
}

func TestOnlyUnprovenFindingsThatAreOffAndMinorAreFolded(t *testing.T) {
	judging := func(name string, findings ...finding.Finding) pipeline.Reviewer {
		return pipeline.NewReviewer(name, model.Func(func(ctx context.Context, request model.Request, progress func(model.Update)) (model.Reply, error) {
			if request.Stage != model.Falsify {
				return says(name, findings...)(ctx, request, progress)
			}
			var verdicts []map[string]any
			for _, claim := range request.Claims {
				verdict := map[string]any{"id": claim.ID, "falsified": false, "confidence": 0.9, "standing": "unproven", "worth": 1}
				if claim.Title == duplicates.Title {
					verdict["standing"], verdict["trigger"], verdict["quote"] = "confirmed", "The first flush fails.", "log.append(event)"
				}
				verdicts = append(verdicts, verdict)
			}
			return reply(verdicts)
		}))
	}
	s := newScene()
	s.Reviewers = []pipeline.Reviewer{judging("a", duplicates, weakHash, untested), judging("b")}
	u := s.open(t, 50, 25)
	u.sees("▸[x] MED ●○ confirmed", "[ ] HIGH ●○ unproven", "1 grave off", "1 unproven and off · U lists them").misses("LOW ●○")
	u.press("enter").sees("Trigger The first flush fails.", "b confirms 0.90").press("esc")
	u.press("U").sees("LOW ●○")
	u.press("G space U").sees("[x] LOW")
	u.press("u g U U").misses("LOW ●○")
	u.taps("U lists them").sees("LOW ●○")
}

func TestOneKeyRestoresARefutedFindingAndUndoTakesItBack(t *testing.T) {
	u := newScene().open(t, 50, 25)
	u.press("G").sees("▸[ ] HIGH ●●○ refuted", "2 of 4 on")
	u.press("space").sees("▸[x] HIGH ●●○ refuted", "3 of 4 on")
	u.press("u").sees("▸[ ] HIGH ●●○ refuted", "Undid switching on")
	u.press("u").sees("nothing to undo")
}

func TestFastKeysActInOrderAndAreOnDiskAtExit(t *testing.T) {
	s := newScene()
	s.store.Runs, s.options.Keys = t.TempDir(), map[string][]string{"toggle": {"w"}, "wrap": {}}
	u := s.open(t, 50, 25)
	u.types("wwwjwuGwq")
	must(t, u.result())

	stored, err := s.store.Open(s.ID)
	must(t, err)
	defer stored.Close()
	u.run = stored
	if u.cluster(injection).Selected || !u.cluster(duplicates).Selected || !u.cluster(weakHash).Selected {
		t.Errorf("decisions on disk: %+v", stored.State().Decisions)
	}
}

func TestEscapeAndAQuickKeyAreTwoKeys(t *testing.T) {
	u := newScene().open(t, 50, 25).press("enter")
	u.program.Send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("j"), Alt: true})
	u.idle().sees("▸[x] MED")
}

func TestPastedTextIsNeverKeys(t *testing.T) {
	u := newScene().open(t, 50, 25)
	u.pastes("N q").sees("Pasted text is ignored", "2 of 4 on")
	u.press("/").pastes("md5").sees("MD5 is insecure", "1/1")
}

func TestAFailedDecisionIsShownAndKeepsTheText(t *testing.T) {
	s := newScene()
	s.store.Runs = t.TempDir()
	u := s.open(t, 80, 24).press("e").types(" here")
	file := filepath.Join(s.store.Runs, s.ID)
	must(t, os.RemoveAll(file))
	u.press("enter").sees("Could not save that", "concatenation here")
	u.press("esc G enter space").sees("Could not save that", "▸[x] HIGH")
}

func TestEditInPlace(t *testing.T) {
	u := newScene().open(t, 50, 25)
	u.press("e").types(" (twice)").press("tab c tab enter").types("Use a parameter.").press("tab enter")
	u.sees("CRIT", "SQL built by concatenation (twice)")
	if c := u.cluster(injection); c.Body != injection.Body+"\nUse a parameter." || c.Suggestion != injection.Suggestion {
		t.Errorf("edited to %+v", c.Finding)
	}
	u.press("e").types("!").press("esc").sees("Keep your changes?").press("G enter").misses("(twice)!")
	u.press("v G enter").sees("▸[x] INFO")
}

func setEditor(t *testing.T, script string) {
	t.Helper()
	if os.PathSeparator != '/' {
		t.Skip("the editor is a shell script")
	}
	t.Setenv("EDITOR", "edit() { "+script+"; }; edit")
}

func TestEditInTheEditorLosesNothingToAMistake(t *testing.T) {
	setEditor(t, `if grep -q grave "$1"; then sed s/grave/low/ "$1" >"$1.new"; mv "$1.new" "$1"
		else printf '\357\273\277Title: Mine\r\nseverity: grave\r\n\r\nMy words.\r\n' >"$1"; fi`)
	u := newScene().open(t, 80, 24)
	u.press("E").sees(`"grave" is not a severity`).press("enter")
	if c := u.cluster(injection); wordsOf(&c) != (journal.Edit{Title: "Mine", Body: "My words.", Severity: finding.Low}) {
		t.Errorf("edited to %+v", wordsOf(&c))
	}
	u.until("the mouse to be captured again", func() bool { return u.app.input.captured })
}

func TestFindingSurvivesTheEditorsFormat(t *testing.T) {
	edit := journal.Edit{Title: "A: b", Body: "Title: not a header\n\n    code", Suggestion: "\tif x {\n\t}", Severity: finding.High}
	if got, err := parseFinding(formatFinding(edit)); err != nil || got != edit {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestDismissalKeepsItsReasonThroughABulkToggle(t *testing.T) {
	u := newScene().open(t, 50, 25)
	u.press("x").types("fixed elsewhere").press("enter").sees("▸[ ] HIGH ●●● dismissed")
	u.press("A").sees("3 of 4 on").press("enter").sees("Dismissed: fixed elsewhere")
	u.press("esc N").sees("0 of 4 on").press("u").sees("3 of 4 on")
}

func TestSplitAndMerge(t *testing.T) {
	u := newScene().open(t, 80, 30)
	u.press("S").settle().sees("of 6 on")
	u.press("m /").types("injection in find").press("enter").settle().sees("of 5 on")
	u.press("G k S").sees("Only one reviewer's words")
}

func TestFilterAndSort(t *testing.T) {
	u := newScene().open(t, 80, 30)
	for term, title := range map[string]string{
		"severity low": untested.Title, "verdict upheld": injection.Title, "lens bugs": duplicates.Title, "file audit": duplicates.Title,
	} {
		u.press("f /").types(term).press("enter").sees(title, "1/1").press("esc").sees("/4")
	}
	u.press("f /").types("reviewer codex").press("enter").sees("filter codex", "/2")
	u.press("N").sees("0 of 4 on").press("/").types("nothing like it").press("enter").sees("None of the 4 findings matches")
	u.press("esc s G enter g").sees("by file", "▸[ ] MED")
}

func TestThresholdMovesVerdictsWithoutACall(t *testing.T) {
	u := newScene().open(t, 50, 25)
	usage := u.state().Usage
	u.press("j --").sees("Threshold 0.60: 2 refuted, 1 contested", "▸[ ] MED ●●○ refuted")
	u.press("t").types("2").press("enter").sees("number from 0 to 1").press("backspace").types("0,95").press("enter")
	if u.cluster(weakHash).Verdict != falsify.Contested || u.state().Usage != usage {
		t.Errorf("verdict %s, usage %v", u.cluster(weakHash).Verdict, u.state().Usage)
	}
}

func TestCursorStaysOnItsFindingAsOthersArrive(t *testing.T) {
	s, release := newScene(), make(chan struct{})
	s.Reviewers[0].Model = stalls(model.Review, release, says("claude", injection, duplicates))
	s.Reviewers[1].Model, s.Reviewers[2].Model = says("codex", untested), says("qwen")
	u := s.watch(t, 80, 24).press("2").await(untested.Title).press("space")
	close(release)
	u.settle().sees("3/3", "▸[x] LOW")
}

func TestAnswerStreamsIn(t *testing.T) {
	s, release := newScene(), make(chan struct{})
	s.Reviewers[1].Model = stalls(model.Ask, release, says("codex", injection), model.Update{Text: "Yes: the hand"})
	u := s.open(t, 50, 25).press("a j enter").types("Can a user reach it?").press("enter")
	u.await("Yes: the hand").sees("> Can a user reach it?")
	close(release)
	u.await("passes it as typed")
}

func (u *user) clipboard() string {
	u.t.Helper()
	codes := u.codes.String()
	encoded, _, _ := strings.Cut(codes[strings.LastIndex(codes, "52;c;")+len("52;c;"):], "\a")
	text, err := base64.StdEncoding.DecodeString(encoded)
	must(u.t, err)
	return string(text)
}

func TestCopyAsAPrompt(t *testing.T) {
	u := newScene().open(t, 80, 24)
	u.press("Y").sees("Sent 2 findings to the terminal's clipboard")
	for _, want := range []string{"## 1. " + injection.Title, "auth.py:4, high", "contested when challenged", "Objection from qwen"} {
		if !strings.Contains(u.clipboard(), want) {
			t.Errorf("no %q in:\n%s", want, u.clipboard())
		}
	}
	if u.press("G y"); !strings.Contains(u.clipboard(), "refuted when challenged") || strings.Contains(u.clipboard(), "SQL") {
		t.Errorf("one finding:\n%s", u.clipboard())
	}
}

func TestOnlyAWholeReviewLooksClean(t *testing.T) {
	clean, broken := says("any"), fails("not logged in", "run `claude` and log in")
	for name, test := range map[string]struct {
		first, second model.Func
		want          []string
	}{
		"clean":      {clean, clean, []string{"✓ No findings from 2 reviewers"}},
		"one failed": {broken, clean, []string{"the review is incomplete", "claude: not logged in; run `claude`"}},
		"all failed": {broken, broken, []string{"nothing was reviewed", "risk ?", "Read by no reviewer ! audit.py"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene()
			s.Reviewers = s.Reviewers[:2]
			s.Reviewers[0].Model, s.Reviewers[1].Model = test.first, test.second
			s.open(t, 80, 24).press("2").sees(test.want...)
		})
	}
}

func TestAFailureStandsAboveTheList(t *testing.T) {
	s := newScene()
	s.Reviewers[1].Model = fails("quota", "")
	s.open(t, 45, 18).sees("! 1 reviewer failed", "✓ ✗ ✓")
}

func TestOverview(t *testing.T) {
	s := newScene()
	s.Settings.Focus, s.Target.Scripted = "the invite flow", true
	s.Change.Files = append(s.Change.Files, diff.File{Path: "poetry.lock", Status: diff.Modified, Skipped: "lock file"})
	s.Earlier = &journal.Earlier{Run: "before", Findings: []journal.EarlierFinding{
		{Finding: finding.Finding{ID: "old", File: "gone.py", Line: 1, Title: "Token logged"}, Standing: journal.Resolved},
	}}
	s.open(t, 100, 60).sees("scripted", "earlier: 1 resolved").press("i").sees("base main · the default branch",
		"high, 3 of 3 agree, upheld", "resolved Token logged", "focus the invite flow", "poetry.lock (lock file)", "scripts, not models")
}

func TestDiffToggleCommentAndMark(t *testing.T) {
	u := newScene().open(t, 120, 30)
	u.press("enter").sees("[3 Diff]").press("space")
	u.press("enter").sees("Challenges").press("esc").sees("[3 Diff]")
	u.press("j c").sees("▌5 + return db.execute(q)").types("Why not an ORM?").press("ctrl+s r").sees("Why not an ORM?", "1/2 reviewed")
	own := u.cluster(finding.Finding{Title: "Why not an ORM?"})
	if u.cluster(injection).Selected || own.Location() != "auth.py:5" || !own.Own() {
		t.Errorf("comment %+v", own.Finding)
	}
	u.press("/").types("no such text").press("enter").sees("No match")
}

func TestEditorOpensAtTheLine(t *testing.T) {
	s, log := newScene(), filepath.Join(t.TempDir(), "log")
	s.Target.Root = t.TempDir()
	must(t, os.WriteFile(filepath.Join(s.Target.Root, "auth.py"), []byte(authSource), 0o600))
	setEditor(t, `echo "$@" >'`+log+`'`)
	u := s.open(t, 120, 30).press("d e")
	if got, _ := os.ReadFile(log); string(got) != "+4 "+filepath.Join(s.Target.Root, "auth.py")+"\n" {
		t.Errorf("the editor got %q", got)
	}
	u.press("2 j o").sees("a read-only copy")
	setEditor(t, "return 3")
	u.press("o").sees("The editor failed")
}

func TestTapsAndWheel(t *testing.T) {
	u := newScene().open(t, 50, 25)
	u.taps("[x] MED").sees("▸[ ] MED").points(tea.MouseButtonWheelDown, "MD5").sees("▸[ ] LOW")
	u.taps("MD5").sees("known collisions").taps("esc back").taps("4  5").sees("[4 Summary]")
	u.taps("? help").sees("Keys").taps("esc close")
	u.press("M").taps("2  3").sees("[4 Summary]")
}

func TestMouseIsReleasedForTyping(t *testing.T) {
	u := newScene().open(t, 50, 25)
	for _, step := range []struct {
		keys     string
		captured bool
	}{{"j", true}, {"/", false}, {"esc", true}, {"e", false}, {"esc M", false}} {
		u.press(step.keys).inspect(func(*app) {
			if u.mouse != step.captured {
				t.Errorf("after %q, captured is %v", step.keys, u.mouse)
			}
		})
	}
}

func TestCtrlCInterruptsAfterTheDecisionsBeforeIt(t *testing.T) {
	u := newScene().open(t, 50, 25).press("space j space ctrl+c")
	if err := u.result(); !errors.Is(err, ErrInterrupted) || len(u.state().Decisions) != 2 {
		t.Errorf("%v, with %d decisions", err, len(u.state().Decisions))
	}
}
