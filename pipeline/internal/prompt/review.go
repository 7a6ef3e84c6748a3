package prompt

import (
	"slices"
	"strings"

	"github.com/moot/moot/pipeline/diff"
	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/model"
)

const (
	// findingTokens is what one finding takes of an answer.
	findingTokens = 160
	maxFindings   = 30
)

// Review asks for the problems in a reading. No lenses means all of the review's.
func (b Builder) Review(reading Reading, lenses []finding.Lens) model.Request {
	if len(lenses) == 0 {
		lenses = b.lenses()
	}
	var files, names []string
	for _, part := range reading.Parts {
		files = append(files, part.Path)
	}
	for _, lens := range lenses {
		names = append(names, lens.Name)
	}
	files = slices.Compact(files)
	instructions, appendix := b.reviewTask(lenses)
	return model.Request{
		Stage:        model.Review,
		Material:     reading.Text + b.conversation() + appendix,
		Instructions: instructions,
		Schema:       reviewSchema(files, names, min(b.answerTokens()/findingTokens, maxFindings), instructions),
		MaxTokens:    b.answerTokens(),
		Files:        files,
	}
}

func (b Builder) lenses() []finding.Lens {
	if len(b.Settings.Lenses) == 0 {
		return finding.DefaultLenses()
	}
	return b.Settings.Lenses
}

// reviewTask returns the instructions, and what of them is too long to be anywhere but after the code.
func (b Builder) reviewTask(lenses []finding.Lens) (instructions, appendix string) {
	lines := make([]string, len(lenses))
	needs := make([]weight, len(lenses))
	for i, lens := range lenses {
		lines[i] = "- " + inert(lens.Name+": "+strings.TrimSpace(lens.Prompt))
		needs[i] = weigh(lines[i])
	}
	limit := max(b.share(lensesShare), 250*token)
	each := max(fairShare(needs, limit-weight(15+2*len(lenses))*token), 20*token)
	for i := range lines {
		lines[i] = clip(lines[i], each)
	}
	added, appendix := attach("Lenses to look through", strings.Join(lines, "\n"), limit)
	if strings.TrimSpace(b.Settings.Focus) != "" {
		added += "\n\n" + `The section "Focus" of the material is from the person who runs this review. Attend to it first.`
	}
	return b.instructions(model.Review, added), appendix
}

// reviewRoom is the room for code in a review. It allows for all the lenses, so that every lens reads the same chunks.
func (b Builder) reviewRoom() weight {
	instructions, appendix := b.reviewTask(b.lenses())
	room := b.room(b.background(), b.conversation(), appendix, instructions)
	if len(b.Settings.Commits) > 0 {
		room -= b.commitsRoom()
	}
	if b.Related != nil {
		room -= b.relatedRoom()
	}
	return room
}

// sheets spells parts, each with its surroundings as long as they fit.
func (b Builder) sheets(parts []diff.Part, room weight) []string {
	sheets, texts := make([]*sheet, len(parts)), make([]string, len(parts))
	left := room
	for i, part := range parts {
		sheets[i] = newSheet(b.Change.File(part.Path), room)
		texts[i] = sheets[i].spell(part, false)
		left -= weigh(texts[i])
	}
	for i, part := range parts {
		wide := sheets[i].spell(part, true)
		if extra := weigh(wide) - weigh(texts[i]); extra <= left {
			texts[i], left = wide, left-extra
		}
	}
	return texts
}
