// Package eval measures reviewers on changes whose bugs and false alarms are known.
package eval

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/moot/moot/pipeline/diff"
)

// Builtin names the suite that is part of the program.
const Builtin = "builtin"

//go:embed suite/*.yaml
var builtinFiles embed.FS

// Suite is a set of cases, in the order of their names.
type Suite struct {
	Name  string
	Cases []Case
}

// Case is one change, with what is known about it.
type Case struct {
	// Name is that of its file, without the extension.
	Name        string
	Title       string
	Change      *diff.Change
	Bugs        []Label
	FalseAlarms []Label
	// Origin is set for a case from a repository's history.
	Origin *Origin
}

// Label is a bug, or a complaint that is tempting but wrong. Its lines count in the new file.
type Label struct {
	File    string `yaml:"file"`
	Line    int    `yaml:"line"`
	EndLine int    `yaml:"end_line"`
	Title   string `yaml:"title"`
	// Keywords are words of which a finding about this label would contain at least one.
	Keywords []string `yaml:"keywords"`
	// places stand in for all of the above but Title in a mined label, of which only the lines are known.
	places []Place
}

// Load reads the built-in suite, a folder of case files, or one such file.
func Load(name string) (Suite, error) {
	if name == Builtin {
		return loadFolder(name, builtinFiles, "suite")
	}
	info, err := os.Stat(name)
	if err != nil {
		return Suite{}, fmt.Errorf("no suite to read: %w; name a folder of case files, or %q", err, Builtin)
	}
	if info.IsDir() {
		return loadFolder(name, os.DirFS(name), ".")
	}
	only, err := loadCase(os.DirFS(filepath.Dir(name)), filepath.Base(name))
	if err != nil {
		return Suite{}, fmt.Errorf("%s: %w", name, err)
	}
	return Suite{Name: name, Cases: []Case{only}}, nil
}

func loadFolder(name string, files fs.FS, dir string) (Suite, error) {
	entries, err := fs.ReadDir(files, dir)
	if err != nil {
		return Suite{}, fmt.Errorf("reading the suite %s: %w", name, err)
	}
	suite := Suite{Name: name}
	for _, entry := range entries {
		extension := strings.ToLower(path.Ext(entry.Name()))
		if entry.IsDir() || strings.HasPrefix(entry.Name(), ".") || (extension != ".yaml" && extension != ".yml") {
			continue
		}
		c, err := loadCase(files, path.Join(dir, entry.Name()))
		if err != nil {
			return Suite{}, fmt.Errorf("%s: %w", filepath.Join(name, entry.Name()), err)
		}
		suite.Cases = append(suite.Cases, c)
	}
	if len(suite.Cases) == 0 {
		return Suite{}, fmt.Errorf("%s holds no .yaml file: a suite has one for each case", name)
	}
	return suite, nil
}

// caseFile keeps nodes, so that messages can give their lines.
type caseFile struct {
	Title       string      `yaml:"title"`
	Patch       yaml.Node   `yaml:"patch"`
	Bugs        []yaml.Node `yaml:"bugs"`
	FalseAlarms []yaml.Node `yaml:"false_alarms"`
}

func loadCase(files fs.FS, name string) (Case, error) {
	data, err := fs.ReadFile(files, name)
	if err != nil {
		return Case{}, err
	}
	file, err := decodeCase(data)
	if err != nil {
		return Case{}, err
	}
	change, err := diff.Parse(strings.NewReader(file.Patch.Value))
	if err == nil && len(change.Files) == 0 {
		err = errors.New("it changes no file")
	}
	if err != nil {
		return Case{}, fmt.Errorf("line %d: in the patch: %w", file.Patch.Line, err)
	}
	c := Case{Name: strings.TrimSuffix(path.Base(name), path.Ext(name)), Title: file.Title, Change: change}
	if c.Bugs, err = decodeLabels(file.Bugs, change); err != nil {
		return Case{}, err
	}
	c.FalseAlarms, err = decodeLabels(file.FalseAlarms, change)
	return c, err
}

