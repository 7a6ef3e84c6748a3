package cockpit

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/moot/moot/pipeline"
	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/pipeline/publish"
	"github.com/moot/moot/ui/cockpit/internal/terminal"
	"github.com/moot/moot/ui/internal/render"
)

// feed is the cockpit's only way to a run. One job at a time writes what the person decided and then reads what the
// screen needs, so a snapshot is never older than the one before it.
type feed struct {
	run  *pipeline.Run
	stop func()

	stale, loading bool
	streaming      atomic.Bool
	// holding says that input waits for the next snapshot.
	holding bool
	writes  []*write
	writing []*write
	asked   needs
	// settledAt is how long calls had run when the run last settled.
	settledAt time.Duration
	snapshot

	// scribe belongs to the job in flight.
	scribe scribe
}

// write is a command to the run. Its do runs once, however many ask for it, and they all wait for it.
type write struct {
	do   func() error
	what string
	then func()
}

// needs is what the frame wants beside the state.
type needs struct {
	panes   paneNeeds
	preview bool
}

type snapshot struct {
	state   *journal.State
	err     error
	driving bool
	// live holds the activity of the calls that have not ended, and answers the replies to the person's questions.
	live    map[string]pipeline.Activity
	answers map[string]string
	panes   transcripts
	// payload is nil unless the Publish tab is showing.
	payload *publish.Payload
}

// The least time between two reads of a changing run, while its streamed text shows and while it does not.
const streamPause, quietPause = 60 * time.Millisecond, 250 * time.Millisecond

// changed is the message that a run has something new.
type changed struct{ feed *feed }

func (f *feed) pause() time.Duration {
	if f.streaming.Load() {
		return streamPause
	}
	return quietPause
}

func (a *app) follow(run *pipeline.Run) *feed {
	ctx, cancel := context.WithCancel(a.ctx)
	changes, unwatch := run.Watch()
	f := &feed{run: run, stale: true, scribe: newScribe(run), stop: sync.OnceFunc(func() { cancel(); unwatch() })}
	go func() {
		for open := true; open; time.Sleep(f.pause()) {
			select {
			case <-ctx.Done():
				return
			case _, open = <-changes:
				a.send(changed{f})
			}
		}
	}()
	return f
}

// write changes the run or the disk, in its turn. If that works, then runs once the state shows it; if not, the person
// is told that moot could not do what.
func (a *app) write(what string, do func() error, then func()) {
	f := a.feed
	f.writes = append(f.writes, &write{sync.OnceValue(do), what, then})
	f.holding, f.stale = true, true
}

func (a *app) decide(decision journal.Decision, then func()) {
	run := a.review.Run
	a.write("save that", func() error { return run.Decide(decision) }, then)
}

// flush finishes the writes that an exit overtook.
func (f *feed) flush() {
	for _, w := range append(f.writing, f.writes...) {
		_ = w.do() // there is no screen left to tell
	}
}

func (a *app) pump() {
	f := a.feed
	if f == nil || f.loading {
		return
	}
	wanted := needs{panes: a.canvas.panes, preview: a.scope() == inPublish}
	f.streaming.Store(wanted.panes.count > 0 || a.canvas.answering)
	if !f.stale && wanted == f.asked {
		return
	}
	writes, held, last := f.writes, f.holding, f.snapshot
	f.writes, f.writing, f.asked, f.stale, f.loading = nil, writes, wanted, false, true
	a.background(func() apply {
		for _, w := range writes {
			_ = w.do() // conclude reads the result
		}
		next := f.read(wanted, last)
		return func() {
			f.loading, f.writing = false, nil
			f.holding = f.holding && (!held || len(f.writes) > 0)
			if f == a.feed {
				a.accept(next)
				a.conclude(writes)
			}
		}
	})
}

func (f *feed) read(wanted needs, last snapshot) snapshot {
	next := snapshot{state: f.run.State(), err: f.run.Err(), driving: f.run.Driving()}
	next.live, next.answers = f.scribe.listen(next.state, last.answers)
	next.panes = f.scribe.transcribe(next.state, next.live, wanted.panes)
	switch {
	case !wanted.preview:
	case last.payload != nil && last.state == next.state:
		next.payload = last.payload
	default:
		next.payload = new(f.run.Preview())
	}
	return next
}

func (a *app) conclude(writes []*write) {
	for _, w := range writes {
		if err := w.do(); err != nil {
			a.input.queue = nil // those keys counted on it, and would wipe the message
			a.fail(fmt.Errorf("could not %s: %w", w.what, err))
		} else if w.then != nil {
			w.then()
		}
	}
}

func (a *app) accept(next snapshot) {
	a.feed.snapshot = next
	// With a write still to come, this state is older than what the screen has promised.
	if a.state == next.state || len(a.feed.writes) > 0 {
		return
	}
	before := a.state
	a.state = next.state
	a.findings.refresh()
	if a.state.Settled && !before.Settled {
		a.ready(a.state.Elapsed - a.feed.settledAt)
		a.feed.settledAt = a.state.Elapsed
	}
}

// longRun is how long calls must have taken for the person to have looked away.
const longRun = 15 * time.Second

func (a *app) ready(took time.Duration) {
	if !a.input.touched && a.scope() == inReviewers {
		a.showResults()
	}
	if took < longRun || a.options.NoBell {
		return
	}
	text := "moot: ready, " + render.Count(len(a.state.Clusters), "finding")
	if a.state.AllFailed() {
		text = "moot: every reviewer failed"
	} else if !a.state.Complete() {
		text += ", but incomplete"
	}
	a.emit(terminal.Alert(text))
}

func (a *app) showResults() {
	switch {
	case a.state.AllFailed():
	case a.state.Settings.NoReview:
		a.show(inSummary)
	default:
		a.show(inFindings)
	}
}
