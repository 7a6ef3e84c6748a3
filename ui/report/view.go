package report

import (
	"time"

	"github.com/moot/moot/pipeline/diff"
	"github.com/moot/moot/pipeline/falsify"
	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/pipeline/model"
	"github.com/moot/moot/pipeline/summary"
)

// schema is the version of the JSON form. Fields may be added without raising it.
const schema = 1

// View is a run as scripts and agents see it. None of its lists is ever null.
type View struct {
	Schema int    `json:"schema"`
	Run    string `json:"run"`
	// Status is "done", "incomplete", "failed", "running" or "paused". Gaps say why it is not "done".
	Status  string   `json:"status"`
	Gaps    []string `json:"gaps"`
	Settled bool     `json:"settled"`
	// Complete says that every file that should be read was read by somebody, and that nothing is still to come.
	Complete bool `json:"complete"`
	// GraveOff counts the high and critical clusters that are off though the person has not said so.
	GraveOff int `json:"grave_off"`

	Target     string `json:"target"`
	Title      string `json:"title,omitempty"`
	URL        string `json:"url,omitempty"`
	Base       string `json:"base"`
	Head       string `json:"head"`
	BaseRef    string `json:"base_ref,omitempty"`
	BaseReason string `json:"base_reason,omitempty"`
	Scripted   bool   `json:"scripted,omitempty"`

	Started   time.Time   `json:"started"`
	Seconds   float64     `json:"elapsed_s"`
	Usage     model.Usage `json:"usage"`
	Lenses    []string    `json:"lenses"`
	Threshold float64     `json:"threshold"`

	Risk        int              `json:"risk"`
	RiskLevel   string           `json:"risk_level"`
	RiskFactors []RiskFactorView `json:"risk_factors"`

	// Related names the code outside the change that reviewers were shown.
	Related      []string              `json:"related"`
	Files        []FileView            `json:"files"`
	Reviewers    []ReviewerView        `json:"reviewers"`
	Clusters     []ClusterView         `json:"clusters"`
	Earlier      []EarlierView         `json:"earlier"`
	Summary      *SummaryView          `json:"summary,omitempty"`
	Publications []journal.Publication `json:"publications"`
}

// RiskFactorView is one cluster's share of the risk.
type RiskFactorView struct {
	Cluster string `json:"cluster"`
	Title   string `json:"title"`
	Points  int    `json:"points"`
	Why     string `json:"why"`
}

// FileView is a file of the change.
type FileView struct {
	Path     string      `json:"path"`
	OldPath  string      `json:"old_path,omitempty"`
	Status   diff.Status `json:"status"`
	Added    int         `json:"added"`
	Removed  int         `json:"removed"`
	Skipped  string      `json:"skipped,omitempty"`
	Unread   bool        `json:"unread,omitempty"`
	Reviewed bool        `json:"reviewed,omitempty"`
}

// ReviewerView is a member of the panel. Error is the cause of its failure and the remedy, or empty.
type ReviewerView struct {
	Name     string         `json:"name"`
	Provider string         `json:"provider"`
	Model    string         `json:"model,omitempty"`
	Status   journal.Status `json:"status"`
	Error    string         `json:"error"`
	Remedy   string         `json:"remedy,omitempty"`
	Warnings []string       `json:"warnings"`
	Findings int            `json:"findings"`
	// Calls counts those planned, and Reused those answered from the cache.
	Calls   int         `json:"calls"`
	Reused  int         `json:"reused"`
	Seconds float64     `json:"elapsed_s"`
	Usage   model.Usage `json:"usage"`
}

// ClusterView is one problem, with all that was said and decided about it.
type ClusterView struct {
	ID         string           `json:"id"`
	File       string           `json:"file"`
	Line       int              `json:"line"`
	EndLine    int              `json:"end_line,omitempty"`
	Old        bool             `json:"old,omitempty"`
	Place      finding.Place    `json:"place,omitempty"`
	Severity   finding.Severity `json:"severity"`
	Lens       string           `json:"lens,omitempty"`
	Title      string           `json:"title"`
	Body       string           `json:"body"`
	Suggestion string           `json:"suggestion,omitempty"`
	Reviewers  []string         `json:"reviewers"`

	Verdict falsify.Verdict `json:"verdict"`
	// Standing is empty, and Worth null, until a challenger has given one.
	Standing falsify.Standing `json:"standing"`
	Worth    *float64         `json:"worth"`
	Trigger  string           `json:"trigger,omitempty"`
	Selected bool             `json:"selected"`
	// OffBecause says why it started off, whatever the person has decided since.
	OffBecause journal.OffReason `json:"off_because,omitempty"`
	Unrated    bool              `json:"unrated,omitempty"`
	Carried    bool              `json:"carried,omitempty"`
	Checking   bool              `json:"checking,omitempty"`
	Dismissed  bool              `json:"dismissed,omitempty"`
	Reason     string            `json:"reason,omitempty"`
	Edited     bool              `json:"edited,omitempty"`
	Posted     bool              `json:"posted,omitempty"`

	Challenges []falsify.Challenge `json:"challenges"`
	Members    []finding.Finding   `json:"members"`
}

