package prompt

import (
	"fmt"
	"slices"
	"strings"

	"github.com/moot/moot/pipeline/diff"
	"github.com/moot/moot/pipeline/journal"
)

// The most that each part of a prompt may take, as a percentage of the context.
const (
	guidanceShare    = 8
	contextShare     = 8
	descriptionShare = 5
	commentsShare    = 4
	focusShare       = 3
	lensesShare      = 10
	commitsShare     = 4
	// Related code is sure of the first share, and takes up to the second where the change leaves room.
	relatedShare, widestRelatedShare = 10, 25
)

// background opens every request: what holds for the repository, then what holds for this change.
func (b Builder) background() string {
	text := embedded("material") + "\n" +
		documents("Guidance", b.Settings.Guidance, b.share(guidanceShare)) +
		documents("Context", b.Settings.Context, b.share(contextShare))
	if pull := b.Target.Pull; pull != nil {
		text += section("Pull request", pull.Title+"\n\n"+pull.Body, b.share(descriptionShare))
	}
	return text + section("Focus", b.Settings.Focus, b.share(focusShare))
}

// conversation is for those who read the whole change. A challenger sees no comments, since they may name a claim's
// authors, so they come after what a challenge repeats.
func (b Builder) conversation() string {
	if pull := b.Target.Pull; pull != nil {
		return section("Comments on the pull request, newest first", comments(pull.Comments), b.share(commentsShare))
	}
	return ""
}

// commits shows the messages of the commits that touch the parts, or all for no parts. Leaving out the rest keeps a
// request, and so its cached answer, the same after a push to other files.
func (b Builder) commits(parts []diff.Part) string {
	var messages []string
	var needs []weight
	for _, commit := range slices.Backward(b.Settings.Commits) {
		touched := func(part diff.Part) bool { return slices.Contains(commit.Paths, part.Path) }
		if parts == nil || slices.ContainsFunc(parts, touched) {
			message := "- " + strings.Join(strings.Fields(commit.Message), " ")
			messages, needs = append(messages, message), append(needs, weigh(message)+4*token)
		}
	}
	each := max(fairShare(needs, b.commitsRoom()-20*token), 40*token)
	for i := range messages {
		messages[i] = clip(messages[i], each)
	}
	return section("Commit messages, newest first", strings.Join(messages, "\n"), b.commitsRoom())
}

// documents share room, so that a long one does not crowd out the rest.
func documents(kind string, all []journal.Document, room weight) string {
	const least = 50 * token
	var omitted string
	if most := max(1, int(room/least)-1); len(all) > most {
		omitted = fmt.Sprintf("\n## %s: %d more left out to fit\n", kind, len(all)-most)
		all = all[:most]
	}
	spell := func(document journal.Document, limit weight) string {
		return section(kind+": "+clip(label(document.Name), least/2), document.Text, limit)
	}
	needs := make([]weight, len(all))
	for i, document := range all {
		needs[i] = weigh(spell(document, room)) + token
	}
	limit := fairShare(needs, room-weigh(omitted))
	var out strings.Builder
	for _, document := range all {
		out.WriteString(spell(document, limit))
	}
	return out.String() + omitted
}

// comments leaves out line numbers, which every push shifts.
func comments(all []journal.Comment) string {
	var out strings.Builder
	for i := len(all) - 1; i >= 0; i-- {
		who := all[i].Author
		if all[i].Path != "" {
			who += " on " + all[i].Path
		}
		fmt.Fprintf(&out, "%s: %s\n", who, inert(clip(strings.TrimSpace(all[i].Body), 200*token)))
	}
	return out.String()
}
