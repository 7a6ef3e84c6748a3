package cockpit

import "slices"

var tabActions = []string{"tab-reviewers", "tab-findings", "tab-diff", "tab-summary", "tab-publish"}

// defaultBindings is the table of actions. An action's first key is the one shown, and needs no Ctrl or Alt.
// Its help fits a phone's line.
func defaultBindings() keymap {
	return slices.Concat(globalBindings(), reviewerBindings(), triageBindings(), listBindings(), diffBindings(),
		summaryBindings(), publishBindings())
}

func globalBindings() keymap {
	moving := func(name, keys, help string) *binding {
		return bind(name, everywhere, keys, help, func(a *app) { steer(a.tab(), name) })
	}
	showing := func(i int, keys string) *binding {
		return bind(tabActions[i], everywhere, keys, "go to "+tabNames[i], func(a *app) { a.show(1 << i) })
	}
	return keymap{
		showing(0, "1"), showing(1, "2"), showing(2, "3"), showing(3, "4"), showing(4, "5"),
		bind("publish", everywhere, "p", "preview what would be published", func(a *app) { a.show(inPublish) }),
		bind("next-tab", everywhere, "tab )", "next tab", func(a *app) { a.stepTab(1) }),
		bind("previous-tab", everywhere, "( shift+tab", "previous tab", func(a *app) { a.stepTab(-1) }),
		moving("down", "j down", "down"),
		moving("up", "k up", "up"),
		moving("page-down", "> pgdown ctrl+d", "a page down"),
		moving("page-up", "< pgup ctrl+u", "a page up"),
		moving("top", "g home", "to the top"),
		moving("bottom", "G end", "to the end, and follow a stream"),
		bind("back", everywhere, "esc", "go back, or clear a filter", (*app).back),
		bind("undo", everywhere, "u", "undo the last decision", (*app).undo, needDecision),
		bind("overview", everywhere, "i", "risk, lenses, base and unread files", (*app).showOverview),
		bind("review-again", everywhere, "R", "review the newest revision", (*app).reviewAgain, needAgain),
		bind("theme", everywhere, "T", "choose a theme", (*app).chooseTheme),
		bind("mouse", everywhere, "M", "switch the mouse on or off", (*app).toggleMouse),
		bind("suspend", everywhere, "Z ctrl+z", "suspend to the shell", (*app).suspend, needJobControl),
		bind("help", everywhere, "?", "list and search the keys", (*app).showHelp),
		bind("quit", everywhere, "q", "quit; the run can be resumed", (*app).quit),
	}
}

func reviewerBindings() keymap {
	const here = inReviewers
	return keymap{
		bind("next-reviewer", here, "l right", "next reviewer", func(a *app) { a.reviewers.step(1) }),
		bind("previous-reviewer", here, "h left", "previous reviewer", func(a *app) { a.reviewers.step(-1) }),
		bind("zoom", here, "enter z", "zoom in on a pane, or out", func(a *app) { a.reviewers.zoomed = !a.reviewers.zoomed }),
		bind("raw-reply", here, "v", "show the raw reply", func(a *app) { a.reviewers.toggleView(rawView) }),
		bind("prompt", here, "V", "show the prompt", func(a *app) { a.reviewers.toggleView(promptView) }),
		bind("next-call", here, "]", "next call's reply or prompt", func(a *app) { a.reviewers.stepCall(1) }, needCallView),
		bind("previous-call", here, "[", "previous call's reply or prompt", func(a *app) { a.reviewers.stepCall(-1) }, needCallView),
		bind("cancel", here, "x", "cancel this reviewer", func(a *app) { a.reviewers.cancel() }, needBusyReviewer),
		bind("retry", here, "r", "retry what failed or was cancelled", func(a *app) { a.reviewers.retry() }, needFailedCall),
	}
}

// triageBindings act on a finding, in the list or under its line.
func triageBindings() keymap {
	const here = inFindings | inDiff
	return keymap{
		bind("toggle", here, "space", "switch a finding on or off", (*app).toggle, needFinding),
		bind("open", here, "enter", "open a finding, file or gap", (*app).enter),
		bind("next-finding", here, "}", "next finding", func(a *app) { a.stepFinding(1) }),
		bind("previous-finding", here, "{", "previous finding", func(a *app) { a.stepFinding(-1) }),
		bind("search", here, "/", "search", (*app).search),
		bind("dismiss", here, "x", "dismiss, with a reason", (*app).dismiss, needFinding),
		bind("severity", here, "v", "change the severity", (*app).chooseSeverity, needFinding),
		bind("edit-outside", here, "E", "edit a finding in $EDITOR", (*app).editFindingOutside, needFinding),
		bind("ask", here, "a", "ask a reviewer about a finding", (*app).ask, needFinding),
		bind("copy", here, "y", "copy a finding as a prompt", (*app).copyFinding, needFinding),
		bind("copy-selected", here, "Y", "copy all that are on as a prompt", (*app).copySelected, needSelected),
	}
}

