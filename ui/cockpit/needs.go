package cockpit

import (
	"runtime"

	"github.com/moot/moot/pipeline/journal"
)

// Each need returns why an action cannot be done now, or "".

func unless(possible bool, reason string) string {
	if possible {
		return ""
	}
	return reason
}

func needDecision(a *app) string {
	return unless(len(a.state.Decisions) > 0, "There is nothing to undo.")
}

func needAgain(a *app) string {
	if a.publish.sending {
		return "The review is being sent."
	}
	return unless(a.review.Again != nil, "This target has no newer revision.")
}

func needJobControl(*app) string { return unless(runtime.GOOS != "windows", "Windows cannot suspend.") }

func needCallView(a *app) string {
	return unless(a.reviewers.view != readableView, "Show the raw reply or the prompt first.")
}

func needBusyReviewer(a *app) string {
	reviewer := a.reviewers.current()
	busy := reviewer.Status == journal.Running || reviewer.Status == journal.Queued
	return unless(!a.state.Settled && (busy || reviewer.Available()), "This reviewer has nothing left to do.")
}

func needFailedCall(a *app) string {
	return unless(a.reviewers.current().Retriable(), "Nothing of this reviewer's failed.")
}

func needFinding(a *app) string { return unless(a.subject() != nil, "The cursor is not on a finding.") }

func needSelected(a *app) string {
	return unless(a.findings.counts.on > 0, "No finding is switched on.")
}

func needMergeable(a *app) string {
	if a.subject().Own() {
		return "Your own comments are not merged."
	}
	return unless(len(a.state.Clusters)-a.findings.counts.own > 1, "There is no other finding.")
}

func needUnproven(a *app) string {
	sections := a.findings.sections
	return unless(len(sections) > 0 && sections[0].name == unprovenSection, "No unproven finding starts off.")
}

func needMembers(a *app) string {
	return unless(len(a.subject().Members) > 1, "Only one reviewer's words are in it.")
}

func needGate(a *app) string {
	return unless(!a.state.Settings.NoFalsify, "The gate is off in this run.")
}

func needQuery(a *app) string {
	return unless(a.diff.view.Query() != "", "Search for something first.")
}

func needFile(a *app) string {
	position, found := a.diff.synced().Position()
	return unless(found && a.change.File(position.File) != nil, "The cursor is not on a file.")
}

func needLine(a *app) string {
	position, found := a.diff.synced().Position()
	return unless(found && position.Line > 0, "The cursor is not on a line of code.")
}

func needDraft(a *app) string { return unless(len(a.state.Summary.Drafts) > 0, "There is no draft.") }

func needDraftPage(a *app) string {
	return unless(a.summary.draft() != nil, "Go to a reviewer's draft first.")
}

func needSummary(a *app) string { return unless(a.summary.text() != "", "There is no summary.") }

func needPull(a *app) string {
	return unless(a.state.Target.Pull != nil, "Only a pull request has a description.")
}

func needPayload(a *app) string {
	switch payload := a.feed.payload; {
	case a.publish.sending:
		return "The review is being sent."
	case payload == nil:
		return "The preview is not ready."
	default:
		return unless(!payload.Empty(), "There is nothing to publish.")
	}
}
