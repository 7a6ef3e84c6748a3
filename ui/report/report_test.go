package report

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/exp/golden"

	"github.com/moot/moot/pipeline/diff"
	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/pipeline/model"
	"github.com/moot/moot/ui/internal/render"
	"github.com/moot/moot/ui/internal/safe"
)

func wantAll(t *testing.T, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}

func TestFormats(t *testing.T) {
	for _, format := range []Format{Text, JSON, Markdown, SARIF} {
		t.Run(string(format), func(t *testing.T) {
			golden.RequireEqual(t, []byte(written(t, format, sampleState(), sampleChange())))
		})
	}
}

func TestParseFormat(t *testing.T) {
	if format, err := ParseFormat(" SARIF"); format != SARIF || err != nil {
		t.Errorf("got %q, %v", format, err)
	}
	if _, err := ParseFormat("xml"); err == nil || !strings.Contains(err.Error(), "use text, json") {
		t.Errorf("got %v", err)
	}
}

func TestListsAreNeverNull(t *testing.T) {
	bare := emptyState()
	bare.Clusters, bare.Summary.Text = []journal.Cluster{{}}, "Text."
	for _, state := range []*journal.State{emptyState(), bare} {
		for _, format := range []Format{JSON, SARIF} {
			if got := written(t, format, state, nil); strings.Contains(strings.ReplaceAll(got, `"worth": null`, ""), "null") {
				t.Errorf("%s:\n%s", format, got)
			}
		}
	}
	var out strings.Builder
	if err := RunsJSON(&out, nil); err != nil || out.String() != "[]\n" {
		t.Errorf("no runs = %q, %v", out.String(), err)
	}
}

func TestFailureNeverLooksClean(t *testing.T) {
	clean := func() *journal.State {
		state := sampleState()
		state.Clusters, state.Risk, state.Reviewers = nil, journal.Risk{Level: "none"}, state.Reviewers[:1]
		return state
	}
	if view := NewView(clean()); view.Status != "done" || len(view.Gaps) > 0 {
		t.Fatalf("a clean review is %q: %q", view.Status, view.Gaps)
	}
	for _, c := range []struct {
		status, want string
		spoil        func(*journal.State)
	}{
		{"failed", "Every reviewer failed", func(s *journal.State) { s.Reviewers, s.Files[0].Unread = sampleState().Reviewers[2:], true }},
		{"incomplete", "qwen failed", func(s *journal.State) { s.Reviewers = sampleState().Reviewers }},
		{"incomplete", "No reviewer read all of 1 file", func(s *journal.State) { s.Files[0].Unread = true }},
		{"incomplete", "ran out of room", func(s *journal.State) { s.Reviewers[0].Calls[0].Outcome.Reply.Truncated = true }},
		{"incomplete", "could not be read", func(s *journal.State) { s.Damaged = []int{7} }},
		{"incomplete", "No challenger answered on 1 finding", func(s *journal.State) { s.Clusters = []journal.Cluster{{Verdict: "unverified"}} }},
		{"paused", "has not finished", func(s *journal.State) { s.Settled, s.Paused = false, true }},
	} {
		state := clean()
		c.spoil(state)
		if got := NewView(state).Status; got != c.status {
			t.Errorf("%s: status %q, want %q", c.want, got, c.status)
		}
		for _, format := range allFormats {
			wantAll(t, written(t, format, state, nil), c.want)
		}
	}
}

const hostile = "\x1b[2J\u009b\u202e\U000e0041 <script>x</script> ![i](http://127.0.0.1/i) [l](javascript:x) @octocat &#27;[8m &#x202e;"

// taint appends hostile text to every plain string that a value reaches.
func taint(value reflect.Value) {
	switch value.Kind() {
	case reflect.String:
		if value.Type() == reflect.TypeFor[string]() && value.CanSet() && !strings.HasSuffix(value.String(), hostile) {
			value.SetString(value.String() + hostile)
		}
	case reflect.Pointer:
		taint(value.Elem())
	case reflect.Struct:
		for _, field := range value.Fields() {
			taint(field)
		}
	case reflect.Slice:
		for _, item := range value.Seq2() {
			taint(item)
		}
	}
}

func hostileRun() (*journal.State, *diff.Change) {
	state, change := sampleState(), sampleChange()
	state.Publications = []journal.Publication{{Step: journal.Refused}}
	taint(reflect.ValueOf(state))
	taint(reflect.ValueOf(change))
	state.Risk.Level = "high"
	return state, change
}

// writers are all that this package can print of a run.
func writers(state *journal.State, change *diff.Change) map[string]func(io.Writer) error {
	all := map[string]func(io.Writer) error{
		"runs":        func(w io.Writer) error { return Runs(w, []*journal.State{state}) },
		"runs json":   func(w io.Writer) error { return RunsJSON(w, []*journal.State{state}) },
		"differences": func(w io.Writer) error { return Differences(w, emptyState(), state) },
		"graph": func(w io.Writer) error {
			return Graph(w, []journal.Reviewer{state.Reviewers[0].Reviewer}, state.Settings)
		},
		"summary": func(w io.Writer) error { return WriteMarkdown(w, state.Summary.Text) },
	}
	for _, format := range allFormats {
		all[string(format)] = func(w io.Writer) error { return Write(w, format, state, change) }
	}
	return all
}

