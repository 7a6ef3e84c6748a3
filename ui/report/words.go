package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/moot/moot/pipeline/diff"
	"github.com/moot/moot/pipeline/falsify"
	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/pipeline/model"
	"github.com/moot/moot/ui/internal/render"
)

// This file holds what every format says in the same words. Its results are as untrusted as the state.

// The statuses of a run.
const (
	complete   = "done"
	incomplete = "incomplete"
	failed     = "failed"
	running    = "running"
	paused     = "paused"
)

func runStatus(state *journal.State) string {
	switch {
	case state.Paused:
		return paused
	case !state.Settled:
		return running
	case state.AllFailed():
		return failed
	case len(gaps(state)) > 0:
		return incomplete
	default:
		return complete
	}
}

// gaps lists, in sentences, each reason why a finding may be missing or unchecked.
func gaps(state *journal.State) []string {
	var found []string
	switch {
	case state.AllFailed():
		found = append(found, "Every reviewer failed: nothing was reviewed.")
	case !state.Settled:
		found = append(found, fmt.Sprintf("The review has not finished: `moot resume %s` carries on.", state.ID))
	}
	for _, reviewer := range state.Reviewers {
		what := map[journal.Status]string{
			journal.Failed: "failed", journal.Cancelled: "was cancelled", journal.Partial: "read only part of the change",
		}[reviewer.Status]
		if what != "" && !state.AllFailed() {
			found = append(found, reviewer.Name+" "+what+".")
		}
		if slices.ContainsFunc(reviewer.Calls, func(c journal.CallState) bool { return c.Stage == model.Review && c.Outcome.Reply.Truncated }) {
			found = append(found, reviewer.Name+" ran out of room before it finished.")
		}
	}
	tooLarge := count(state.Unread(), func(f journal.FileState) bool { return f.Skipped != "" })
	if unread := len(state.Unread()) - tooLarge; unread > 0 {
		found = append(found, "No reviewer read all of "+render.Count(unread, "file")+".")
	}
	if tooLarge > 0 {
		found = append(found, "Too large to read: "+render.Count(tooLarge, "file")+". List what needs no review under `ignore`.")
	}
	unchecked := count(state.Clusters, func(c journal.Cluster) bool { return c.Verdict == falsify.Unverified && !c.Own() })
	if unchecked > 0 && state.Settled && !state.Settings.NoFalsify {
		found = append(found, "No challenger answered on "+render.Count(unchecked, "finding")+".")
	}
	if len(state.Damaged) > 0 {
		found = append(found, render.Count(len(state.Damaged), "line")+" of the run's journal could not be read.")
	}
	return found
}

// tally says how many findings there are, or why there are none.
func tally(state *journal.State) string {
	switch {
	case len(state.Clusters) > 0:
		return joinSome(", ", render.Count(len(state.Clusters), "finding"), fmt.Sprint(len(state.Selected()), " selected"), render.GraveOff(state))
	case state.Settings.NoReview:
		return "Only a summary was asked for"
	case state.AllFailed():
		return "No review"
	case !state.Settled:
		return "No findings so far"
	case len(gaps(state)) > 0:
		return "No findings, but the review is incomplete"
	case !slices.ContainsFunc(state.Files, func(f journal.FileState) bool { return f.Skipped == "" }):
		return "Nothing was reviewed: every file is skipped"
	default:
		return "No findings"
	}
}

const scriptedNotice = "The reviewers are scripted: no model was asked."

// baseWords says what the change was compared with, and why.
func baseWords(target journal.Target) string {
	text := target.BaseRef
	if commit := short(target.Base); commit != "" && !strings.HasPrefix(text, commit) {
		text = joinSome(" at ", text, commit)
	}
	if text != "" && target.BaseReason != "" {
		text += " (" + target.BaseReason + ")"
	}
	return text
}

func short(commit string) string { return commit[:min(len(commit), 7)] }

func sizeWords(state *journal.State) string {
	var added, removed int
	for _, file := range state.Files {
		added, removed = added+file.Added, removed+file.Removed
	}
	return fmt.Sprintf("%s, +%d -%d", render.Count(len(state.Files), "file"), added, removed)
}

func lensNames(lenses []finding.Lens) []string {
	return collect(lenses, func(lens finding.Lens) string { return lens.Name })
}

func gateWords(settings journal.Settings) string {
	switch {
	case settings.NoFalsify:
		return "off: " + render.WhyNoGate(settings)
	case settings.Gate.Majority:
		return fmt.Sprintf("most challengers refute, at confidence %g", settings.Gate.Threshold)
	default:
		return fmt.Sprintf("one challenger refutes, at confidence %g", settings.Gate.Threshold)
	}
}

// alsoSent sums up what the reviewers were shown of the repository beside the change.
func alsoSent(state *journal.State) string {
	var parts []string
	if n := len(state.Settings.Commits); n > 0 {
		parts = append(parts, render.Count(n, "commit message"))
	}
	if n := len(state.Related()); n > 0 {
		parts = append(parts, render.Count(n, "piece")+" of related code")
	}
	if len(parts) == 0 {
		return ""
	}
	return "sent " + strings.Join(parts, " and ") + "; `moot inspect --prompts` shows all"
}

