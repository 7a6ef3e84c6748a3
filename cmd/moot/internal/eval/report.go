package eval

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/moot/moot/pipeline/model"
	"github.com/moot/moot/ui/report"
)

// Kind says what a row measures.
type Kind string

// The kinds of row.
const (
	Alone     Kind = "reviewer"  // all that one reviewer found
	Consensus Kind = "consensus" // what starts selected without the gate's evidence
	Gate      Kind = "gate"      // what starts selected with it
)

// Report is the result of a suite.
type Report struct {
	Schema int    `json:"schema"`
	Suite  string `json:"suite"`
	// Planned is the size of the suite. Cases is shorter if the run was stopped.
	Planned          int          `json:"planned"`
	Bugs             int          `json:"bugs"`
	KnownFalseAlarms int          `json:"known_false_alarms"`
	Rows             []Row        `json:"rows"`
	Cases            []CaseResult `json:"cases"`
}

// Row is the total of one reviewer, of consensus or of the gate.
type Row struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name"`
	// Precision and Recall run from 0 to 1, and are nil where nothing was measured. A failed case's bugs are missed.
	Precision   *float64 `json:"precision"`
	Recall      *float64 `json:"recall"`
	Findings    int      `json:"findings"`
	Found       int      `json:"found"`
	FalseAlarms int      `json:"false_alarms"`
	// Answered counts the cases with some review; Failed, those in which a call that the row rests on failed.
	Answered     int         `json:"answered"`
	Failed       int         `json:"failed"`
	FirstFailure string      `json:"first_failure,omitempty"`
	Usage        model.Usage `json:"usage"`
	Seconds      float64     `json:"seconds"`
}

func (r *Report) add(c Case, scored CaseResult) {
	r.Cases = append(r.Cases, scored)
	r.Bugs += len(c.Bugs)
	r.KnownFalseAlarms += len(c.FalseAlarms)
	for _, result := range scored.Results {
		i := slices.IndexFunc(r.Rows, func(row Row) bool { return row.Kind == result.Kind && row.Name == result.Name })
		if i < 0 {
			i, r.Rows = len(r.Rows), append(r.Rows, Row{Kind: result.Kind, Name: result.Name})
		}
		r.Rows[i].add(result, r.Bugs)
	}
}

func (r *Row) add(result Result, bugs int) {
	r.Findings += result.Findings
	r.Found += len(result.Found)
	r.FalseAlarms += len(result.FalseAlarms)
	r.Usage = r.Usage.Plus(result.Usage)
	r.Seconds += result.Seconds
	if result.Failure != "" || !result.Answered {
		r.Failed++
		r.FirstFailure = cmp.Or(r.FirstFailure, result.Failure)
	}
	if result.Answered {
		r.Answered++
	}
	if r.Answered > 0 {
		r.Precision, r.Recall = ratio(r.Found, r.Findings), ratio(r.Found, bugs)
	}
}

func ratio(part, whole int) *float64 {
	if whole == 0 {
		return nil
	}
	return new(float64(part) / float64(whole))
}

// WriteJSON writes the totals, and every row's result on every case.
func (r Report) WriteJSON(w io.Writer) error { return report.WriteJSON(w, r) }

// WriteText writes the totals as a table, and below it the first failure of each row.
func (r Report) WriteText(w io.Writer) error {
	var out strings.Builder
	cases := fmt.Sprint(len(r.Cases))
	if len(r.Cases) < r.Planned {
		cases += fmt.Sprint(" of ", r.Planned)
	}
	fmt.Fprintf(&out, "Suite %s. Cases: %s. Bugs: %d. Known false alarms: %d.\n", report.Plain(r.Suite), cases, r.Bugs, r.KnownFalseAlarms)
	if r.Suite == Builtin {
		out.WriteString("Its changes are model-written and model-labelled.\n")
	}
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\n\tprecision\trecall\tfalse alarms\tfailed\ttokens\ttime")
	var failures []string
	for _, row := range r.Rows {
		fmt.Fprintln(table, strings.Join(r.cells(row), "\t"))
		if row.FirstFailure != "" && !slices.Contains(failures, row.FirstFailure) {
			failures = append(failures, row.FirstFailure)
		}
	}
	if err := table.Flush(); err != nil {
		return err
	}
	r.writeMined(&out)
	if len(failures) > 0 {
		out.WriteString("\nWhat a failed call did not find counts as missed. First failures:\n")
	}
	for _, failure := range failures {
		fmt.Fprintf(&out, "  %s\n", report.Plain(failure))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func (r Report) cells(row Row) []string {
	alarms := "-"
	if row.Answered > 0 {
		alarms = fmt.Sprintf("%d/%d", row.FalseAlarms, r.KnownFalseAlarms)
	}
	tokens := fmt.Sprint(row.Usage.Input + row.Usage.Output)
	if row.Usage.Estimated {
		tokens = "~" + tokens
	}
	return []string{
		report.Plain(row.Name), share(row.Precision, row.Found, row.Findings), share(row.Recall, row.Found, r.Bugs), alarms,
		fmt.Sprintf("%d/%d", row.Failed, len(r.Cases)), tokens, fmt.Sprintf("%.1fs", row.Seconds),
	}
}

func share(ratio *float64, part, whole int) string {
	if ratio == nil {
		return "-"
	}
	return fmt.Sprintf("%.0f%% %d/%d", 100**ratio, part, whole)
}
