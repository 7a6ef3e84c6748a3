package pipeline

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/moot/moot/pipeline/diff"
	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/pipeline/model"
	"github.com/moot/moot/pipeline/publish"
)

// followEvery is how often a stored run looks for what other processes have appended.
const followEvery = 200 * time.Millisecond

// Run is one review, live or stored. It is safe for concurrent use, and other processes may have it open too.
type Run struct {
	store  Store
	log    *journal.Log
	logger *slog.Logger
	change *diff.Change
	// briefing is the target as the reviewers are shown it.
	briefing journal.Target

	// life ends when the run is closed, or with the error that stopped it.
	life       context.Context
	end        context.CancelCauseFunc
	background sync.WaitGroup
	resumed    atomic.Bool
	driving    atomic.Bool

	// events fires for the journal alone, and anything for streamed text too.
	events, anything signal
	streams          streams
}

var errClosed = errors.New("the run is closed")

func newRun(store Store, log *journal.Log, change *diff.Change) *Run {
	r := &Run{store: store, log: log, change: change, briefing: log.Started().Target}
	if pull := r.briefing.Pull; pull != nil {
		r.briefing.Pull = new(publish.WithoutOwn(*pull))
	}
	r.logger = cmp.Or(store.Log, slog.New(slog.DiscardHandler)).With("run", log.Started().ID)
	r.life, r.end = context.WithCancelCause(context.Background())
	if store.Runs != "" {
		r.background.Go(r.follow)
	}
	return r
}

func (r *Run) follow() {
	ticker := time.NewTicker(followEvery)
	defer ticker.Stop()
	for {
		select {
		case <-r.life.Done():
			return
		case <-ticker.C:
			if more, _ := r.log.Refresh(); more {
				r.announce()
			}
		}
	}
}

// State returns the run as it stands. The pointer stays the same while nothing happens.
func (r *Run) State() *journal.State { return r.log.State() }

// Change returns what is reviewed. The caller must not modify it.
func (r *Run) Change() *diff.Change { return r.change }

// Request returns the question that a call asked.
func (r *Run) Request(call journal.Call) (model.Request, error) {
	var request model.Request
	if call.Request == "" {
		return request, errors.New("nothing was asked: these answers came from the cache")
	}
	return request, r.log.Get(call.Request, &request)
}

// Watch returns a channel that fires after an event or streamed text. Changes that come close together fire it once.
func (r *Run) Watch() (changes <-chan struct{}, stop func()) { return r.anything.watch() }

// Wait returns the state once no call is left to make. With an error, it returns the state so far.
func (r *Run) Wait(ctx context.Context) (*journal.State, error) {
	changes, stop := r.events.watch()
	defer stop()
	for {
		if state := r.State(); state.Settled {
			return state, nil
		}
		select {
		case <-changes:
		case <-ctx.Done():
			return r.State(), ctx.Err()
		case <-r.life.Done():
			return r.State(), context.Cause(r.life)
		}
	}
}

// Err returns why the run stopped by itself, such as a full disk, or nil.
func (r *Run) Err() error {
	if err := context.Cause(r.life); !errors.Is(err, errClosed) {
		return err
	}
	return nil
}

// Driving reports whether this process makes the run's calls. Only then is there live text.
func (r *Run) Driving() bool { return r.driving.Load() }

// Resume makes the calls that an opened run still lacks, and any that commands add, until ctx ends or the run is
// closed. It returns at once. While another process is making them, it stands by, and takes over when that one stops.
// Reviewers are matched by name; files is as in Spec.
func (r *Run) Resume(ctx context.Context, reviewers []Reviewer, files fs.FS) {
	r.drive(ctx, reviewers, files, nil)
}

// drive runs the engine under the driver's lock, which the caller may already hold.
func (r *Run) drive(ctx context.Context, reviewers []Reviewer, files fs.FS, unlock func()) {
	if r.resumed.Swap(true) {
		return
	}
	r.driving.Store(unlock != nil)
	r.background.Go(func() {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(r.life, cancel)()
		if unlock == nil {
			var err error
			if unlock, err = r.log.Lock(ctx, journal.DriverLock); err != nil {
				return
			}
			r.driving.Store(true)
			r.fail(r.takeOver())
		}
		defer unlock()
		defer r.driving.Store(false)
		newEngine(ctx, r, reviewers, files).loop(ctx)
	})
}

// takeOver returns to the queue the calls that a killed driver left running.
func (r *Run) takeOver() error {
	if _, err := r.log.Refresh(); err != nil {
		return err
	}
	if state := r.State(); !state.Settled {
		return r.record(journal.Event{At: state.Updated, Paused: true})
	}
	r.announce()
	return nil
}

// Close ends the run's calls and waits until nothing of them is left. A stored run can be resumed.
func (r *Run) Close() error {
	r.end(errClosed)
	r.background.Wait()
	return r.Err()
}

func (r *Run) record(events ...journal.Event) error {
	defer r.announce()
	return r.log.Append(events...)
}

func (r *Run) announce() {
	r.events.fire()
	r.anything.fire()
}

// fail stops the run if err is not nil: an answer that cannot be stored is not worth paying for.
func (r *Run) fail(err error) {
	if err != nil {
		r.logger.Error("run stopped", "error", err)
		r.end(err)
		r.announce()
	}
}
