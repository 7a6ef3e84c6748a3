// Package related finds the code that decides whether a change is right: the callers of what it changes, and the
// definitions of what it calls. It goes by names and indentation, so it can miss a use, or show a namesake.
package related

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/moot/moot/pipeline/diff"
)

// The bounds of a search. Files nearer to the change are read first.
const (
	maxFiles         = 4000
	maxSearchedBytes = 24 << 20
	maxFileBytes     = 512 << 10
	maxLineBytes     = 400
	// maxChangedLines bounds the part of a change that gets any related code.
	maxChangedLines = 50_000
	// maxNames bounds the names that are looked for, and maxUses the uses that are kept of each.
	maxNames = 20_000
	maxUses  = 60
	// shortestName leaves out names too short to mean one thing.
	shortestName = 3
)

// Index holds where a change's names are defined and used. It is safe for concurrent use.
type Index struct {
	change  *diff.Change
	changed map[string]*file
	// mentions are the names in each changed file's hunks.
	mentions map[string][]mention
	names    map[string]*places
}

// mention is a name in a hunk.
type mention struct {
	name string
	// index counts the file's hunk lines, as a diff.Part does.
	index int
	// site is where the name is called. It is zero for a name whose definition the hunk changes.
	site
	changes bool
}

// site is a word in a file.
type site struct {
	file         *file
	line, offset int
}

type places struct {
	// wantUses says that the change alters this name's definition.
	wantUses          bool
	definitions, uses []site
}

// BulkReader is a file system that reads many files faster together than one by one.
type BulkReader interface {
	// ReadEach visits, in order, those of the files that it can read without a download, until visit returns false.
	ReadEach(ctx context.Context, names []string, visit func(name string, data []byte) bool)
}

// New searches files, which is the repository as the change leaves it. Files that the rules skip are never read.
// What cannot be read only narrows the search.
func New(ctx context.Context, change *diff.Change, files fs.FS, rules diff.Rules) *Index {
	x := &Index{change: change, changed: map[string]*file{}, mentions: map[string][]mention{}, names: map[string]*places{}}
	var sources []*file
	lines := 0
	for i := range change.Files {
		changed := &change.Files[i]
		if lines >= maxChangedLines {
			break
		}
		if language := languageOf(changed.Path); language != nil && changed.Skipped == "" && len(changed.Hunks) > 0 {
			x.changed[changed.Path] = newFile(changed.Path, language, changed.Content)
			sources = append(sources, x.changed[changed.Path])
			x.note(changed)
			added, removed := changed.Stat()
			lines += added + removed
		}
	}
	if len(x.names) == 0 {
		return x
	}

	// Searching keeps pace with reading on a core of its own.
	queue := make(chan *file, 64)
	var searching sync.WaitGroup
	searching.Go(func() {
		for _, source := range sources {
			x.search(source)
		}
		for source := range queue {
			x.search(source)
		}
	})
	left := maxSearchedBytes
	readEach(ctx, files, x.candidates(files, rules), func(name string, data []byte) bool {
		left -= len(data)
		if len(data) <= maxFileBytes && utf8.Valid(data) {
			if text := string(data); rules.ByContent(name, text) == "" {
				queue <- newFile(name, languageOf(name), text)
			}
		}
		return left > 0 && ctx.Err() == nil
	})
	close(queue)
	searching.Wait()
	return x
}

