package git

import (
	"context"
	"errors"
)

// withoutDownloads is the backend for reading many files that nobody named. In a partial clone, git would fetch each
// one that it lacks, and go-git fetches none. It is nil where only git can read such a clone.
func (r *Repo) withoutDownloads() backend {
	if r.program == nil || !r.settings.partial() {
		return r.backend
	}
	if both, ok := r.backend.(assisted); ok {
		return both.library
	}
	return nil
}

var errEnough = errors.New("no more files are wanted")

// ReadEach visits, in order, those of the files that it can read without a download, until visit returns false.
func (f *files) ReadEach(ctx context.Context, names []string, visit func(name string, data []byte) bool) {
	var entries []entry
	for _, name := range names {
		if found, err := f.lookUp(name); err == nil && found.isRegular() && (found.onDisk || f.stored != nil) {
			entries = append(entries, found)
		}
	}
	// Batches are short, so that other readers get their turn.
	const batch = 256
	for len(entries) > 0 && ctx.Err() == nil {
		var ids []string
		for _, e := range entries[:min(len(entries), batch)] {
			if e.onDisk {
				break
			}
			ids = append(ids, e.id)
		}
		take := func(_ int, o object) error {
			name := entries[0].path
			if entries = entries[1:]; !o.tooLarge() && !visit(name, o.data) {
				return errEnough
			}
			return nil
		}
		var err error
		if len(ids) > 0 {
			err = f.stored.read(ctx, ids, take)
		} else if o, readErr := f.content(entries[0]); readErr == nil {
			err = take(0, o)
		} else {
			err = readErr
		}
		if errors.Is(err, errEnough) {
			return
		} else if err != nil && len(entries) > 0 {
			entries = entries[1:]
		}
	}
}
