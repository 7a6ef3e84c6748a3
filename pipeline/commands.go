package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/internal/anchor"
	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/pipeline/model"
)

// Decide records a decision; it is on the disk when Decide returns. Each of its findings stands for its whole cluster.
func (r *Run) Decide(decision journal.Decision) error {
	state := r.State()
	var members, seen []string
	clusters := map[string]bool{}
	for _, id := range decision.Findings {
		cluster := state.Cluster(id)
		if cluster == nil {
			return fmt.Errorf("this run has no finding %q", id)
		}
		if cluster.Own() && (decision.Merge || decision.Split) {
			return errors.New("your own comments stand alone: edit one, or switch it off")
		}
		if !clusters[cluster.ID] {
			clusters[cluster.ID], seen = true, append(seen, cluster.ID)
			for _, member := range cluster.Members {
				members = append(members, member.ID)
			}
		}
	}
	decision.Findings, decision.Seen = members, nil
	if state.Rules.JudgesFindings() {
		decision.Seen = seen
	}

	switch {
	case decision.Merge && len(clusters) < 2:
		return errors.New("merging takes two different findings")
	case decision.Split && len(members) < 2:
		return errors.New("only one reviewer's finding is here, so there is nothing to split")
	case decision.Threshold != nil && !(*decision.Threshold >= 0 && *decision.Threshold <= 1):
		return errors.New("the threshold runs from 0 to 1")
	case decision.Edit != nil && decision.Edit.Severity.Rank() == 0:
		_, err := finding.ParseSeverity(string(decision.Edit.Severity))
		return cmp.Or(err, errors.New("write the severity in lower case"))
	case decision.Edit != nil && strings.TrimSpace(decision.Edit.Title+decision.Edit.Body) == "":
		return errors.New("a finding needs some text; switch it off instead")
	case decision.Comment != nil:
		comment, err := r.ownComment(*decision.Comment)
		if err != nil {
			return err
		}
		decision.Comment = &comment
	}
	return r.record(journal.Event{Decided: &decision})
}

func (r *Run) ownComment(comment finding.Finding) (finding.Finding, error) {
	if comment.Title == "" {
		comment.Title, comment.Body, _ = strings.Cut(strings.TrimSpace(comment.Body), "\n")
		comment.Body = strings.TrimSpace(comment.Body)
	}
	if comment.Title == "" {
		return comment, errors.New("the comment is empty")
	}
	comment.Severity = cmp.Or(comment.Severity, finding.Info)
	return stamp(anchor.New(r.change, nil).Place(comment), journal.Person), nil
}

// Undo takes back the latest decision that stands.
func (r *Run) Undo() error {
	if len(r.State().Decisions) == 0 {
		return errors.New("there is nothing to undo")
	}
	return r.record(journal.Event{Undone: true})
}

// Cancel ends one reviewer's calls, and gives it no more until it is retried. What it has finished stands.
func (r *Run) Cancel(name string) error {
	reviewer, err := r.reviewer(name)
	if err != nil {
		return err
	}
	if r.State().Settled || !reviewer.Available() {
		return fmt.Errorf("%s has nothing left to do", name)
	}
	return r.record(journal.Event{Cancelled: name})
}

// Retry makes one reviewer's failed and cancelled calls again, and no others.
func (r *Run) Retry(name string) error {
	reviewer, err := r.reviewer(name)
	if err != nil {
		return err
	}
	if !reviewer.Retriable() {
		return fmt.Errorf("nothing of %s's has failed", name)
	}
	return r.record(journal.Event{Retried: name})
}

// Ask puts a follow-up question about a finding to a reviewer. The answer appears in the cluster's Questions.
func (r *Run) Ask(findingID, name, question string) error {
	reviewer, err := r.reviewer(name)
	if err != nil {
		return err
	}
	state := r.State()
	cluster := state.Cluster(findingID)
	if cluster == nil {
		return fmt.Errorf("this run has no finding %q", findingID)
	}
	if question = strings.TrimSpace(question); question == "" {
		return errors.New("the question is empty")
	}
	request := r.prompts(nil, contextTokens(reviewer.Reviewer)).Ask(*cluster, question)
	call, err := r.newCall(request)
	if err != nil {
		return err
	}
	call.Stage, call.Label, call.Subjects = model.Ask, question, []string{cluster.ID}
	return r.record(journal.Event{Planned: &journal.Plan{Reviewer: name, Calls: []journal.Call{call}}})
}

func (r *Run) reviewer(name string) (*journal.ReviewerState, error) {
	state := r.State()
	if reviewer := state.Reviewer(name); reviewer != nil {
		return reviewer, nil
	}
	var names []string
	for _, reviewer := range state.Reviewers {
		names = append(names, reviewer.Name)
	}
	slices.Sort(names)
	return nil, fmt.Errorf("this run has no reviewer %q, only %s", name, strings.Join(names, ", "))
}
