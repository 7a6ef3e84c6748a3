package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/go-git/go-billy/v5/osfs"
	gogit "github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"

	"github.com/moot/moot/pipeline/diff"
)

// library is the backend that needs only go-git.
type library struct {
	location
	settings settings

	mu     sync.Mutex // go-git is not safe for concurrent use
	store  *store
	closed bool
}

// store is the repository's storage with those that it borrows objects from. go-git would load their indexes anew
// for every object.
type store struct {
	*filesystem.Storage
	alternates []*filesystem.Storage
}

func newLibrary(at location, config settings) *library {
	return &library{location: at, settings: config, store: newStore(at)}
}

// objectCacheSize is enough for the bases of deltas. Most objects are read once, and go-git would keep 96 MB of them.
const objectCacheSize = 8 * cache.MiByte

func newStore(at location) *store {
	objects := cache.NewObjectLRU(objectCacheSize)
	options := filesystem.Options{KeepDescriptors: true, LargeObjectThreshold: diff.MaxFileBytes}
	files := dotgit.NewRepositoryFilesystem(osfs.New(at.gitDir), osfs.New(at.commonDir))
	s := &store{Storage: filesystem.NewStorageWithOptions(files, objects, options)}
	alternates, _ := os.ReadFile(filepath.Join(at.commonDir, "objects", "info", "alternates"))
	for line := range strings.Lines(string(alternates)) {
		gitDir := filepath.Dir(absolute(filepath.Join(at.commonDir, "objects"), strings.TrimSpace(line)))
		s.alternates = append(s.alternates, filesystem.NewStorageWithOptions(osfs.New(gitDir), objects, options))
	}
	return s
}

func (s *store) EncodedObject(kind plumbing.ObjectType, id plumbing.Hash) (plumbing.EncodedObject, error) {
	for _, alternate := range s.alternates {
		if found, err := alternate.EncodedObject(kind, id); err == nil {
			return found, nil
		}
	}
	return s.Storage.EncodedObject(kind, id)
}

func (s *store) close() error {
	err := s.Close()
	for _, alternate := range s.alternates {
		err = errors.Join(err, alternate.Close())
	}
	return err
}

func (l *library) references(context.Context) (references, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	refs := references{commits: map[string]string{}, aliases: map[string]string{}}
	all, err := l.store.IterReferences()
	if err != nil {
		return refs, fmt.Errorf("cannot read the branches: %w", err)
	}
	err = all.ForEach(func(ref *plumbing.Reference) error {
		name, symbolic := ref.Name().String(), ref.Type() == plumbing.SymbolicReference
		switch {
		case ref.Name() == plumbing.HEAD && symbolic:
			refs.branch = ref.Target().String()
		case ref.Name() == plumbing.HEAD:
			refs.head = ref.Hash().String()
		case !ref.Name().IsBranch() && !ref.Name().IsRemote():
		case symbolic:
			refs.aliases[name] = ref.Target().String()
		case !ref.Hash().IsZero() && !strings.HasSuffix(name, ".lock"):
			refs.commits[name] = ref.Hash().String()
		}
		return nil
	})
	if refs.branch != "" {
		refs.head = refs.commits[refs.branch]
	}
	return refs, err
}

func (l *library) resolve(_ context.Context, revision string) (string, error) {
	if strings.Contains(revision, "@{") || strings.Contains(revision, ":") { // go-git would pass over that part
		return "", needsGit(fmt.Sprintf("only git understands %q", revision))
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	// gogit.Open would refuse configurations that do not matter here.
	id, err := (&gogit.Repository{Storer: l.store}).ResolveRevision(plumbing.Revision(revision))
	if err != nil {
		return "", errNoRevision
	}
	return id.String(), nil
}

func (l *library) read(ctx context.Context, ids []string, visit func(int, object) error) error {
	for i, id := range ids {
		if err := ctx.Err(); err != nil {
			return err
		}
		o, err := l.object(id)
		if err != nil {
			return fmt.Errorf("cannot read %.12s (%w), as happens %w", id, err, needsGit("in partial clones and after `git maintenance`"))
		}
		if err := visit(i, o); err != nil {
			return err
		}
	}
	return nil
}

func (l *library) object(id string) (object, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return object{}, errClosed
	}
	found, err := l.store.EncodedObject(plumbing.AnyObject, plumbing.NewHash(id))
	if err != nil {
		return object{}, err
	}
	o := object{size: found.Size()}
	if o.size > diff.MaxFileBytes && found.Type() == plumbing.BlobObject {
		return o, nil
	}
	if o.size > diff.MaxChangeBytes {
		return o, diff.ErrTooLarge
	}
	content, err := found.Reader()
	if err != nil {
		return o, err
	}
	defer content.Close()
	o.data = make([]byte, o.size)
	_, err = io.ReadFull(content, o.data)
	return o, err
}

func (l *library) close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return nil
	}
	l.closed = true
	return l.store.close()
}
