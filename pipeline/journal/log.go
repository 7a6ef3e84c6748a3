package journal

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

const journalName = "journal.jsonl"

// Log is a run's journal. Several goroutines and several processes may use one at once: each append holds a lock,
// and first reads what the others wrote. The zero Log lives in memory.
type Log struct {
	dir string

	mu     sync.Mutex
	events []Event
	offset int64 // of the first byte not yet read
	lines  int
	blobs  map[string][]byte
	held   map[string]bool

	foldMu sync.Mutex
	groups grouping
	state  *State
	folded int
}

// Create makes the folder of a new run, private to the user. The run exists once its first event is appended.
func Create(dir string) (*Log, error) {
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return nil, err
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, err
	}
	return &Log{dir: dir}, os.Mkdir(filepath.Join(dir, blobFolder), 0o700)
}

// Open reads the run in dir.
func Open(dir string) (*Log, error) {
	l := &Log{dir: dir}
	if _, err := l.Refresh(); err != nil {
		return nil, err
	}
	if len(l.events) == 0 || l.events[0].Started == nil {
		return nil, fmt.Errorf("%s does not begin with the start of a run; start a new review", l.path())
	}
	if format := l.events[0].Started.Format; format > Format {
		return nil, fmt.Errorf("%s has format %d, and this moot reads up to %d; upgrade moot", l.path(), format, Format)
	}
	if rules := l.events[0].Started.Rules; rules > CurrentRules() {
		return nil, fmt.Errorf("%s was judged by rules %d, and this moot knows up to %d; upgrade moot", l.path(), rules, CurrentRules())
	}
	// A moot that was killed could not say that it stopped.
	if last := l.events[len(l.events)-1]; !last.Settled && !l.Driven() {
		l.events = append(l.events, Event{At: last.At, Paused: true})
	}
	return l, nil
}

func (l *Log) path() string { return filepath.Join(l.dir, journalName) }

// Started returns the first event.
func (l *Log) Started() *Started {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.events[0].Started
}

// State folds the events read so far. It returns the same pointer until there are more.
func (l *Log) State() *State {
	l.foldMu.Lock()
	defer l.foldMu.Unlock()
	l.mu.Lock()
	events := slices.Clip(l.events)
	l.mu.Unlock()
	if l.state == nil || l.folded != len(events) {
		l.state, l.folded = fold(events, &l.groups), len(events)
	}
	return l.state
}

// Refresh reads the events that other processes have appended, and reports whether there were any.
func (l *Log) Refresh() (bool, error) {
	if l.dir == "" {
		return false, nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	file, err := os.Open(l.path())
	if err != nil {
		return false, err
	}
	defer file.Close()
	before := len(l.events)
	err = l.catchUp(file)
	return len(l.events) > before, err
}

// catchUp reads whole lines only: a line without its end is still being written, or was torn by a crash.
func (l *Log) catchUp(file *os.File) error {
	data, err := io.ReadAll(io.NewSectionReader(file, l.offset, math.MaxInt64-l.offset))
	if err != nil {
		return err
	}
	for line := range bytes.Lines(data[:bytes.LastIndexByte(data, '\n')+1]) {
		l.offset += int64(len(line))
		l.lines++
		var event Event
		if json.Unmarshal(line, &event) != nil {
			event = Event{damaged: l.lines}
		}
		l.events = append(l.events, event)
	}
	return nil
}

// Append adds events, stamping those without a time. What would cost money or thought to redo is on the disk when
// it returns.
func (l *Log) Append(events ...Event) error {
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	events = slices.Clone(events)
	for i := range events {
		if events[i].At.IsZero() {
			events[i].At = time.Now().UTC()
		}
		if err := encoder.Encode(events[i]); err != nil {
			return err
		}
	}
	if l.dir == "" {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.events = append(l.events, events...)
		return nil
	}
	if err := l.write(lines.Bytes(), slices.ContainsFunc(events, Event.precious)); err != nil {
		return fmt.Errorf("cannot write the run: %w; what was saved before is safe, so fix that and resume", err)
	}
	return nil
}

// precious tells the events that are worth a flush from those that a resumed run works out again.
func (e Event) precious() bool {
	return e.Finished != nil || e.Decided != nil || e.Undone || e.Publication != nil
}

func (l *Log) write(lines []byte, flush bool) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), appendPatience)
	defer cancel()
	unlock, err := l.lockFile(ctx, "append", time.Millisecond)
	if err != nil {
		return fmt.Errorf("another moot keeps it locked: %w", err)
	}
	defer unlock()

	file, err := os.OpenFile(l.path(), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := l.catchUp(file); err != nil {
		return err
	}
	// Under the lock, anything past the last whole line is torn, and was never acknowledged.
	if err := file.Truncate(l.offset); err != nil {
		return err
	}
	_, err = file.WriteAt(lines, l.offset)
	if err == nil && flush {
		err = file.Sync()
	}
	return errors.Join(err, l.catchUp(file))
}
