// Package config reads the user's configuration and a repository's .moot.yaml.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"gopkg.in/yaml.v3"

	"github.com/moot/moot/pipeline/finding"
)

// RepositoryFile is the name of a repository's own settings.
const RepositoryFile = ".moot.yaml"

// Rules are the settings that a repository may make too: none of them runs or reaches anything.
type Rules struct {
	Lenses    []Lens    `yaml:"lenses"`
	Guidance  []string  `yaml:"guidance"`
	Ignore    []Glob    `yaml:"ignore"`
	Threshold *Fraction `yaml:"threshold"`
	Gate      string    `yaml:"gate" oneof:"any majority"`
}

// Config is the user's configuration.
type Config struct {
	CLIs []Reviewer `yaml:"clis"`
	// Summarizers stand in for CLIs in `moot summary`, and wherever there are no CLIs.
	Summarizers []Reviewer `yaml:"summarizers"`

	Rules
	Include      []Glob `yaml:"include"`
	Summary      string `yaml:"summary" oneof:"merge vote off"`
	Walkthrough  bool   `yaml:"walkthrough"`
	RelatedCode  *bool  `yaml:"related_code"`
	BudgetTokens *int   `yaml:"budget_tokens"`

	Theme string              `yaml:"theme"`
	Keys  map[string][]string `yaml:"keys"`
	Mouse *bool               `yaml:"mouse"`
	Bell  *bool               `yaml:"bell"`
	ASCII bool                `yaml:"ascii"`

	Traces Traces `yaml:"traces"`

	// Path is the file, whether or not it exists.
	Path string
}

// Traces says where OpenTelemetry traces go.
type Traces struct {
	Endpoint string `yaml:"endpoint"`
	// Content adds prompts and replies.
	Content bool `yaml:"content"`
}

// Load reads the file at path. Unless it is required, a missing file is an empty configuration.
func Load(path string, required bool) (*Config, error) {
	config := &Config{Path: path}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) && !required {
		if stray := misnamed(os.DirFS(filepath.Dir(path)), filepath.Base(path)); stray != "" {
			return nil, fmt.Errorf("%s is not read; rename it to %s", filepath.Join(filepath.Dir(path), stray), filepath.Base(path))
		}
		return config, nil
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the configuration: %w", err)
	}
	defer file.Close()
	if err := decode(path, file, config); err != nil {
		return nil, err
	}
	for _, reviewers := range [][]Reviewer{config.CLIs, config.Summarizers} {
		for i := range reviewers {
			reviewers[i].Cmd.locate(filepath.Dir(path), ".")
		}
	}
	return config, nil
}

// misnamed finds a file that was meant to have the name. Passing over it would send code to reviewers that the person
// did not choose, or send files that they meant to ignore.
func misnamed(folder fs.FS, name string) string {
	for _, other := range []string{strings.TrimSuffix(name, ".yaml") + ".yml", name + ".txt"} {
		if _, err := fs.Stat(folder, other); err == nil {
			return other
		}
	}
	return ""
}

func (c *Config) check() (key string, err error) {
	if name := repeatedName(c.CLIs); name != "" {
		return "clis", fmt.Errorf("two reviewers are called %q; give each a name of its own", name)
	}
	if name := repeatedName(c.Summarizers); name != "" {
		return "summarizers", fmt.Errorf("two reviewers are called %q; give each a name of its own", name)
	}
	return "", nil
}

// LoadRules reads RepositoryFile from a commit's files. The error names what it had to leave out; the rest of the
// rules is still good, so that a broken file cannot block the change that mends it.
func LoadRules(files fs.FS) (Rules, error) {
	var rules Rules
	file, err := files.Open(RepositoryFile)
	if errors.Is(err, fs.ErrNotExist) {
		if stray := misnamed(files, RepositoryFile); stray != "" {
			return rules, fmt.Errorf("%s; rename it to %s", stray, RepositoryFile)
		}
		return rules, nil
	}
	if err != nil {
		return rules, err
	}
	defer file.Close()
	err = decode(RepositoryFile, file, &rules)
	return rules, err
}

// Lens is a lens of the user's own, or just the name of one.
type Lens struct {
	Name   string `yaml:"name"`
	Prompt string `yaml:"prompt"`
}

func (l *Lens) fromScalar(text string) { l.Name = text }

func (l *Lens) check() (key string, err error) {
	l.Name = strings.ToLower(strings.TrimSpace(l.Name))
	builtIn := slices.ContainsFunc(finding.DefaultLenses(), func(lens finding.Lens) bool { return lens.Name == l.Name })
	switch {
	case l.Name == "":
		return "name", errors.New("a lens needs a name")
	case l.Prompt == "" && !builtIn:
		return "prompt", fmt.Errorf("%q is not bugs, security, performance or tests, so it needs a prompt that says what to look for", l.Name)
	}
	return "", nil
}

// Lenses layers lists of lenses over the default ones. A lens with a prompt is added, or replaces its namesake.
// A list that names built-in lenses without a prompt drops the other built-in ones.
func Lenses(lists ...[]Lens) []finding.Lens {
	lenses := finding.DefaultLenses()
	for _, list := range lists {
		if slices.ContainsFunc(list, func(lens Lens) bool { return lens.Prompt == "" }) {
			lenses = slices.DeleteFunc(lenses, func(lens finding.Lens) bool {
				return slices.Contains(finding.DefaultLenses(), lens) && !slices.Contains(list, Lens{Name: lens.Name})
			})
		}
		for _, lens := range list {
			named := func(other finding.Lens) bool { return other.Name == lens.Name }
			at := slices.IndexFunc(lenses, named)
			switch {
			case at >= 0 && lens.Prompt != "":
				lenses[at].Prompt = lens.Prompt
			case lens.Prompt != "":
				lenses = append(lenses, finding.Lens(lens))
			case at < 0:
				defaults := finding.DefaultLenses()
				lenses = append(lenses, defaults[slices.IndexFunc(defaults, named)])
			}
		}
	}
	return lenses
}

// Glob is a pattern of paths.
type Glob string

// windowsSeparator is a backslash that escapes nothing.
var windowsSeparator = regexp.MustCompile(`\\(\w|\*[*.]|$)`)

// UnmarshalYAML refuses a pattern that could never match.
func (g *Glob) UnmarshalYAML(node *yaml.Node) error {
	switch {
	case strings.HasPrefix(node.Value, "!"):
		return fmt.Errorf("%q: a pattern cannot be negated; list it under include in your own configuration", node.Value)
	case windowsSeparator.MatchString(node.Value):
		return fmt.Errorf("%s: separate folders with /", node.Value)
	case strings.Contains(node.Value, ", "):
		return fmt.Errorf(`%q: write several patterns as a list, such as ["docs/**", "*.snap"]`, node.Value)
	case node.Kind != yaml.ScalarNode || !doublestar.ValidatePattern(node.Value):
		return errors.New(`expected a pattern such as "docs/**" or "*.snap"`)
	}
	*g = Glob(node.Value)
	return nil
}

// Fraction is a number from 0 to 1.
type Fraction float64

// UnmarshalYAML refuses a number outside the range.
func (f *Fraction) UnmarshalYAML(node *yaml.Node) error {
	var value float64
	if err := yaml.Unmarshal([]byte(node.Value), &value); err != nil || node.Value == "" || !(value >= 0 && value <= 1) {
		return fmt.Errorf("expected a number from 0 to 1, such as 0.7, not %q", node.Value)
	}
	*f = Fraction(value)
	return nil
}
