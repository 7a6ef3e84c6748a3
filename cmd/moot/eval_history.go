package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/moot/moot/cmd/moot/internal/config"
	"github.com/moot/moot/cmd/moot/internal/eval"
	"github.com/moot/moot/pipeline"
	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/pipeline/model"
	"github.com/moot/moot/providers/git"
	"github.com/moot/moot/sandbox"
)

func (a *app) evaluateHistory(ctx context.Context, count int, ask evaluation) error {
	cfg, err := a.config()
	if err != nil {
		return err
	}
	repo, err := git.Open(".")
	if errors.Is(err, git.ErrNoRepository) {
		return errors.New("--history reads a repository's commits; run it inside one")
	} else if err != nil {
		return err
	}
	defer repo.Close()
	defer sandbox.Sweep()
	var entries []config.Reviewer
	if !ask.list {
		if entries, err = a.choosePanel(ctx, cfg, ask.request, nil); err != nil {
			return err
		}
	}
	here := source{repo: repo}
	head, _ := repo.Resolve(ctx, "HEAD") // Mine reports it
	a.say("Looking for small commits that a later one fixed.")
	suite, err := eval.Mine(ctx, repo, skipRules(cfg, repo.Tree(head)), count, a.stderr)
	if err != nil {
		return err
	}
	if ask.list {
		return suite.WriteCases(a.stdout, ask.asJSON)
	}
	err = a.evaluate(ctx, suite, ask.asJSON, func(ctx context.Context, c eval.Case) (*journal.State, error) {
		return a.reviewPast(ctx, here, c, cfg, entries, ask.request)
	})
	if ctx.Err() != nil {
		a.say("Interrupted. The same command carries on from here.")
	}
	return err
}

// reviewPast reviews a commit as it stood: its files, guidance, message and history all end with it.
func (a *app) reviewPast(ctx context.Context, past source, c eval.Case, cfg *config.Config, entries []config.Reviewer, ask request) (*journal.State, error) {
	commit, err := past.repo.Commit(ctx, c.Origin.Commit)
	if err != nil {
		return nil, err
	}
	past.target = journal.Target{Kind: journal.Range, Name: c.Name, Title: c.Title, Base: commit.Parents[0], Head: commit.ID}
	past.change, past.files, past.baseFiles = c.Change, past.repo.Tree(commit.ID), past.repo.Tree(commit.Parents[0])
	spec := pipeline.Spec{Target: past.target, Change: past.change, Files: past.files, ExactThreshold: true}
	afresh := ask.noCache
	ask.noCache = false
	if spec.Settings, err = a.settings(cfg, ask, past.baseFiles); err != nil {
		return nil, err
	}
	past.describe(ctx, &spec.Settings)
	past.equip()
	defer past.workspace.Close()
	spec.Reviewers = buildPanel(entries, cfg, past.workspace)
	spec.ID = pastRunID(ctx, spec, entries)

	// These runs are kept apart from the person's own, and use no cached reply, so their times and tokens are real.
	store := pipeline.Store{Runs: filepath.Join(cacheFolder(), "eval")}
	if !afresh {
		if run, err := store.Open(spec.ID); err == nil {
			defer run.Close()
			if err := retryFailed(run); err != nil {
				return nil, err
			}
			run.Resume(ctx, spec.Reviewers, spec.Files)
			return run.Wait(ctx)
		}
	}
	if err := os.RemoveAll(filepath.Join(store.Runs, spec.ID)); err != nil {
		return nil, err
	}
	run, err := store.Start(ctx, spec)
	if err != nil {
		return nil, err
	}
	defer run.Close()
	return run.Wait(ctx)
}

// pastRunID is the same whenever the same moot asks the same panel about a commit in the same way.
func pastRunID(ctx context.Context, spec pipeline.Spec, entries []config.Reviewer) string {
	hash := sha256.New()
	encoder := json.NewEncoder(hash)
	_ = errors.Join(encoder.Encode(buildName()), encoder.Encode(spec.Settings), encoder.Encode(entries)) // plain data cannot fail
	for _, reviewer := range spec.Reviewers {
		if versioner, ok := reviewer.Model.(model.Versioner); ok {
			known, _ := versioner.Version(ctx) // a reviewer that cannot say will fail its review too
			_ = encoder.Encode(known)
		}
	}
	return fmt.Sprintf("%.12s-%x", spec.Target.Head, hash.Sum(nil)[:6])
}