// fact is a labelled line of a report's head.
type fact struct{ Label, Value string }

func facts(state *journal.State) []fact {
	all := []fact{{"Base", baseWords(state.Target)}, {"Change", sizeWords(state)}}
	if !state.Settings.NoReview {
		all = append(all,
			fact{"Also", alsoSent(state)},
			fact{"Lenses", strings.Join(lensNames(state.Settings.Lenses), ", ")},
			fact{"Focus", state.Settings.Focus},
			fact{"Gate", gateWords(state.Settings)})
	}
	for _, publication := range state.Publications {
		all = append(all, fact{"Publish", joinSome(": ", string(publication.Step), publication.Where, publication.Reason)})
	}
	all = append(all, fact{"Run", state.ID})
	return slices.DeleteFunc(all, func(f fact) bool { return f.Value == "" })
}

// work says what a reviewer found, and at what cost.
func work(state *journal.State, reviewer journal.ReviewerState) []string {
	var parts []string
	reviews := reviewer.Plays(model.Review) && !state.Settings.NoReview
	if reviewer.Findings > 0 || reviews && reviewer.Status == journal.Done {
		parts = append(parts, render.Count(reviewer.Findings, "finding"))
	}
	parts = append(parts, render.Duration(reviewer.Elapsed))
	if reviewer.Usage.Tokens() > 0 {
		parts = append(parts, render.Usage(reviewer.Usage))
	}
	if n := reused(reviewer); n > 0 {
		parts = append(parts, render.Count(n, "answer")+" from the cache")
	}
	return parts
}

func reused(reviewer journal.ReviewerState) int {
	return count(reviewer.Calls, func(c journal.CallState) bool { return c.Outcome.Reused })
}

// agreement says who reported a cluster, as "2 of 3: claude, codex".
func agreement(state *journal.State, cluster journal.Cluster) string {
	if cluster.Own() {
		return "your own comment"
	}
	agree := len(cluster.Reviewers)
	return fmt.Sprintf("%d of %d: %s", agree, max(agree, state.Panel()), strings.Join(cluster.Reviewers, ", "))
}

// remarks are what else a reader should know about a cluster.
func remarks(cluster journal.Cluster) []string {
	var found []string
	add := func(holds bool, remark string) {
		if holds {
			found = append(found, remark)
		}
	}
	add(!cluster.Selected && !cluster.Dismissed, joinSome(": ", "switched off", whyOff(cluster)))
	add(cluster.Carried, "from the earlier run")
	add(cluster.Unrated, "severity unknown")
	add(cluster.Dismissed, joinSome(": ", "dismissed", cluster.Reason))
	add(cluster.Checking, "still being challenged")
	add(cluster.Place == finding.Missing, "no such place")
	add(cluster.Place == finding.Outside, "outside the change")
	add(cluster.Old, "in removed code")
	add(cluster.ClaimedLine > 0, fmt.Sprintf("moved from line %d to the quoted code", cluster.ClaimedLine))
	add(cluster.Edited, "edited")
	add(cluster.Posted, "posted")
	return found
}

// whyOff is empty where the person decided, or the verdict or the place says it all.
func whyOff(cluster journal.Cluster) string {
	if cluster.Decided || cluster.OffBecause == journal.OffRefuted || cluster.OffBecause == journal.OffNoSuchFile {
		return ""
	}
	return string(cluster.OffBecause)
}

// stance is a challenger's answer in a word and a number, as "stands 0.95".
func stance(challenge falsify.Challenge) string {
	word := cmp.Or(string(challenge.Standing), "stands")
	if challenge.Falsified {
		word = "falsified"
	}
	text := fmt.Sprintf("%s %.2f", word, challenge.Confidence)
	if challenge.Worth != nil {
		text += fmt.Sprintf(", worth %g", *challenge.Worth)
	}
	if challenge.Unconfirmed != "" {
		text += " (not confirmed: " + challenge.Unconfirmed + ")"
	}
	if challenge.Void != "" {
		text += " (not counted: " + challenge.Void + ")"
	}
	return text
}

// omission says why nobody read a file. It is empty for one that was read.
func omission(file journal.FileState) string {
	switch {
	case file.Skipped != "":
		return "skipped: " + file.Skipped
	case file.Unread:
		return "not read"
	default:
		return ""
	}
}

func omitted(state *journal.State) []journal.FileState {
	return slices.DeleteFunc(slices.Clone(state.Files), func(f journal.FileState) bool { return omission(f) == "" })
}

func earlierFindings(state *journal.State) []journal.EarlierFinding {
	if state.Earlier == nil {
		return nil
	}
	return state.Earlier.Findings
}

// excerpt returns the code that a finding points at, or its start if it is long.
func excerpt(change *diff.Change, f finding.Finding) []diff.Line {
	const margin, longest = 1, 12
	if change == nil || change.File(f.File) == nil || f.Line <= 0 || f.Place == finding.Missing {
		return nil
	}
	lines := change.File(f.File).Excerpt(f.Span(), margin)
	return lines[:min(len(lines), longest)]
}

func location(f finding.Finding) string { return cmp.Or(f.Location(), "the whole change") }
