package main

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/moot/moot/cmd/moot/internal/config"
	"github.com/moot/moot/pipeline/diff"
	"github.com/moot/moot/pipeline/falsify"
	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/pipeline/summary"
)

const (
	defaultBudgetTokens = 2_000_000
	maxDocumentBytes    = 1 << 20
)

// guidanceFiles are where repositories keep their advice for reviewers and agents.
var guidanceFiles = []string{"REVIEW.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"}

// settings layers the flags over the repository's rules, and those over the user's. The repository speaks only from
// the base commit, so that a change cannot set the terms of its own review.
func (a *app) settings(cfg *config.Config, ask request, baseFiles fs.FS) (settings journal.Settings, err error) {
	var repository config.Rules
	if baseFiles != nil {
		if repository, err = config.LoadRules(baseFiles); err != nil {
			a.say("moot: ignored in the base commit: %v", err)
		}
	}
	settings = journal.Settings{
		Deep: ask.deep, Focus: ask.focus, NoCache: ask.noCache, Context: ask.context,
		NoRelated: ask.noRelated || cfg.RelatedCode != nil && !*cfg.RelatedCode, Skip: joinedRules(cfg, repository),
		Gate:        falsify.Gate{Threshold: falsify.DefaultThreshold, Majority: cmp.Or(repository.Gate, cfg.Gate) == "majority"},
		NoFalsify:   ask.noFalsify || ask.falsify != nil && !*ask.falsify || ask.summaryOnly,
		NoReview:    ask.summaryOnly,
		NoSummary:   ask.noSummary || cfg.Summary == "off" && ask.mode == "" && !ask.summaryOnly,
		SummaryMode: cmp.Or(ask.mode, summary.ByMerge),
		Walkthrough: ask.walkthrough || cfg.Walkthrough,
	}
	settings.GateIfUseful = !settings.NoFalsify && ask.falsify == nil && ask.threshold == nil && repository.Gate+cfg.Gate == ""
	if ask.mode == "" && cfg.Summary == string(summary.ByVote) {
		settings.SummaryMode = summary.ByVote
	}
	if threshold := cmp.Or(ask.threshold, (*float64)(repository.Threshold), (*float64)(cfg.Threshold)); threshold != nil {
		settings.Gate.Threshold = *threshold
	}
	if settings.Lenses, err = chooseLenses(config.Lenses(cfg.Lenses, repository.Lenses), ask.lenses); err != nil {
		return settings, fmt.Errorf("--lenses: %w", err)
	}
	settings.Guidance = guidance(cfg.Guidance, repository.Guidance, baseFiles)
	for _, path := range ask.contextFiles {
		document, err := readContext(path)
		if err != nil {
			return settings, fmt.Errorf("--context: %w", err)
		}
		settings.Context = append(settings.Context, document)
	}
	return settings, nil
}

func chooseLenses(lenses []finding.Lens, names []string) ([]finding.Lens, error) {
	if len(names) == 0 {
		return lenses, nil
	}
	known := slices.Concat(lenses, finding.DefaultLenses())
	var chosen []finding.Lens
	for _, name := range names {
		at := slices.IndexFunc(known, func(lens finding.Lens) bool { return strings.EqualFold(lens.Name, strings.TrimSpace(name)) })
		if at < 0 {
			return nil, fmt.Errorf("there is no lens %q; %s", name, config.Suggest(name, lensNames(lenses)))
		}
		if !slices.Contains(chosen, known[at]) {
			chosen = append(chosen, known[at])
		}
	}
	return chosen, nil
}

func lensNames(lenses []finding.Lens) []string {
	var names []string
	for _, lens := range lenses {
		names = append(names, lens.Name)
	}
	return names
}

// checkLenses refuses a reviewer's lens that is defined nowhere, which would otherwise be passed over unseen.
func checkLenses(entries []config.Reviewer, cfg *config.Config, settings journal.Settings) error {
	for _, entry := range entries {
		if _, err := chooseLenses(slices.Concat(settings.Lenses, config.Lenses(cfg.Lenses)), entry.Lenses); err != nil {
			return fmt.Errorf("%s: lenses of %s: %w", cfg.Path, entry.Name, err)
		}
	}
	return nil
}

func guidance(user, repository []string, baseFiles fs.FS) []journal.Document {
	var documents []journal.Document
	add := func(name, text string) {
		text = strings.TrimSpace(text)
		// One file is often a copy of another, or a link to it.
		repeated := slices.Contains(guidanceFiles, text) || slices.ContainsFunc(documents, func(d journal.Document) bool { return d.Text == text })
		if text != "" && !repeated {
			documents = append(documents, journal.Document{Name: name, Text: text})
		}
	}
	add("the user's configuration", strings.Join(user, "\n"))
	add(config.RepositoryFile, strings.Join(repository, "\n"))
	if baseFiles == nil {
		return documents
	}
	for _, name := range guidanceFiles {
		if file, err := baseFiles.Open(name); err == nil {
			data, _ := io.ReadAll(io.LimitReader(file, maxDocumentBytes))
			_ = file.Close()
			add(name, text(data))
		}
	}
	return documents
}

func readContext(path string) (journal.Document, error) {
	data, err := readAtMost(path, maxDocumentBytes+1)
	document := journal.Document{Name: filepath.Base(path), Text: text(data)}
	switch {
	case len(data) > maxDocumentBytes:
		err = fmt.Errorf("%s is over %d MB; give the part that matters", path, maxDocumentBytes>>20)
	case strings.Contains(document.Text, "\x00"):
		err = fmt.Errorf("%s is not text; save it as plain text or Markdown", path)
	}
	return document, err
}

func text(data []byte) string {
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	return strings.ReplaceAll(string(decoded), "\r\n", "\n")
}

// skipRules joins the user's patterns and the base commit's. What is wrong with the latter, settings reports.
func skipRules(cfg *config.Config, baseFiles fs.FS) diff.Rules {
	var repository config.Rules
	if baseFiles != nil {
		repository, _ = config.LoadRules(baseFiles)
	}
	return joinedRules(cfg, repository)
}

func joinedRules(cfg *config.Config, repository config.Rules) diff.Rules {
	var rules diff.Rules
	for _, glob := range slices.Concat(cfg.Ignore, repository.Ignore) {
		rules.Ignore = append(rules.Ignore, string(glob))
	}
	for _, glob := range cfg.Include {
		rules.Include = append(rules.Include, string(glob))
	}
	return rules
}

func budget(cfg *config.Config, ask request) int {
	return *cmp.Or(ask.budget, cfg.BudgetTokens, new(defaultBudgetTokens))
}
