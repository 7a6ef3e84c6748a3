package demo

import (
	"context"
	_ "embed"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/moot/moot/pipeline"
	"github.com/moot/moot/pipeline/model"
)

//go:embed script.yaml
var scripts []byte

// script is a reviewer that answers from script.yaml, in the form that a model would.
type script struct {
	Name string
	// Pace is the pause after each few words.
	Pace     time.Duration
	Opening  string
	Findings []scriptedFinding
	Draft    struct {
		TLDR  string `yaml:"tldr" json:"tldr"`
		Files string `yaml:"files_changed" json:"files_changed"`
		Risk  string `yaml:"risk" json:"risk"`
		Tests string `yaml:"test_plan" json:"test_plan"`
	}
	Verdicts []scriptedVerdict
}

type scriptedFinding struct {
	File       string `json:"file"`
	Line       int    `json:"line"`
	Severity   string `json:"severity"`
	Lens       string `json:"lens"`
	Title      string `json:"title"`
	Body       string `json:"body"`
	Quote      string `json:"quote,omitempty"`
	Suggestion string `json:"suggestion,omitempty"`
}

type scriptedVerdict struct {
	File       string  `json:"-"`
	Line       int     `json:"-"`
	ID         string  `json:"id"`
	Rationale  string  `json:"rationale"`
	Quote      string  `json:"quote,omitempty"`
	Falsified  bool    `json:"falsified"`
	Confidence float64 `json:"confidence"`
	Standing   string  `json:"standing"`
	Trigger    string  `json:"trigger,omitempty"`
	Worth      int     `json:"worth"`
}

// Reviewers returns the scripted panel. Paced, they stream at about a model's speed; otherwise they answer at once.
func Reviewers(paced bool) ([]pipeline.Reviewer, error) {
	var all []*script
	if err := yaml.Unmarshal(scripts, &all); err != nil {
		return nil, err
	}
	var reviewers []pipeline.Reviewer
	for _, s := range all {
		if !paced {
			s.Pace = 0
		}
		reviewers = append(reviewers, pipeline.NewReviewer(s.Name, s))
	}
	return reviewers, nil
}

func (s *script) Describe() model.Description {
	return model.Description{Provider: "scripted", Runs: "a script, not a model"}
}

func (s *script) Ask(ctx context.Context, request model.Request, progress func(model.Update)) (model.Reply, error) {
	text, err := s.answer(request)
	if err != nil {
		return model.Reply{}, err
	}
	for words := range slices.Chunk(strings.SplitAfter(text, " "), 2) {
		progress(model.Update{Kind: model.Text, Text: strings.Join(words, "")})
		select {
		case <-ctx.Done():
			return model.Reply{}, ctx.Err()
		case <-time.After(s.Pace):
		}
	}
	return model.Reply{Text: text}, nil
}

func (s *script) answer(request model.Request) (string, error) {
	switch request.Stage {
	case model.Review:
		findings, err := under("findings", s.Findings)
		return s.Opening + "\n\n" + findings, err
	case model.Falsify:
		return under("verdicts", s.verdicts(request.Claims))
	case model.Summary:
		draft, err := json.Marshal(s.Draft)
		return string(draft), err
	case model.Vote:
		drafts := slices.SortedFunc(slices.Values(request.Drafts), func(a, b model.Draft) int { return len(b.Text) - len(a.Text) })
		var ranking []string
		for _, draft := range drafts {
			ranking = append(ranking, draft.ID)
		}
		return under("ranking", ranking)
	default:
		return "I am a script, so I cannot answer that. `moot demo --live` asks your own reviewers.", nil
	}
}

func (s *script) verdicts(claims []model.Claim) []scriptedVerdict {
	verdicts := []scriptedVerdict{}
	for _, claim := range claims {
		for _, verdict := range s.Verdicts {
			if verdict.File == claim.File && max(verdict.Line-claim.Line, claim.Line-verdict.Line) <= 1 {
				verdict.ID = claim.ID
				verdicts = append(verdicts, verdict)
			}
		}
	}
	return verdicts
}

func under[T any](key string, list []T) (string, error) {
	data, err := json.Marshal(map[string][]T{key: list})
	return string(data), err
}
