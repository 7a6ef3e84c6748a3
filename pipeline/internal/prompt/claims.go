package prompt

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/moot/moot/pipeline/diff"
	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/model"
)

const (
	// verdictTokens is what one verdict takes of an answer.
	verdictTokens = 250
	// idWeight is what a claim's heading and the mention of its id take.
	idWeight = 16 * token
	// asideExcerpt bounds the code that is added to a reading for one claim.
	asideExcerpt = 400 * token
	// nearLines is how close two claims must be for it to matter that one request holds both.
	nearLines = 15
)

// Falsify asks for attempts to refute claims, in as few requests as the context and the room for answers allow.
// Each begins with the reading, unless that is the zero one: then it shows each claim's own file.
func (b Builder) Falsify(reading Reading, claims []finding.Finding) []Batch {
	return b.challenge(reading).batches(claims, func(ids []string) json.RawMessage { return falsifySchema(ids, b.fixed(model.Falsify)) })
}

// Recheck asks what became of earlier findings, whose Code is as it was then.
func (b Builder) Recheck(claims []finding.Finding) []Batch {
	return b.hearing(model.Recheck).batches(claims, recheckSchema)
}

// Evidence is all that a challenger is shown for each claim beside the reading, whichever others share its request.
func (b Builder) Evidence(reading Reading, claims []finding.Finding) []string {
	h := b.challenge(reading)
	var preface string
	if reading.Text == "" {
		preface = h.preface
	}
	evidence := make([]string, len(claims))
	for i, claim := range claims {
		evidence[i] = preface + strings.Join(h.blocks(claim), "") + h.words(claim)
	}
	return evidence
}

// hearing puts claims and their code before a reviewer.
type hearing struct {
	*exhibits
	stage   model.Stage
	preface string
	// reading is the preface, if that is one.
	reading Reading
	space   weight
	// perAnswer is what a claim's answer takes of space. It is 0 where answers have a room of their own.
	perAnswer weight
}

func (b Builder) hearing(stage model.Stage) hearing {
	h := hearing{stage: stage, preface: b.background()}
	h.space = b.room(h.preface, b.instructions(stage, "The ids are: ."))
	h.exhibits = b.exhibits(h.space * 2 / 3)
	return h
}

// challenge puts claims after a reading. That may fill the context but for the room of the review's answer, so the
// claims and their verdicts share that room.
func (b Builder) challenge(reading Reading) hearing {
	h := hearing{stage: model.Falsify, preface: reading.Text, reading: reading, perAnswer: verdictTokens * token}
	h.space = b.room(h.preface, b.instructions(h.stage, "The ids are: .")) + weight(b.answerTokens())*token
	if reading.Text == "" || h.space < 3*h.perAnswer {
		return b.hearing(model.Falsify)
	}
	h.exhibits = b.exhibits(h.space / 3)
	return h
}

// blocks are the code that a claim needs beyond the preface. A reading is never repeated: where it has the claim's file
// but not its line, only that line's surroundings are added.
func (h hearing) blocks(claim finding.Finding) []string {
	inReading := slices.ContainsFunc(h.reading.Parts, func(part diff.Part) bool { return part.Path == claim.File })
	switch {
	case h.shows(claim), inReading && claim.Place == finding.Missing:
		return nil
	case inReading && h.file(claim.File) != nil:
		return []string{h.file(claim.File).excerpt(claim.Span(), min(h.limit, asideExcerpt))}
	default:
		return h.code(claim)
	}
}

// shows reports whether the reading has the claim's line: in a hunk, around one, or as related code.
func (h hearing) shows(claim finding.Finding) bool {
	first, _, _ := strings.Cut(claim.Code, "\n")
	unchanged := "\n" + strconv.Itoa(claim.Line) + "   " + inert(first) + "\n"
	return h.Shows(h.reading.Parts, claim) || claim.Code != "" && strings.Contains(h.reading.Text, unchanged)
}