func TestUntrustedTextStaysText(t *testing.T) {
	state, change := hostileRun()
	outputs := map[string]*strings.Builder{"progress": {}}
	NewProgress(outputs["progress"]).Update(state)
	for name, write := range writers(state, change) {
		outputs[name] = &strings.Builder{}
		if err := write(outputs[name]); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
	}
	for name, out := range outputs {
		if got := out.String(); !strings.Contains(got, "octocat") || Plain(got) != got {
			t.Errorf("%s: the text is lost, or a control is left:\n%q", name, got)
		}
	}

	page := written(t, HTML, state, change)
	for _, markup := range []string{"<script", "<img", "<a ", "href="} {
		if strings.Contains(page, markup) {
			t.Errorf("the page has %s", markup)
		}
	}
	var view View
	if err := json.Unmarshal([]byte(written(t, JSON, state, change)), &view); err != nil || view.Title != state.Target.Title {
		t.Errorf("JSON changed the title to %q: %v", view.Title, err)
	}
	var inFence bool
	for line := range strings.Lines(written(t, Markdown, state, change)) {
		inFence = inFence != strings.HasPrefix(line, "```")
		for i, piece := range strings.Split(line, "`") {
			if live := strings.Contains(piece, "@octocat") || strings.Contains(piece, "<script") || strings.Contains(piece, "![i]("); live && i%2 == 0 && !inFence {
				t.Errorf("live Markdown: %s", line)
			}
		}
	}
}

type brokenPipe struct{}

func (brokenPipe) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }

func TestWriteErrorsAreReturned(t *testing.T) {
	for name, write := range writers(sampleState(), sampleChange()) {
		if err := write(brokenPipe{}); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTextFitsAPhone(t *testing.T) {
	var out strings.Builder
	p := &printer{Look: render.Plain(), w: &out, terminal: true, columns: 40, width: 40}
	p.run(sampleState(), sampleChange())
	p.runs([]*journal.State{sampleState()})
	if err := p.flush(); err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(out.String()) {
		if render.Width(line) > 40 {
			t.Errorf("too wide: %q", line)
		}
	}
	wantAll(t, safe.Line(out.String()), "They now last a week.", "20260301-120000-ab12 invites")
}

func TestPage(t *testing.T) {
	page := written(t, HTML, sampleState(), sampleChange())
	_, style, _ := strings.Cut(page, "<style>")
	style, _, _ = strings.Cut(style, "</style>")
	digest := sha256.Sum256([]byte(style))
	hash := strings.ReplaceAll(base64.StdEncoding.EncodeToString(digest[:]), "+", "&#43;")
	wantAll(t, page, "default-src 'none'; style-src 'sha256-"+hash+"'", `<li class="partial"><b>Review</b>`,
		`<span class="syntax-keyword">return</span>`, "<strong>any</strong>", `x="61.11%" width="38.89%"`)
	if strings.Contains(page, " style=") {
		t.Error("the policy would block a style attribute")
	}
}

func TestEachLedgerAddsUpToTheRun(t *testing.T) {
	state := sampleState()
	state.Reviewers[0].Usage.Input += 500 // an attempt that was made again
	want := map[string]float64{
		"claude": 9500, "bugs": 6000, "security": 10000, "(the summary)": 1000, "(attempts made again)": 500,
		"SQL built by concatenation": 11000, "MD5 is insecure": 5000, "codex": 8000,
	}
	for _, l := range ledgers(state) {
		var input, usd float64
		for _, row := range l.Rows {
			if input, usd = input+row.input, usd+row.usd; row.input != want[row.Label] {
				t.Errorf("%s: %s has %v", l.Title, row.Label, row.input)
			}
		}
		if input != 17500 || math.Abs(usd-state.Usage.USD) > 1e-9 {
			t.Errorf("%s adds up to %v tokens and $%v", l.Title, input, usd)
		}
	}
}

func TestTheTimelineLeavesOutAPause(t *testing.T) {
	state := emptyState()
	state.Updated = start.Add(2 * time.Hour)
	state.Reviewers = []journal.ReviewerState{reviewer("claude", call(model.Review, 0, 10, 0), call(model.Falsify, 3600, 3630, 0))}
	got := newTimeline(state)
	if bar := got.Lanes[1].Bars[0]; got.Length != 40*time.Second || bar.X != 25 || bar.Width != 75 {
		t.Errorf("got %+v", got)
	}
}

func TestSARIFPlaces(t *testing.T) {
	for _, c := range []struct {
		finding.Finding
		uri  string
		line int
	}{
		{finding.Finding{File: "a b/é#.go", Line: 3}, "a%20b/%C3%A9%23.go", 3},
		{finding.Finding{File: "c:d.go", Line: 3, Old: true}, "./c:d.go", 0},
		{finding.Finding{File: "//host/x", Line: 3, Place: finding.Missing}, "host/x", 0},
	} {
		got := result(journal.Cluster{Finding: c.Finding}).Locations[0].Physical
		if got.Artifact.URI != c.uri || got.Region.StartLine != c.line {
			t.Errorf("%s: got %+v", c.File, got)
		}
	}
}