// note records what a file's hunks change and call.
func (x *Index) note(changed *diff.File) {
	source := x.changed[changed.Path]
	add := func(m mention) {
		if len(m.name) < shortestName || statements[m.name] || x.names[m.name] == nil && len(x.names) >= maxNames {
			return
		}
		if x.names[m.name] == nil {
			x.names[m.name] = &places{}
		}
		x.names[m.name].wantUses = x.names[m.name].wantUses || m.changes
		x.mentions[changed.Path] = append(x.mentions[changed.Path], m)
	}
	index := -1
	for _, hunk := range changed.Hunks {
		near, inRun := hunk.NewStart, false
		for _, line := range hunk.Lines {
			index, near = index+1, cmp.Or(line.New, near)
			if line.Op == diff.Keep || len(line.Text) > maxLineBytes || depth(line.Text) < 0 {
				inRun = inRun && line.Op != diff.Keep
				continue
			}
			defined := source.language.defined(line.Text)
			if defined == "" && !inRun && depth(line.Text) > 0 {
				defined, _ = source.around(near)
			}
			inRun = true
			if !source.test {
				add(mention{name: defined, index: index, changes: true})
			}
			in, number := source, line.New
			if number == 0 || source.text == "" {
				in, number = source.withOnly(line.Text), 1
			}
			for start, end := range identifiers(line.Text) {
				if name := line.Text[start:end]; name != defined && source.language.calls(line.Text[end:]) {
					add(mention{name: name, index: index, site: site{in, number, start}})
				}
			}
		}
	}
}

// candidates lists the unchanged files in the change's languages: the nearest first, and tests after the rest.
func (x *Index) candidates(files fs.FS, rules diff.Rules) []string {
	spoken, inChange, folders := map[*language]bool{}, map[string]bool{}, map[string]bool{}
	for _, changed := range x.change.Files {
		inChange[changed.Path] = true
	}
	for _, source := range x.changed {
		spoken[source.language] = true
		for folder := path.Dir(source.path); !folders[folder]; folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	type candidate struct {
		name     string
		distance int
	}
	var found []candidate
	const farTest = 1 << 10
	// Folders are opened nearest first, so that a huge repository is not listed whole.
	for next := []candidate{{name: "."}}; len(next) > 0 && files != nil; next = next[1:] {
		folder := next[0]
		if len(found) >= maxFiles && folder.distance > 0 {
			break
		}
		entries, _ := fs.ReadDir(files, folder.name)
		for _, entry := range entries {
			name := path.Join(folder.name, entry.Name())
			switch {
			case entry.IsDir() && folders[name]:
				next = slices.Insert(next, 1, candidate{name, 0})
			case entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") && !diff.IsVendorFolder(entry.Name()):
				next = append(next, candidate{name, folder.distance + 1})
			case !entry.Type().IsRegular() || !spoken[languageOf(name)] || inChange[name] || rules.ByName(name) != "":
			case diff.IsTest(name):
				found = append(found, candidate{name, folder.distance + farTest})
			default:
				found = append(found, candidate{name, folder.distance})
			}
		}
	}
	slices.SortFunc(found, func(a, b candidate) int { return cmp.Or(a.distance-b.distance, cmp.Compare(a.name, b.name)) })
	var names []string
	for _, c := range found[:min(len(found), maxFiles)] {
		// A distant test is seldom shown, and tests are half of many repositories.
		if c.distance <= farTest+1 {
			names = append(names, c.name)
		}
	}
	return names
}

func readEach(ctx context.Context, files fs.FS, names []string, visit func(name string, data []byte) bool) {
	if bulk, ok := files.(BulkReader); ok {
		bulk.ReadEach(ctx, names, visit)
		return
	}
	for _, name := range names {
		if info, err := fs.Stat(files, name); err != nil || info.Size() > maxFileBytes {
			continue
		}
		if data, err := fs.ReadFile(files, name); err == nil && !visit(name, data) {
			return
		}
	}
}

// search finds the names in one file.
func (x *Index) search(source *file) {
	number := 0
	for line := range strings.Lines(source.text) {
		if number++; len(line) > maxLineBytes {
			continue
		}
		for start, end := range identifiers(line) {
			found := x.names[line[start:end]]
			switch {
			case found == nil:
			case source.language.defines(line[:start], line[end:]):
				found.definitions = append(found.definitions, site{source, number, start})
			case found.wantUses && len(found.uses) < maxUses && source.language.calls(line[end:]):
				found.uses = append(found.uses, site{source, number, start})
			}
		}
	}
}