func listBindings() keymap {
	const here = inFindings
	return keymap{
		bind("edit", here, "e", "edit the text and severity", (*app).editFinding, needFinding),
		bind("show-in-diff", here, "d", "show in the diff", (*app).showInDiff, needFinding),
		bind("open-file", here, "o", "open the file in $EDITOR", (*app).openFindingFile, needFinding),
		bind("merge", here, "m", "merge with another finding", (*app).merge, needFinding, needMergeable),
		bind("split", here, "S", "split into each reviewer's own", (*app).split, needFinding, needMembers),
		bind("filter", here, "f", "filter by severity, verdict and more", func(a *app) { a.findings.chooseFilter() }),
		bind("sort", here, "s", "sort", func(a *app) { a.findings.chooseOrder() }),
		bind("unproven", here, "U", "list or fold the unproven ones", func(a *app) { a.findings.toggleFold() }, needUnproven),
		bind("all-on", here, "A", "switch on all that are listed", func(a *app) { a.selectListed(true) }, needFinding),
		bind("all-off", here, "N", "switch off all that are listed", func(a *app) { a.selectListed(false) }, needFinding),
		bind("threshold", here, "t", "set the gate's threshold", (*app).askThreshold, needGate),
		bind("threshold-up", here, "+ =", "raise the threshold", func(a *app) { a.stepThreshold(1) }, needGate),
		bind("threshold-down", here, "-", "lower the threshold", func(a *app) { a.stepThreshold(-1) }, needGate),
		bind("detail", here, "z", "the detail on the whole screen", func(a *app) { a.findings.opened = !a.findings.opened }, needFinding),
		bind("detail-down", here, "J", "scroll the detail down", func(a *app) { a.findings.detail.move(wheelLines) }),
		bind("detail-up", here, "K", "scroll the detail up", func(a *app) { a.findings.detail.move(-wheelLines) }),
		bind("layout", here, "L", "detail beside, below or hidden", func(a *app) { a.findings.nextSplit() }),
	}
}

func diffBindings() keymap {
	on := func(name, keys, help string, run func(*diffTab), needs ...func(*app) string) *binding {
		return bind(name, inDiff, keys, help, func(a *app) { a.diff.synced(); run(a.diff) }, needs...)
	}
	return keymap{
		on("next-hunk", "]", "next hunk", func(t *diffTab) { t.jumped(t.view.NextHunk(1), "hunk") }),
		on("previous-hunk", "[", "previous hunk", func(t *diffTab) { t.jumped(t.view.NextHunk(-1), "hunk") }),
		on("next-file", "J .", "next file", func(t *diffTab) { t.jumped(t.view.NextFile(1), "file") }),
		on("previous-file", "K ,", "previous file", func(t *diffTab) { t.jumped(t.view.NextFile(-1), "file") }),
		on("next-match", "n", "next match", func(t *diffTab) { t.jumped(t.view.NextMatch(1), "match") }, needQuery),
		on("previous-match", "N", "previous match", func(t *diffTab) { t.jumped(t.view.NextMatch(-1), "match") }, needQuery),
		on("files", "f", "to the file tree, and back", func(t *diffTab) { t.view.ToggleTree() }),
		on("mark-reviewed", "r", "mark the file as reviewed", (*diffTab).mark, needFile),
		on("comment", "c", "comment on this line", (*diffTab).comment, needLine),
		on("open-line", "e o", "open this line in $EDITOR", (*diffTab).openLine, needFile),
		on("expand", "+ =", "show more context", (*diffTab).expand),
		on("whole-file", "W", "show the whole file", (*diffTab).wholeFile),
		on("wrap", "w", "wrap long lines, or not", func(t *diffTab) { t.view.ToggleWrap() }),
		on("side-by-side", "s", "side by side, or unified", func(t *diffTab) { t.view.ToggleSplit() }),
		on("pan-right", "l right", "scroll right", func(t *diffTab) { t.view.Pan(panCells) }),
		on("pan-left", "h left", "scroll left", func(t *diffTab) { t.view.Pan(-panCells) }),
	}
}

func summaryBindings() keymap {
	const here = inSummary
	return keymap{
		bind("summary-mode", here, "m", "merge the drafts, or vote on them", func(a *app) { a.summary.switchMode() }, needDraft),
		bind("next-draft", here, "l right", "next draft", func(a *app) { a.summary.step(1) }, needDraft),
		bind("previous-draft", here, "h left", "previous draft", func(a *app) { a.summary.step(-1) }, needDraft),
		bind("pick-draft", here, "space enter", "use this draft, or stop using it", func(a *app) { a.summary.pick() }, needDraftPage),
		bind("edit-summary", here, "e", "edit the summary", func(a *app) { a.summary.edit() }),
		bind("edit-summary-outside", here, "E", "edit the summary in $EDITOR", func(a *app) { a.summary.editOutside() }),
		bind("copy-summary", here, "y", "copy the summary", func(a *app) { a.summary.copy() }, needSummary),
	}
}

func publishBindings() keymap {
	const here = inPublish
	return keymap{
		bind("approve", here, "enter", "approve and publish", func(a *app) { a.publish.approve() }, needPayload),
		bind("include-summary", here, "s", "include the summary, or not", func(a *app) { a.publish.toggle(summaryPart) }),
		bind("include-comments", here, "c", "include the comments, or not", func(a *app) { a.publish.toggle(commentsPart) }),
		bind("include-description", here, "d", "update the description, or not", func(a *app) { a.publish.toggle(descriptionPart) }, needPull),
		bind("raw-payload", here, "v", "show it raw, or rendered", func(a *app) { a.publish.raw = !a.publish.raw }),
		bind("copy-review", here, "y", "copy the review as Markdown", func(a *app) { a.publish.copy() }, needPayload),
	}
}
