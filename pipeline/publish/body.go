package publish

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/pipeline/model"
)

// maxFileList is the room in a body for the names of unread files, and again for those of skipped ones.
const maxFileList = 12000

// writeBody writes the review's own text, with the findings that are not inline comments.
func (b *builder) writeBody(summary string, findings []journal.Cluster) {
	opening := paragraphs("## moot review", b.riskText(), b.tally(), b.gaps())
	room := b.room(maxText - markerRoom)
	render := func(count, limit int) string {
		blocks := []string{opening, within(limit, summary, Defuse)}
		if len(findings) > 0 {
			blocks = append(blocks, "### Findings without an inline comment")
		}
		for _, cluster := range findings[:count] {
			blocks = append(blocks, b.findingText(cluster, nil, limit))
		}
		if left := len(findings) - count; left > 0 {
			blocks = append(blocks, fmt.Sprintf("_There was no room for %s._", plural(left, "more finding")))
		}
		return paragraphs(blocks...)
	}
	count := len(findings)
	if length(render(count, minShare)) > room {
		count = max(sort.Search(count+1, func(n int) bool { return length(render(n, minShare)) > room })-1, 0)
		b.warnf("The body has no room for %s. Publish again afterwards to post the rest.", plural(len(findings)-count, "finding"))
	}
	var shortened bool
	if b.payload.Body, shortened = fit(room, func(limit int) string { return render(count, limit) }); shortened {
		b.warnf("The body is shortened to fit GitHub's limit of %d characters.", maxText)
	}
	for _, cluster := range findings[:count] {
		b.include(cluster)
	}
}

func (b *builder) riskText() string {
	switch risk := b.state.Risk; {
	case b.state.Settings.NoReview:
		return ""
	case risk.Level == "unknown" && risk.Score > 0:
		return fmt.Sprintf("**Risk: unknown, and at least %d/100.** This review is incomplete.", risk.Score)
	case risk.Level == "unknown" && b.state.Answered() > 0:
		return "**Risk: unknown.** This review is incomplete."
	case risk.Level == "unknown":
		return "**Risk: unknown.** No reviewer has read this change."
	default:
		return fmt.Sprintf("**Risk: %d/100 (%s).**", risk.Score, risk.Level)
	}
}

// tally says who reviewed, and how many findings the review holds.
func (b *builder) tally() string {
	state := b.state
	if state.Settings.NoReview || b.nothingToTell() {
		return ""
	}
	var sentences, done []string
	for _, reviewer := range state.Reviewers {
		if reviewer.Status == journal.Done || reviewer.Status == journal.Partial {
			done = append(done, reviewer.Name)
		}
	}
	if len(done) > 0 {
		sentences = append(sentences, "Reviewed by "+names(done)+".")
	}
	if state.Target.Scripted {
		sentences = append(sentences, "These reviewers are scripts for a demonstration, not models.")
	}
	if state.Earlier != nil && len(state.Earlier.Seen) > 0 {
		sentences = append(sentences, "Only what changed since the last review was read again.")
	}
	if state.Parts.Comments {
		sentences = append(sentences, b.findingCount())
	}
	if grave := state.GraveOff(); grave > 0 && state.Rules.JudgesFindings() {
		sentences = append(sentences, "Left out as refuted or unsupported: "+plural(grave, "high or critical finding")+".")
	}
	return strings.Join(sentences, " ")
}

func (b *builder) nothingToTell() bool {
	state := b.state
	return state.Risk.Level == "unknown" && (!state.Rules.JudgesFindings() || state.Answered()+len(state.Clusters) == 0)
}

func (b *builder) findingCount() string {
	selected := b.state.Selected()
	if len(b.state.Clusters) == 0 && b.state.Risk.Level == "unknown" {
		return "Nothing was found in the part that was read."
	}
	if len(b.state.Clusters) == 0 {
		return "No findings."
	}
	if len(selected) == 0 {
		return "No findings were kept."
	}
	var counts []string
	for _, severity := range finding.Severities() {
		others := func(c journal.Cluster) bool { return c.Severity != severity }
		if n := len(slices.DeleteFunc(slices.Clone(selected), others)); n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, severity))
		}
	}
	text := plural(len(selected), "finding")
	if len(counts) > 0 {
		text += ": " + strings.Join(counts, ", ")
	}
	repeats := slices.DeleteFunc(slices.Clone(b.payload.Omitted), func(o Omission) bool { return o.Cluster == "" })
	if len(repeats) > 0 {
		return fmt.Sprintf("%s (%d posted earlier and not repeated).", text, len(repeats))
	}
	return text + "."
}

// gaps lists what the review did not cover, so that a failure never reads as a clean review.
func (b *builder) gaps() string {
	var items, unread, skipped []string
	for _, reviewer := range b.state.Reviewers {
		if gap := b.reviewerGap(reviewer); gap != "" {
			items = append(items, "> - "+names([]string{reviewer.Name})+" "+gap)
		}
	}
	for _, file := range b.state.Files {
		switch {
		case file.Skipped != "":
			skipped = append(skipped, CodeSpan(file.Path)+" ("+DefuseLine(file.Skipped)+")")
		case file.Unread:
			unread = append(unread, CodeSpan(file.Path))
		}
	}
	if len(unread) > 0 {
		items = append(items, "> - Not read: "+b.fileList(unread))
	}
	if len(skipped) > 0 {
		items = append(items, "> - Skipped: "+b.fileList(skipped))
	}
	if len(items) == 0 {
		return ""
	}
	return "> **Not covered**\n>\n" + strings.Join(items, "\n")
}

func (b *builder) reviewerGap(reviewer journal.ReviewerState) string {
	var gap string
	switch reviewer.Status {
	case journal.Failed:
		gap = "failed"
	case journal.Partial:
		gap = "finished only a part of its work"
	case journal.Cancelled:
		gap = "was cancelled"
	case journal.Queued, journal.Running:
		gap = "had not finished"
	default:
		if !slices.ContainsFunc(reviewer.Calls, cutOff) {
			return ""
		}
		gap = "was cut off, and may have found more"
	}
	// A cause can quote a reviewer's output, with paths and account names that do not belong on a pull request.
	if reviewer.Failure != nil && b.pull == nil {
		gap += ": " + DefuseLine(clip(reviewer.Failure.Cause, maxTitle))
	}
	return gap
}

func cutOff(call journal.CallState) bool {
	return call.Stage == model.Review && call.Outcome.Reply.Truncated
}

func (b *builder) fileList(files []string) string {
	room := b.room(maxFileList)
	for i, file := range files {
		if room -= length(file) + len(", "); room < 0 {
			b.warnf("The body names only %d of %d files that were not reviewed.", i, len(files))
			return strings.Join(append(files[:i:i], fmt.Sprintf("and %d more", len(files)-i)), ", ")
		}
	}
	return strings.Join(files, ", ")
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
