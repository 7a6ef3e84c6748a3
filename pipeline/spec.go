// Package pipeline runs a review: several models read one change, their findings are clustered, and each model tries
// to refute each cluster.
//
// A run is a journal of events. An engine reads the state folded from them, makes the calls that it lacks, and appends
// their outcomes; the person's commands are events too. So starting, resuming and attaching are one mechanism.
package pipeline

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/moot/moot/pipeline/diff"
	"github.com/moot/moot/pipeline/falsify"
	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/internal/prompt"
	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/pipeline/model"
)

// Spec is what a review is made from. Only Change and Reviewers are required.
type Spec struct {
	// ID comes from NewID, for a caller that needs it before the run starts.
	ID        string
	Target    journal.Target
	Change    *diff.Change
	Reviewers []Reviewer
	// Settings without lenses get the default ones, and a threshold of 0 stands for the default unless ExactThreshold
	// is set.
	Settings       journal.Settings
	ExactThreshold bool
	// Files is the repository as the change leaves it, for checking places and quotes outside the change.
	Files fs.FS
	// Earlier comes from Run.Bequeath.
	Earlier *journal.Earlier
}

// Review runs a review in memory, stores nothing, and returns its final state. A reviewer's failure is part of that
// state, not an error.
func Review(ctx context.Context, spec Spec) (*journal.State, error) {
	run, err := Store{}.Start(ctx, spec)
	if err != nil {
		return nil, err
	}
	defer run.Close()
	return run.Wait(ctx)
}

// Estimate is about how many input tokens the review and the drafts will take, over all reviewers. Related code
// and challenges come on top, and depend on what is found; cached replies come off.
func (s Spec) Estimate() int {
	settings := s.settings()
	bySeen := map[string]int{}
	var total int
	for _, reviewer := range s.Reviewers {
		seen := s.Earlier.Reader(reviewer.Name).Seen
		key := strings.Join(seen, " ")
		tokens, known := bySeen[key]
		if !known {
			tokens = promptTokens(unseen(s.Change, seen))
			bySeen[key] = tokens
		}
		if reviewer.Plays(model.Review) && !settings.NoReview {
			total += tokens * len(lensSets(settings, reviewer.Reviewer))
		}
		if reviewer.Plays(model.Summary) && !settings.NoSummary {
			total += min(tokens, contextTokens(reviewer.Reviewer))
		}
	}
	return total
}

func promptTokens(change *diff.Change) (tokens int) {
	for _, file := range change.Files {
		if file.Skipped != "" {
			continue
		}
		for _, hunk := range file.Hunks {
			for _, line := range hunk.Lines {
				tokens += prompt.Tokens(line.Text) + tokensPerLineNumber
			}
		}
	}
	if tokens == 0 {
		return 0
	}
	return tokens + tokensOfInstructions
}

const (
	tokensPerLineNumber  = 3
	tokensOfInstructions = 800
)

func (s Spec) settings() journal.Settings {
	settings := s.Settings
	if len(settings.Lenses) == 0 {
		settings.Lenses = finding.DefaultLenses()
	}
	if settings.Gate.Threshold == 0 && !s.ExactThreshold {
		settings.Gate.Threshold = falsify.DefaultThreshold
	}
	settings.Prompts = maps.Clone(prompt.Defaults())
	maps.Copy(settings.Prompts, s.Settings.Prompts)
	return settings
}

func (s Spec) validate() error {
	if s.Change == nil || len(s.Change.Files) == 0 {
		return errors.New("the change is empty, so there is nothing to review")
	}
	names := map[string]bool{"": true, journal.Person: true}
	for _, reviewer := range s.Reviewers {
		if names[reviewer.Name] {
			return fmt.Errorf("a reviewer cannot be called %q: give each a name of its own", reviewer.Name)
		}
		names[reviewer.Name] = true
		if reviewer.Model == nil {
			return fmt.Errorf("reviewer %s has no model", reviewer.Name)
		}
	}
	role := model.Review
	if s.Settings.NoReview {
		role = model.Summary
	}
	if !slices.ContainsFunc(s.Reviewers, func(r Reviewer) bool { return r.Plays(role) }) {
		return fmt.Errorf("no reviewer has the role %q: add one, or give it to one in its roles", role)
	}
	return nil
}

// NewID returns a name for a run, which tells when it started.
func NewID() string {
	return time.Now().UTC().Format("20060102-150405-") + strings.ToLower(rand.Text()[:4])
}

// started is the run's first event, but for the stored change.
func (s Spec) started() *journal.Started {
	started := &journal.Started{
		Format: journal.Format, Rules: journal.CurrentRules(), ID: cmp.Or(s.ID, NewID()),
		Target: s.Target, Settings: s.settings(), Earlier: s.Earlier,
	}
	var toRead []*diff.Change
	for _, reviewer := range s.Reviewers {
		if reviewer.Plays(model.Review) {
			toRead = append(toRead, unseen(s.Change, s.Earlier.Reader(reviewer.Name).Seen))
		}
	}
	for i, file := range s.Change.Files {
		entry := journal.File{Path: file.Path, OldPath: file.OldPath, Status: file.Status, Skipped: file.Skipped}
		if len(toRead) > 0 && !slices.ContainsFunc(toRead, func(own *diff.Change) bool { return own.Files[i].Skipped != readBefore }) {
			entry.Skipped = readBefore
		}
		entry.Added, entry.Removed = file.Stat()
		started.Files = append(started.Files, entry)
	}
	for _, reviewer := range s.Reviewers {
		if describer, ok := reviewer.Model.(model.Describer); ok {
			reviewer.Description = describer.Describe()
		}
		// A server that was set up for several calls at once is taken at its owner's word.
		if server, ok := reviewer.Model.(model.Local); ok && server.IsLocal() && reviewer.Concurrency <= 1 {
			reviewer.InOrder = true
		}
		started.Reviewers = append(started.Reviewers, reviewer.Reviewer)
	}
	return started
}
