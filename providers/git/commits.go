package git

import (
	"context"
	"slices"
	"time"

	"github.com/moot/moot/pipeline/diff"
)

// Commit is one step of a history.
type Commit struct {
	ID      string
	Parents []string
	// Subject is the first line of Message. Both are untrusted.
	Subject, Message string
	Committed        time.Time
}

func (c commit) public() Commit {
	return Commit{ID: c.id, Parents: c.parents, Subject: c.subject, Message: c.message, Committed: c.committed}
}

// Commit reads the commit with that ID.
func (r *Repo) Commit(ctx context.Context, id string) (Commit, error) {
	c, err := readCommit(ctx, r.backend, id)
	return c.public(), err
}

// Commits lists up to limit of the newest commits that head has and base lacks. An empty base lacks them all.
func (r *Repo) Commits(ctx context.Context, base, head string, limit int) ([]Commit, error) {
	var next frontier
	// inBase holds every commit that the walk has met.
	inBase := map[string]bool{}
	meet := func(id string, fromBase bool) {
		was, met := inBase[id]
		inBase[id] = was || fromBase
		if !met && id != "" {
			_ = next.push(ctx, r.backend, id) // a shallow clone ends somewhere
		}
	}
	meet(head, false)
	meet(base, true)
	var commits []Commit
	own := func(c commit) bool { return !inBase[c.id] }
	for steps := 0; len(commits) < limit && steps < limit+maxWalk && slices.ContainsFunc(next, own) && ctx.Err() == nil; steps++ {
		c := next.pop()
		if own(c) {
			commits = append(commits, c.public())
		}
		for _, parent := range c.parents {
			meet(parent, !own(c))
		}
	}
	// Commits of the same second can come in either order.
	return slices.DeleteFunc(commits, func(c Commit) bool { return inBase[c.ID] }), ctx.Err()
}

// Touched lists the files in which a commit differs from its first parent.
func (r *Repo) Touched(ctx context.Context, c Commit) ([]string, error) {
	before, err := rootOf(ctx, r.backend, append(slices.Clip(c.Parents), "")[0])
	if err != nil {
		return nil, err
	}
	after, err := rootOf(ctx, r.backend, c.ID)
	if err != nil {
		return nil, err
	}
	pairs, err := changedFiles(ctx, r.backend, before, after, 2*diff.MaxFiles)
	var paths []string
	for _, p := range pairs {
		paths = append(paths, p.path())
	}
	slices.Sort(paths)
	return paths, err
}

// Blame returns the ID of the commit behind each of the lines from first to last of a file, as it is in a commit.
// An ID is empty where the line is older than the history that was searched.
func (r *Repo) Blame(ctx context.Context, commit, path string, first, last int) ([]string, error) {
	return r.backend.blame(ctx, commit, path, first, last)
}