// EarlierView is what became of a finding of the run before.
type EarlierView struct {
	File      string           `json:"file"`
	Line      int              `json:"line"`
	Severity  finding.Severity `json:"severity"`
	Title     string           `json:"title"`
	Standing  journal.Standing `json:"standing"`
	Rationale string           `json:"rationale,omitempty"`
}

// SummaryView is the summary that stands, in Markdown, and what it was made from.
type SummaryView struct {
	Text    string           `json:"text"`
	Mode    summary.Mode     `json:"mode"`
	Vote    summary.Result   `json:"vote,omitzero"`
	Drafts  []summary.Draft  `json:"drafts"`
	Ballots []summary.Ballot `json:"ballots"`
}

// NewView describes a run.
func NewView(state *journal.State) View {
	target := state.Target
	view := View{
		Schema: schema, Run: state.ID, Status: runStatus(state), Gaps: list(gaps(state)), Settled: state.Settled,
		Complete: state.Complete(), GraveOff: state.GraveOff(), Related: list(state.Related()),
		Target: target.Name, Title: target.Title, Base: target.Base, Head: target.Head,
		BaseRef: target.BaseRef, BaseReason: target.BaseReason, Scripted: target.Scripted,
		Started: state.Started, Seconds: seconds(state.Elapsed), Usage: state.Usage,
		Lenses: lensNames(state.Settings.Lenses), Threshold: state.Settings.Gate.Threshold,
		Risk: state.Risk.Score, RiskLevel: state.Risk.Level,
		RiskFactors:  collect(state.Risk.Factors, func(f journal.RiskFactor) RiskFactorView { return RiskFactorView(f) }),
		Files:        collect(state.Files, fileView),
		Reviewers:    collect(state.Reviewers, reviewerView),
		Clusters:     collect(state.Clusters, clusterView),
		Earlier:      collect(earlierFindings(state), earlierView),
		Summary:      summaryView(state.Summary),
		Publications: list(state.Publications),
	}
	if target.Pull != nil {
		view.URL = target.Pull.URL
	}
	return view
}

func fileView(f journal.FileState) FileView {
	return FileView{
		Path: f.Path, OldPath: f.OldPath, Status: f.Status, Added: f.Added, Removed: f.Removed,
		Skipped: f.Skipped, Unread: f.Unread, Reviewed: f.Reviewed,
	}
}

func reviewerView(r journal.ReviewerState) ReviewerView {
	view := ReviewerView{
		Name: r.Name, Provider: r.Provider, Model: r.Model, Status: r.Status, Warnings: list(r.Warnings),
		Findings: r.Findings, Calls: len(r.Calls), Reused: reused(r), Seconds: seconds(r.Elapsed), Usage: r.Usage,
	}
	if r.Failure != nil {
		view.Error, view.Remedy = r.Failure.Error(), r.Failure.Remedy
	}
	return view
}

func clusterView(c journal.Cluster) ClusterView {
	return ClusterView{
		ID: c.ID, File: c.File, Line: c.Line, EndLine: c.EndLine, Old: c.Old, Place: c.Place,
		Severity: c.Severity, Lens: c.Lens, Title: c.Title, Body: c.Body, Suggestion: c.Suggestion,
		Reviewers: list(c.Reviewers), Verdict: c.Verdict, Selected: c.Selected, Checking: c.Checking,
		Standing: c.Standing, Worth: c.Worth, Trigger: c.Trigger, OffBecause: c.OffBecause, Unrated: c.Unrated, Carried: c.Carried,
		Dismissed: c.Dismissed, Reason: c.Reason, Edited: c.Edited, Posted: c.Posted,
		Challenges: list(c.Challenges), Members: list(c.Members),
	}
}

func earlierView(e journal.EarlierFinding) EarlierView {
	return EarlierView{File: e.File, Line: e.Line, Severity: e.Severity, Title: e.Title, Standing: e.Standing, Rationale: e.Rationale}
}

func summaryView(s journal.SummaryState) *SummaryView {
	if s.Text == "" {
		return nil
	}
	view := &SummaryView{Text: s.Text, Mode: s.Choice.Mode, Drafts: list(s.Drafts), Ballots: list(s.Ballots)}
	if s.Choice.Mode == summary.ByVote {
		view.Vote = s.Vote
	}
	return view
}

func seconds(d time.Duration) float64 { return float64(d.Milliseconds()) / 1000 }
