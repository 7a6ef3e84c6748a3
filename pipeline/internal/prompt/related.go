package prompt

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/moot/moot/pipeline/diff"
	"github.com/moot/moot/pipeline/internal/filename"
)

// readable is a file that reviewers read, with its place among its relatives: its folders, then its subject.
type readable struct {
	*sheet
	family []string
}

// readables orders the files that reviewers read by folder, with each test after its source wherever that lies.
func (b Builder) readables(room weight) []readable {
	var files []readable
	sources := map[string][]string{}
	for i := range b.Change.Files {
		if file := &b.Change.Files[i]; file.Skipped == "" && len(file.Hunks) > 0 {
			files = append(files, readable{sheet: newSheet(file, room)})
			if name, test := filename.Subject(file.Path); !test {
				sources[name] = append(sources[name], path.Dir(file.Path))
			}
		}
	}
	for i, file := range files {
		folder := path.Dir(file.file.Path)
		name, test := filename.Subject(file.file.Path)
		if test && len(sources[name]) == 1 {
			folder = sources[name][0]
		}
		// The slash sorts a folder's own files together, and tells a subject from a folder of its name.
		files[i].family = append(strings.Split(folder, "/"), "/"+name)
	}
	slices.SortFunc(files, func(a, b readable) int {
		if order := slices.Compare(a.family, b.family); order != 0 {
			return order
		}
		return cmp.Or(testRank(a.file)-testRank(b.file), cmp.Compare(a.file.Path, b.file.Path))
	})
	return files
}

func testRank(file *diff.File) int {
	if _, test := filename.Subject(file.Path); test {
		return 1
	}
	return 0
}

// kinship counts the leading parts that two families share.
func kinship(a, b []string) (shared int) {
	for shared < min(len(a), len(b)) && a[shared] == b[shared] {
		shared++
	}
	return shared
}