func decodeCase(data []byte) (caseFile, error) {
	var document, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return caseFile{}, errors.New("the file is empty: a case needs a patch")
	} else if err != nil {
		return caseFile{}, err
	}
	if err := decoder.Decode(&second); err == nil && second.Content[0].Tag != "!!null" {
		return caseFile{}, fmt.Errorf("line %d: a second document starts; give each case a file of its own", second.Line)
	} else if err != nil && !errors.Is(err, io.EOF) {
		return caseFile{}, err
	}
	var file caseFile
	if err := decodeStrictly(document.Content[0], &file, "title", "patch", "bugs", "false_alarms"); err != nil {
		return caseFile{}, err
	}
	if strings.TrimSpace(file.Patch.Value) == "" {
		return caseFile{}, fmt.Errorf("line %d: there is no patch: write `patch: |` and indent a git diff below it", max(1, file.Patch.Line))
	}
	return file, nil
}

func decodeStrictly(node *yaml.Node, into any, keys ...string) error {
	if node.Kind != yaml.MappingNode {
		return fmt.Errorf("line %d: expected the keys %s", node.Line, strings.Join(keys, ", "))
	}
	for pair := range slices.Chunk(node.Content, 2) {
		if key := pair[0]; !slices.Contains(keys, key.Value) {
			return fmt.Errorf("line %d: unknown key %q: use %s", key.Line, key.Value, strings.Join(keys, ", "))
		}
	}
	err := node.Decode(into)
	if mismatch, ok := errors.AsType[*yaml.TypeError](err); ok {
		return errors.New(strings.NewReplacer("[]yaml.Node", "a list", "[]string", "a list").Replace(mismatch.Errors[0]))
	}
	return err
}

func decodeLabels(nodes []yaml.Node, change *diff.Change) ([]Label, error) {
	labels := make([]Label, len(nodes))
	for i := range nodes {
		if err := decodeStrictly(&nodes[i], &labels[i], "file", "line", "end_line", "title", "keywords"); err != nil {
			return nil, err
		}
		if null := nullInList(&nodes[i]); null != nil {
			return nil, fmt.Errorf("line %d: YAML reads %s as nothing: put the keyword in quotes", null.Line, cmp.Or(null.Value, "an empty item"))
		}
		if err := labels[i].check(change); err != nil {
			return nil, fmt.Errorf("line %d: %w", nodes[i].Line, err)
		}
	}
	return labels, nil
}

// nullInList finds what the decoder would drop in silence: "null" is a likely keyword.
func nullInList(label *yaml.Node) *yaml.Node {
	for _, value := range label.Content {
		for _, item := range value.Content {
			if item.Tag == "!!null" {
				return item
			}
		}
	}
	return nil
}

// check refuses a label that no finding could match, or that every finding would.
func (l Label) check(change *diff.Change) error {
	file := change.File(l.File)
	switch {
	case file == nil:
		return fmt.Errorf("the patch has no file %q", l.File)
	case !shows(file, l.Line):
		return fmt.Errorf("the patch does not show line %d of %s: count lines in the new file", l.Line, l.File)
	case l.EndLine != 0 && l.EndLine < l.Line:
		return fmt.Errorf("end_line %d comes before line %d", l.EndLine, l.Line)
	case strings.TrimSpace(l.Title) == "":
		return errors.New("the label has no title, by which the report could name it")
	case len(l.Keywords) == 0 || slices.ContainsFunc(l.Keywords, func(word string) bool { return strings.TrimSpace(word) == "" }):
		return errors.New("keywords must list at least one word, and no empty one")
	default:
		return nil
	}
}

func shows(file *diff.File, number int) bool {
	return number > 0 && slices.ContainsFunc(file.Hunks, func(hunk diff.Hunk) bool {
		return slices.ContainsFunc(hunk.Lines, func(line diff.Line) bool { return line.Op != diff.Remove && line.New == number })
	})
}