// words is a claim without its author.
func (h hearing) words(claim finding.Finding) string {
	limit := min(h.space/3-idWeight, 1500*token)
	where := claim.Location()
	if claim.Old {
		where += " of the old file (removed code)"
	}
	var code string
	if claim.Code != "" && !h.shows(claim) {
		code = "### The lines in question\n"
		if h.stage == model.Recheck {
			code = "### Its code as it was then\n"
		}
		code += quote(claim.Code, min(limit/3, 400*token))
	}
	return quote("At "+where+": "+claim.Title+"\n"+claim.Body, limit-weigh(code)) + code
}

// docket is the claims of one request so far.
type docket struct {
	claims        []finding.Finding
	blocks, words []string
	weight        weight
}

// with returns a docket that also holds the claims, and whether that fits one request.
func (h hearing) with(d docket, claims ...finding.Finding) (_ docket, fits bool) {
	d = docket{slices.Clip(d.claims), slices.Clip(d.blocks), slices.Clip(d.words), d.weight}
	most := max(1, h.answerTokens()/verdictTokens)
	if len(d.claims)+len(claims) > most {
		return d, false
	}
	for _, claim := range claims {
		blocks := slices.DeleteFunc(h.blocks(claim), func(block string) bool { return slices.Contains(d.blocks, block) })
		words := h.words(claim)
		d.claims, d.blocks, d.words = append(d.claims, claim), append(d.blocks, blocks...), append(d.words, words)
		d.weight += idWeight + weigh(words) + weigh(strings.Join(blocks, ""))
	}
	return d, len(d.claims) == 1 || d.weight+weight(len(d.claims))*h.perAnswer <= h.space
}

func (h hearing) batches(claims []finding.Finding, schema func(ids []string) json.RawMessage) []Batch {
	// A file's claims stay together, so that its code is sent once.
	claims = slices.Clone(claims)
	slices.SortStableFunc(claims, func(a, b finding.Finding) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	var dockets []docket
	// place adds claims to the latest docket if they fit, or else to a new one.
	place := func(claims ...finding.Finding) bool {
		if last := len(dockets) - 1; last >= 0 {
			if more, fits := h.with(dockets[last], claims...); fits {
				dockets[last] = more
				return true
			}
		}
		fresh, fits := h.with(docket{}, claims...)
		if fits {
			dockets = append(dockets, fresh)
		}
		return fits
	}
	for len(claims) > 0 {
		// Only claims in one request can be called the same, so neighbours are parted only if they must be.
		end := 1
		for end < len(claims) && claims[end].File == claims[0].File && claims[end].Line-claims[end-1].Line <= nearLines {
			end++
		}
		if !place(claims[:end]...) {
			for _, claim := range claims[:end] {
				place(claim)
			}
		}
		claims = claims[end:]
	}
	var batches []Batch
	for _, d := range dockets {
		batches = append(batches, h.batch(d, schema))
	}
	return batches
}

func (h hearing) batch(d docket, schema func(ids []string) json.RawMessage) (batch Batch) {
	var material strings.Builder
	material.WriteString(h.preface + strings.Join(d.blocks, ""))
	var ids []string
	var claims []model.Claim
	for i, claim := range d.claims {
		id := "c" + strconv.Itoa(i+1)
		material.WriteString("\n## Claim " + id + "\n" + d.words[i])
		ids, batch.Subjects = append(ids, id), append(batch.Subjects, claim.ID)
		claims = append(claims, model.Claim{ID: id, File: claim.File, Line: claim.Line, Title: claim.Title, Body: claim.Body})
	}
	batch.Request = model.Request{
		Stage:        h.stage,
		Material:     material.String(),
		Instructions: h.instructions(h.stage, "The ids are: "+strings.Join(ids, ", ")+"."),
		Schema:       schema(ids),
		MaxTokens:    h.answerTokens(),
		Claims:       claims,
	}
	if h.perAnswer > 0 {
		batch.Shared, batch.Related = len(h.preface), h.reading.Related
		batch.Request.MaxTokens = min(h.answerTokens(), int((h.space-d.weight)/token))
	}
	return batch
}
