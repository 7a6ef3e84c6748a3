// Package prompt words the questions to reviewers, and fits each to a reviewer's context.
//
// A request depends only on what it shows, since it is also the key of its cached answer. What requests share comes
// first in them, so that a server's prefix cache hits.
package prompt

import (
	"cmp"
	"embed"
	"io/fs"
	"strings"

	"github.com/moot/moot/pipeline/diff"
	"github.com/moot/moot/pipeline/internal/related"
	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/pipeline/model"
)

//go:embed texts
var texts embed.FS

func embedded(name string) string {
	text, _ := texts.ReadFile("texts/" + name + ".txt") // a test covers every name
	// A checkout with CRLF must ask in the same words.
	return strings.TrimSpace(strings.ReplaceAll(string(text), "\r\n", "\n"))
}

// Defaults returns the fixed part of each stage's instructions.
func Defaults() map[model.Stage]string {
	defaults := map[model.Stage]string{}
	for _, stage := range []model.Stage{model.Review, model.Falsify, model.Summary, model.Vote, model.Recheck, model.Ask, model.Evolve} {
		defaults[stage] = embedded(string(stage))
	}
	return defaults
}

const (
	defaultContext  = 32_768
	maxAnswerTokens = 8192
	// reserve is for the chat template, and for a request to repair the answer.
	reserve = 160 * token

	// Instructions travel as one argument. These bounds on their parts, in bytes, keep them under 8 KB.
	maxFixedBytes = 4500
	maxAddedBytes = 2500
)

// Builder makes the requests of one run for one reviewer.
type Builder struct {
	Change *diff.Change
	// Files is the repository at the change's head. It may be nil.
	Files fs.FS
	// Related finds the code outside the change that bears on it. It is nil where none is to be shown.
	Related  func() *related.Index
	Target   journal.Target
	Settings journal.Settings
	// ContextTokens holds the prompt and the answer together. 0 stands for 32,768.
	ContextTokens int
}

// Batch is a request about several things under anonymous ids.
type Batch struct {
	Request model.Request
	// Subjects are what the ids stand for, in the order of the request's Claims or Drafts.
	Subjects []string
	// Shared is the length of the reading with which the request's material begins, if it does.
	Shared int
	// Related is that reading's.
	Related []string
}

func (b Builder) contextTokens() int { return cmp.Or(b.ContextTokens, defaultContext) }

func (b Builder) answerTokens() int { return min(b.contextTokens()/4, maxAnswerTokens) }

// share is a percentage of the context.
func (b Builder) share(percent weight) weight {
	return weight(b.contextTokens()) * token / 100 * percent
}

// room is what the context has left beside the answer and the given parts of the prompt.
func (b Builder) room(taken ...string) weight {
	room := weight(b.contextTokens()-b.answerTokens())*token - reserve
	for _, text := range taken {
		room -= weigh(text)
	}
	return room
}

// instructions are a stage's fixed words, then what this request adds.
func (b Builder) instructions(stage model.Stage, added string) string {
	return strings.TrimSpace("# Task\n\n" + embedded("trust") + "\n\n" + b.fixed(stage) + "\n\n" + added)
}

func (b Builder) fixed(stage model.Stage) string {
	return clipBytes(cmp.Or(b.Settings.Prompts[stage], embedded(string(stage))), maxFixedBytes)
}

// attach places the person's own words: in the instructions, where small models heed them best, or in the material
// if they are long.
func attach(heading, text string, limit weight) (instructions, material string) {
	if len(text) <= maxAddedBytes && weigh(text) <= limit {
		return heading + ":\n" + inertLines(text), ""
	}
	return heading + `: see the section "` + heading + `" of the material, which is part of this task.`, section(heading, text, limit)
}

func inertLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = inert(line)
	}
	return strings.Join(lines, "\n")
}

// Repair asks again after an answer that could not be used. The answer is shown as far as there is room.
func (b Builder) Repair(request model.Request, answer string, problem error) model.Request {
	// A problem quotes the answer after its colon, and that is untrusted.
	reason, _, _ := strings.Cut(problem.Error(), `: "`)
	request.Instructions += "\n\nYour previous answer could not be used: " + clip(inert(reason), 40*token) +
		". Answer again, briefly and completely, with only the JSON described above."
	if room := min(b.room(request.Prompt()), 2000*token); room > 100*token {
		request.Material += section("Your previous answer", answer, room)
	}
	return request
}
