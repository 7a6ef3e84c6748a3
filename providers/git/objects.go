package git

import (
	"bytes"
	"context"
	"encoding/hex"
	"fmt"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/moot/moot/pipeline/diff"
)

// object is a blob, a tree or a commit. data is nil for a blob over diff.MaxFileBytes.
type object struct {
	size int64
	data []byte
}

func (o object) tooLarge() bool { return o.data == nil && o.size > 0 }

func readObject(ctx context.Context, from backend, id string) (found object, err error) {
	err = from.read(ctx, []string{id}, func(_ int, o object) error {
		found = o
		return nil
	})
	return found, err
}

// commit is parsed here, as are trees, because go-git's types hold only SHA-1 IDs.
type commit struct {
	id, tree            string
	parents             []string
	author, subject     string
	message             string
	authored, committed time.Time
}

func readCommits(ctx context.Context, from backend, ids ...string) ([]commit, error) {
	commits := make([]commit, len(ids))
	err := from.read(ctx, ids, func(i int, o object) error {
		commits[i] = parseCommit(ids[i], string(o.data))
		if commits[i].tree == "" {
			return fmt.Errorf("%.12s is not a commit", ids[i])
		}
		return nil
	})
	return commits, err
}

func readCommit(ctx context.Context, from backend, id string) (commit, error) {
	commits, err := readCommits(ctx, from, id)
	return commits[0], err
}

func parseCommit(id, text string) commit {
	header, message, _ := strings.Cut(text, "\n\n")
	subject, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
	c := commit{id: id, subject: strings.ToValidUTF8(strings.TrimSpace(subject), "\ufffd")}
	c.message = strings.ToValidUTF8(strings.TrimSpace(message), "\ufffd")
	for line := range strings.SplitSeq(header, "\n") {
		switch key, value, _ := strings.Cut(line, " "); key {
		case "tree":
			c.tree = value
		case "parent":
			c.parents = append(c.parents, value)
		case "author":
			c.author, c.authored = parseSignature(value)
		case "committer":
			_, c.committed = parseSignature(value)
		}
	}
	return c
}

func parseSignature(text string) (name string, when time.Time) {
	name, _, _ = strings.Cut(text, " <")
	stamp, _, _ := strings.Cut(strings.TrimSpace(text[strings.LastIndex(text, ">")+1:]), " ")
	seconds, _ := strconv.ParseInt(stamp, 10, 64)
	return strings.ToValidUTF8(name, "\ufffd"), time.Unix(seconds, 0)
}

const folderMode diff.Mode = 0o40000

// entry is a file or a folder in a commit, the index or the work tree. The zero entry is one that is not there.
type entry struct {
	// path is escaped, as in a diff.File.
	path string
	mode diff.Mode
	id   string
	// onDisk says that the content is to be read from the work tree.
	onDisk bool
}

func (e entry) isFolder() bool { return e.mode == folderMode }

func (e entry) isRegular() bool { return e.mode == diff.Regular || e.mode == diff.Executable }

// parseMode also mends the modes that early versions of git wrote, such as 100664.
func parseMode(octal string) diff.Mode {
	n, _ := strconv.ParseUint(octal, 8, 32)
	switch mode := diff.Mode(n); mode {
	case folderMode, diff.Symlink, diff.Submodule:
		return mode
	}
	if n&0o100 != 0 {
		return diff.Executable
	}
	return diff.Regular
}

// readFolders lists each of the folders.
func readFolders(ctx context.Context, from backend, folders ...entry) ([][]entry, error) {
	ids := make([]string, len(folders))
	for i, folder := range folders {
		ids[i] = folder.id
	}
	lists := make([][]entry, len(folders))
	err := from.read(ctx, ids, func(i int, o object) (err error) {
		lists[i], err = parseTree(folders[i], o.data)
		return err
	})
	return lists, err
}

func parseTree(folder entry, data []byte) ([]entry, error) {
	var entries []entry
	for idBytes := len(folder.id) / 2; len(data) > 0; {
		head, rest, _ := bytes.Cut(data, []byte{0})
		mode, name, _ := strings.Cut(string(head), " ")
		if len(rest) < idBytes || name == "" || name == "." || name == ".." || strings.Contains(name, "/") {
			return nil, fmt.Errorf("the tree %.12s is damaged: `git fsck` says more", folder.id)
		}
		entries = append(entries, entry{
			path: path.Join(folder.path, diff.EscapePath(name)), mode: parseMode(mode), id: hex.EncodeToString(rest[:idBytes]),
		})
		data = rest[idBytes:]
	}
	return entries, nil
}
