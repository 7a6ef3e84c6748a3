package main

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/moot/moot/pipeline/journal"
)

// The most of a change's commits that reviewers are told of, newest first, and the most of each message.
const (
	maxCommits      = 30
	maxMessageBytes = 2000
)

// commits returns the messages of the source's own commits. They only add to a review, so what cannot be read is left out.
func (s *source) commits(ctx context.Context) []journal.Commit {
	if s.repo == nil || s.target.Head == "" {
		return nil
	}
	changed := map[string]bool{}
	for _, file := range s.change.Files {
		changed[file.Path] = true
	}
	// Sign-offs and the like name people, and say nothing of the code.
	trailer := regexp.MustCompile(`(?mi)^([\w-]+-by|change-id|cc):.*$`)
	found, _ := s.repo.Commits(ctx, s.target.Base, s.target.Head, maxCommits)
	var commits []journal.Commit
	for _, commit := range slices.Backward(found) {
		if len(commit.Parents) > 1 {
			continue
		}
		paths, _ := s.repo.Touched(ctx, commit)
		if paths = slices.DeleteFunc(paths, func(path string) bool { return !changed[path] }); len(paths) > 0 {
			message := strings.TrimSpace(trailer.ReplaceAllString(commit.Message, ""))
			commits = append(commits, journal.Commit{Message: strings.ToValidUTF8(message[:min(len(message), maxMessageBytes)], ""), Paths: paths})
		}
	}
	return commits
}

// describe tells the settings what the reviewers may be shown of the source beside its change.
func (s *source) describe(ctx context.Context, settings *journal.Settings) {
	settings.Commits = s.commits(ctx)
	// A patch need not apply to the files at hand, and a folder that is no repository may hold anything.
	settings.NoRelated = settings.NoRelated || s.repo == nil || s.target.Kind == journal.Patch
}
