package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"

	"github.com/moot/moot/cmd/moot/internal/config"
	"github.com/moot/moot/cmd/moot/internal/demo"
	"github.com/moot/moot/pipeline"
	"github.com/moot/moot/pipeline/diff"
	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/pipeline/publish"
	"github.com/moot/moot/providers/git"
	"github.com/moot/moot/sandbox"
	"github.com/moot/moot/ui/cockpit"
)

// session is a run together with what it reads and where it publishes.
type session struct {
	run *pipeline.Run
	source
	// again asks for a review of the target's newest revision. It is nil where there is no such thing.
	again *request
	// afterRun, if set, is called once the run is closed.
	afterRun func()
	once     sync.Once
}

// source is a change and its surroundings. Any part but the target may be missing.
type source struct {
	target journal.Target
	change *diff.Change
	// files is the repository as the change leaves it, and baseFiles as it was before.
	files, baseFiles fs.FS
	repo             *git.Repo
	workspace        *sandbox.Workspace
	host             publish.Host
}

// equip lets the reviewers' tools read the source's files.
func (s *source) equip() {
	switch {
	// A patch need not apply to the files at hand, so they would mislead.
	case s.files == nil, s.target.Kind == journal.Patch && s.repo != nil:
	case s.repo != nil:
		s.workspace = sandbox.New(s.files, s.repo.History(s.target.Head))
	default:
		s.workspace = sandbox.New(s.files, nil)
	}
}

func (s *session) close() {
	s.once.Do(func() {
		if s.run != nil {
			_ = s.run.Close()
		}
		_ = s.workspace.Close()
		if s.repo != nil {
			_ = s.repo.Close()
		}
		sandbox.Sweep()
		if s.afterRun != nil {
			s.afterRun()
		}
	})
}

// closeOnError is deferred by whoever builds a session.
func (s *session) closeOnError(err *error) {
	if *err != nil {
		s.close()
	}
}

// start finds the change and the reviewers that a request means, and starts a run. The run lasts until it is closed.
func (a *app) start(ctx context.Context, ask request, dialog cockpit.Dialog) (_ *session, err error) {
	cfg, err := a.config()
	if err != nil {
		return nil, err
	}
	s := &session{}
	defer s.closeOnError(&err)
	if s.repo, err = git.Open("."); err != nil && !errors.Is(err, git.ErrNoRepository) && ask.diffFile == "" {
		return nil, err
	}
	finder := &finder{app: a, cfg: cfg, dialog: dialog, source: &s.source}
	if ask.bare() && dialog != nil {
		var stored string
		if stored, err = finder.findBare(ctx, &ask); stored != "" {
			s.close()
			return a.resume(ctx, stored)
		}
	} else {
		err = finder.find(ctx, ask)
	}
	if err != nil {
		return nil, err
	}
	if s.target.Key != "" {
		again := ask
		again.fresh = false
		s.again = &again
	}
	return s, a.launch(ctx, s, cfg, ask, dialog)
}

// launch starts the run on a session's source.
func (a *app) launch(ctx context.Context, s *session, cfg *config.Config, ask request, dialog cockpit.Dialog) (err error) {
	spec := pipeline.Spec{ID: ask.id, Target: s.target, Change: s.change, Files: s.files, ExactThreshold: true}
	if spec.Settings, err = a.settings(cfg, ask, s.baseFiles); err != nil {
		return err
	}
	s.describe(ctx, &spec.Settings)
	if !s.target.Scripted {
		entries, err := a.choosePanel(ctx, cfg, ask, dialog)
		if err != nil {
			return err
		}
		if err := checkLenses(entries, cfg, spec.Settings); err != nil {
			return err
		}
		s.equip()
		spec.Reviewers = buildPanel(entries, cfg, s.workspace)
	} else if spec.Reviewers, err = demo.Reviewers(dialog != nil); err != nil {
		return err
	}
	if !ask.summaryOnly && !ask.fresh {
		if spec.Earlier, err = a.inherit(ctx, spec, ask.incremental, dialog); err != nil {
			return err
		}
	}
	if err := allowSpending(ctx, spec.Estimate(), budget(cfg, ask), dialog); err != nil {
		return err
	}
	s.run, err = a.store().Start(context.WithoutCancel(ctx), spec)
	a.trace(s, cfg)
	return err
}

// inherit takes over the findings and decisions of the last run on the same target, and offers to read only what is
// new since then.
func (a *app) inherit(ctx context.Context, spec pipeline.Spec, onlyNew bool, dialog cockpit.Dialog) (*journal.Earlier, error) {
	previous, err := a.store().Previous(spec.Target.Key)
	if previous == nil {
		return nil, err
	}
	defer previous.Close()
	// What was read for something else has not been read for this.
	before := previous.State().Settings
	isNew := func(lens finding.Lens) bool { return !slices.Contains(before.Lenses, lens) }
	if slices.ContainsFunc(spec.Settings.Lenses, isNew) || spec.Settings.Focus != "" && spec.Settings.Focus != before.Focus {
		return previous.Bequeath(spec.Change, spec.Files, false), nil
	}
	if !onlyNew && dialog != nil {
		whole := spec.Estimate()
		spec.Earlier = previous.Bequeath(spec.Change, spec.Files, true)
		// An unchanged review comes from the cache, and a wholly new one has nothing to leave out.
		if part := spec.Estimate(); part > 0 && part < whole {
			choice, err := dialog.Choose(ctx, spec.Target.Name+" has changed since its last review", []cockpit.Choice{
				{Label: "Review only what changed", Detail: fmt.Sprintf("about %d tokens", part)},
				{Label: "Review all of it again", Detail: fmt.Sprintf("about %d tokens", whole)},
			})
			if err != nil {
				return nil, err
			}
			if choice == 0 {
				return spec.Earlier, nil
			}
		}
	}
	return previous.Bequeath(spec.Change, spec.Files, onlyNew), nil
}

func allowSpending(ctx context.Context, estimate, budget int, dialog cockpit.Dialog) error {
	if budget == 0 || estimate <= budget {
		return nil
	}
	over := fmt.Sprintf("review takes about %d tokens, over the budget of %d", estimate, budget)
	if dialog == nil {
		return fmt.Errorf("this %s; raise it with --budget or budget_tokens, or use fewer --reviewers", over)
	}
	choice, err := dialog.Choose(ctx, "This "+over, []cockpit.Choice{
		{Label: "Stop", Detail: "nothing has been spent"},
		{Label: "Review it anyway"},
	})
	if err == nil && choice == 0 {
		return cockpit.ErrCancelled
	}
	return err
}
