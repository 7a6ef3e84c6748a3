package prompt

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/moot/moot/pipeline/diff"
	"github.com/moot/moot/pipeline/model"
	"github.com/moot/moot/pipeline/summary"
)

const (
	// stepTokens is what one step of a walkthrough takes of an answer, whose other half is for the sections.
	stepTokens = 60
	maxSteps   = 40
	// leastSample is the least of a file that is worth showing.
	leastSample = 300 * token
)

// Summary asks for a draft of the summary.
func (b Builder) Summary() model.Request {
	var added string
	var steps int
	if b.Settings.Walkthrough {
		steps = max(1, min(b.answerTokens()/2/stepTokens, maxSteps))
		added = fmt.Sprintf(`Then add "walkthrough": a list of {"file": the path, "note": what changed there, in 1 or 2 sentences}, for up to %d substantially changed files.`, steps)
	}
	request := model.Request{
		Stage:        model.Summary,
		Material:     b.background() + b.commits(nil),
		Instructions: b.instructions(model.Summary, added),
		Schema:       summarySchema(steps),
		MaxTokens:    b.answerTokens(),
	}
	request.Material += b.overview(b.room(request.Material, b.conversation(), request.Instructions)) + b.conversation()
	for _, file := range b.Change.Files {
		request.Files = append(request.Files, file.Path)
	}
	return request
}

// Vote asks for a ranking of drafts, which are shown without their authors.
func (b Builder) Vote(drafts []summary.Draft) Batch {
	request := model.Request{Stage: model.Vote, Material: b.background() + b.commits(nil), MaxTokens: b.answerTokens()}
	var ids, authors []string
	for i, draft := range drafts {
		ids, authors = append(ids, "d"+strconv.Itoa(i+1)), append(authors, draft.Reviewer)
		request.Drafts = append(request.Drafts, model.Draft{ID: ids[i], Text: draft.Markdown()})
	}
	request.Instructions = b.instructions(model.Vote, "The ids are: "+strings.Join(ids, ", ")+".")
	request.Schema = voteSchema(ids)
	room := b.room(request.Material, b.conversation(), request.Instructions)
	var shown strings.Builder
	for _, draft := range request.Drafts {
		shown.WriteString(section("Draft "+draft.ID, draft.Text, room*2/3/weight(len(drafts))))
	}
	request.Material += b.overview(room-weigh(shown.String())) + b.conversation() + shown.String()
	return Batch{Request: request, Subjects: authors}
}

// overview is the whole change, in the words of a review if it fits. Otherwise it is a list of the files, and the
// start of as many as fit.
func (b Builder) overview(room weight) string {
	unread := b.fileList("Changed files whose code is not shown", room/4, func(file *diff.File) bool {
		return file.Skipped != "" || len(file.Hunks) == 0
	})
	left := room - weigh(unread)
	if files := b.readables(left); fitsBare(files, left) {
		return strings.Join(b.sheets(wholes(files), left), "") + unread
	}
	all := b.fileList("Changed files (the change is too large to show whole, so only some of its code follows)", room/3, func(*diff.File) bool { return true })
	return all + b.samples(room-weigh(all))
}

func (b Builder) fileList(heading string, limit weight, listed func(*diff.File) bool) string {
	var lines strings.Builder
	for i := range b.Change.Files {
		if file := &b.Change.Files[i]; listed(file) {
			added, removed := file.Stat()
			fmt.Fprintf(&lines, "%s +%d -%d %s\n", describe(file), added, removed, file.Skipped)
		}
	}
	return section(heading, lines.String(), limit)
}

// samples shares room among the files that changed most, sources before tests.
func (b Builder) samples(room weight) string {
	files := b.readables(leastSample)
	slices.SortStableFunc(files, func(a, b readable) int {
		return cmp.Or(testRank(a.file)-testRank(b.file), b.size()-a.size())
	})
	var texts []string
	var needs []weight
	left := room
	for _, file := range files {
		text := file.spell(file.whole(), false)
		need := weigh(text)
		if left -= min(need, leastSample); left < 0 && len(texts) > 0 {
			break
		}
		texts, needs = append(texts, text), append(needs, need)
	}
	each := fairShare(needs, room)
	for i, text := range texts {
		if needs[i] > each {
			text = head(text, each-weigh(gap))
			texts[i] = text[:strings.LastIndexByte(text, '\n')+1] + gap
		}
	}
	return strings.Join(texts, "")
}
