package git

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/moot/moot/pipeline/diff"
)

var errFileTooLarge = fmt.Errorf("the file is over %d MB", diff.MaxFileBytes>>20)

// Tree returns the files of a commit, given by its ID. The tree of "" is empty.
func (r *Repo) Tree(commit string) fs.FS {
	tree := treeFiles(context.Background(), r.backend, commit)
	tree.stored = r.withoutDownloads()
	return tree
}

// Index returns the staged files, as they are at the first use.
func (r *Repo) Index() fs.FS {
	return r.listedFiles(func() ([]entry, error) { return r.stagedEntries(context.Background()) })
}

// WorkTree returns the tracked files and the untracked ones that are not ignored, as they are at the first use.
func (r *Repo) WorkTree() fs.FS {
	return r.listedFiles(func() ([]entry, error) { return r.workEntries(context.Background()) })
}

// files is a file system that holds only what git lists. A link leads to another of its files or nowhere, and a
// submodule is an empty folder.
type files struct {
	root    func() (entry, error)
	list    func(folder entry) ([]entry, error)
	content func(file entry) (object, error)
	// stored is where the files that are not on disk are, without any download.
	stored  backend
	folders sync.Map // by path, the sorted []entry of each folder that has been listed
}

func treeFiles(ctx context.Context, from backend, commit string) *files {
	return &files{
		root: sync.OnceValues(func() (entry, error) { return rootOf(ctx, from, commit) }),
		list: func(folder entry) ([]entry, error) {
			if folder.id == "" {
				return nil, nil
			}
			lists, err := readFolders(ctx, from, folder)
			return lists[0], err
		},
		content: func(file entry) (object, error) { return readObject(ctx, from, file.id) },
	}
}

func rootOf(ctx context.Context, from backend, commit string) (entry, error) {
	root := entry{path: ".", mode: folderMode}
	if commit == "" {
		return root, nil
	}
	if !isID(commit) {
		return root, fmt.Errorf("%q is not a commit's ID", commit)
	}
	c, err := readCommit(ctx, from, commit)
	root.id = c.tree
	return root, err
}

func isID(text string) bool {
	return (len(text) == 40 || len(text) == 64) && strings.Trim(text, "0123456789abcdef") == ""
}

func (r *Repo) listedFiles(list func() ([]entry, error)) *files {
	byFolder := sync.OnceValues(func() (map[string][]entry, error) {
		entries, err := list()
		children := map[string][]entry{".": nil}
		for _, e := range entries {
			for known := false; !known && fs.ValidPath(e.path); e = (entry{path: path.Dir(e.path), mode: folderMode}) {
				parent := path.Dir(e.path)
				_, known = children[parent]
				children[parent] = append(children[parent], e)
			}
		}
		return children, err
	})
	return &files{
		stored: r.withoutDownloads(),
		root:   func() (entry, error) { return entry{path: ".", mode: folderMode}, nil },
		list: func(folder entry) ([]entry, error) {
			children, err := byFolder()
			return children[folder.path], err
		},
		content: func(file entry) (object, error) {
			if file.onDisk {
				return r.readDisk(file.path)
			}
			return readObject(context.Background(), r.backend, file.id)
		},
	}
}

func (f *files) children(folder entry) ([]entry, error) {
	if !folder.isFolder() {
		return nil, nil
	}
	if known, ok := f.folders.Load(folder.path); ok {
		return known.([]entry), nil
	}
	listed, err := f.list(folder)
	if err != nil {
		return nil, err
	}
	listed = slices.DeleteFunc(slices.Clone(listed), func(e entry) bool { return strings.EqualFold(path.Base(e.path), ".git") })
	slices.SortFunc(listed, func(a, b entry) int { return strings.Compare(a.path, b.path) })
	f.folders.Store(folder.path, listed)
	return listed, nil
}

func (f *files) lookUp(name string) (entry, error) {
	if !fs.ValidPath(name) {
		return entry{}, fs.ErrInvalid
	}
	if name == "." {
		return f.root()
	}
	folder, err := f.lookUp(path.Dir(name))
	if err != nil {
		return entry{}, err
	}
	children, err := f.children(folder)
	i, found := slices.BinarySearchFunc(children, name, func(e entry, name string) int { return strings.Compare(e.path, name) })
	if !found {
		return entry{}, cmp.Or(err, fs.ErrNotExist)
	}
	return children[i], nil
}

func (f *files) follow(name string) (entry, error) {
	const maxLinks = 8
	for range maxLinks {
		found, err := f.lookUp(name)
		if err != nil || found.mode != diff.Symlink {
			return found, err
		}
		link, err := f.content(found)
		if err != nil {
			return entry{}, err
		}
		target := diff.EscapePath(string(link.data))
		if name = path.Join(path.Dir(name), target); path.IsAbs(target) || !fs.ValidPath(name) {
			break
		}
	}
	return entry{}, fs.ErrNotExist
}

func (f *files) Open(name string) (fs.File, error) {
	found, err := f.follow(name)
	if err != nil {
		return nil, pathError("open", name, err)
	}
	info := fileInfo{name: path.Base(name), entry: found}
	if info.IsDir() {
		children, err := f.children(found)
		if err != nil {
			return nil, pathError("open", name, err)
		}
		return &openFolder{info: info, files: f, unread: children}, nil
	}
	o, err := f.content(found)
	if o.tooLarge() {
		err = errFileTooLarge
	}
	if err != nil {
		return nil, pathError("open", name, err)
	}
	info.size = o.size
	return &openFile{info: info, Reader: bytes.NewReader(o.data)}, nil
}

func (f *files) Stat(name string) (fs.FileInfo, error) { return f.stat(name, f.follow) }

func (f *files) Lstat(name string) (fs.FileInfo, error) { return f.stat(name, f.lookUp) }

func (f *files) stat(name string, find func(string) (entry, error)) (fs.FileInfo, error) {
	found, err := find(name)
	info := fileInfo{name: path.Base(name), entry: found}
	if err == nil && !info.IsDir() {
		var o object
		o, err = f.content(found)
		info.size = o.size
	}
	if err != nil {
		return nil, pathError("stat", name, err)
	}
	return info, nil
}

func (f *files) ReadLink(name string) (string, error) {
	found, err := f.lookUp(name)
	if err != nil || found.mode != diff.Symlink {
		return "", pathError("readlink", name, cmp.Or(err, fs.ErrInvalid))
	}
	link, err := f.content(found)
	return diff.EscapePath(string(link.data)), err
}

func pathError(op, name string, err error) error { return &fs.PathError{Op: op, Path: name, Err: err} }
