package journal

import (
	"slices"

	"github.com/moot/moot/pipeline/diff"
	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/model"
)

// This file alone decides whether a review is whole. Screens, reports, payloads and the exit status only ask it.

// markUnread works out who has read what, and flags each file that should be read and that nobody has read whole.
func (s *State) markUnread() {
	read := map[string]bool{}
	for i := range s.Reviewers {
		reviewer := &s.Reviewers[i]
		reviewer.read = map[string]bool{}
		for _, call := range reviewer.Calls {
			for _, part := range call.Parts {
				soFar, seen := reviewer.read[part.Path]
				reviewer.read[part.Path] = call.whole() && (soFar || !seen)
			}
		}
		for _, path := range s.Earlier.Reader(reviewer.Name).Files {
			reviewer.read[path] = true
		}
		for path, whole := range reviewer.read {
			read[path] = read[path] || whole
		}
	}
	for i := range s.Files {
		file := &s.Files[i]
		file.Unread = !s.Settings.NoReview && file.needsReading() && !read[file.Path]
	}
}

func (f File) needsReading() bool {
	if f.Skipped == diff.SkippedTooLarge {
		return f.Status != diff.Deleted
	}
	return f.Skipped == "" && f.Added+f.Removed > 0
}

// HasRead reports whether the reviewer has read all of a file's change, in this run or an earlier one.
func (r *ReviewerState) HasRead(path string) bool { return r.read[path] }

// Unread returns the files that should be read, and that no reviewer has read whole.
func (s *State) Unread() []FileState {
	var unread []FileState
	for _, file := range s.Files {
		if file.Unread {
			unread = append(unread, file)
		}
	}
	return unread
}

// Complete reports whether every file that should be read has been, and no finding or verdict is still to come.
// Only then does a lack of findings mean anything.
func (s *State) Complete() bool {
	reviewing := slices.ContainsFunc(s.Reviewers, func(r ReviewerState) bool { return r.Reviewing() })
	checking := slices.ContainsFunc(s.Clusters, func(c Cluster) bool { return c.Checking })
	return len(s.Reviewers) > 0 && !reviewing && !checking && len(s.Unread()) == 0 && !s.AllFailed()
}

// Finished returns the reviewers that have read the whole change, and those that were to read it and have not.
func (s *State) Finished() (whole, short []string) {
	for _, reviewer := range s.Reviewers {
		if !reviewer.Plays(model.Review) {
			continue
		}
		missed := slices.ContainsFunc(reviewer.Calls, func(c CallState) bool { return c.Stage == model.Review && !c.whole() })
		if reviewer.Planned && !missed {
			whole = append(whole, reviewer.Name)
		} else {
			short = append(short, reviewer.Name)
		}
	}
	return whole, short
}

// Answered counts the reviewers that have reviewed at least a part of the change.
func (s *State) Answered() int {
	var answered int
	for _, reviewer := range s.Reviewers {
		if slices.ContainsFunc(reviewer.Calls, func(c CallState) bool { return c.Stage == model.Review && c.Status == Done }) {
			answered++
		}
	}
	return answered
}

// AllFailed reports whether the run has ended without one usable review or, where only a summary was asked for,
// without one draft. Its lack of findings then means nothing.
func (s *State) AllFailed() bool {
	if s.Settings.NoReview {
		return s.Settled && len(s.Summary.Drafts) == 0
	}
	return s.Settled && s.nothingRead()
}

func (s *State) nothingRead() bool {
	return s.Answered() == 0 && slices.ContainsFunc(s.Files, func(file FileState) bool { return file.Unread && file.Skipped == "" })
}

// Reaching returns the selected clusters that may be as grave as a severity.
func (s *State) Reaching(severity finding.Severity) []Cluster {
	return slices.DeleteFunc(s.Selected(), func(c Cluster) bool { return !c.Reaches(severity) })
}

// GraveOff reports whether the cluster is high or critical, and off though the person has not said so.
func (c *Cluster) GraveOff() bool {
	return !c.Selected && !c.Decided && c.Severity.Rank() >= finding.High.Rank()
}

// GraveOff counts the high and critical clusters that moot, and not the person, has switched off.
func (s *State) GraveOff() int {
	var count int
	for i := range s.Clusters {
		if s.Clusters[i].GraveOff() {
			count++
		}
	}
	return count
}
