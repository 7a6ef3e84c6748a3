package pipeline

import (
	"slices"

	"github.com/moot/moot/pipeline/diff"
	"github.com/moot/moot/pipeline/journal"
)

const readBefore = "unchanged since the last run"

// readers says what each reviewer has read, in this run or those before it, and so need not read of the next change.
func (r *Run) readers(next *diff.Change) (readers []journal.EarlierReader) {
	state := r.State()
	var names []string
	for _, reviewer := range state.Reviewers {
		names = append(names, reviewer.Name)
	}
	if state.Earlier != nil {
		for _, reader := range state.Earlier.Readers {
			if !slices.Contains(names, reader.Name) {
				names = append(names, reader.Name)
			}
		}
	}
	for _, name := range names {
		reader := journal.EarlierReader{Name: name, Seen: r.seenBy(state, name)}
		if len(reader.Seen) == 0 {
			continue
		}
		for _, file := range unseen(next, reader.Seen).Files {
			if file.Skipped == readBefore {
				reader.Files = append(reader.Files, file.Path)
			}
		}
		readers = append(readers, reader)
	}
	return readers
}

func (r *Run) seenBy(state *journal.State, name string) (seen []string) {
	before := map[string]int{}
	// An earlier run that does not say who read what may have counted a reviewer that failed.
	if state.Earlier != nil && len(state.Earlier.Readers) > 0 {
		for _, digest := range state.Earlier.Reader(name).Seen {
			before[digest]++
		}
	}
	reviewer := state.Reviewer(name)
	for i := range r.change.Files {
		file := &r.change.Files[i]
		whole := reviewer != nil && reviewer.HasRead(file.Path)
		for _, digest := range digests(file) {
			if whole || before[digest] > 0 {
				seen = append(seen, digest)
				before[digest]--
			}
		}
	}
	return seen
}

func digests(file *diff.File) []string {
	var all []string
	for _, hunk := range file.Hunks {
		all = append(all, hunk.Digest(file.Path))
	}
	return all
}

// unseen returns the change without the hunks that have been seen. Its files keep their places.
func unseen(change *diff.Change, digestsSeen []string) *diff.Change {
	if len(digestsSeen) == 0 {
		return change
	}
	// Counted, since the same edit made once more elsewhere in a file is new.
	seen := map[string]int{}
	for _, digest := range digestsSeen {
		seen[digest]++
	}
	rest := &diff.Change{Files: slices.Clone(change.Files)}
	for i := range rest.Files {
		file := &rest.Files[i]
		if file.Skipped != "" || len(file.Hunks) == 0 {
			continue
		}
		now := map[string]int{}
		for _, digest := range digests(file) {
			now[digest]++
		}
		file.Hunks = slices.DeleteFunc(slices.Clone(file.Hunks), func(hunk diff.Hunk) bool {
			digest := hunk.Digest(file.Path)
			return now[digest] <= seen[digest]
		})
		if len(file.Hunks) == 0 {
			file.Skipped = readBefore
		}
	}
	return rest
}
