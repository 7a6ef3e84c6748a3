package journal

import (
	"slices"
	"time"

	"github.com/moot/moot/pipeline/falsify"
	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/model"
	"github.com/moot/moot/pipeline/summary"
)

// State is a run at one moment. It is shared between goroutines, so nothing may change it.
type State struct {
	ID     string
	Rules  Rules
	Target Target
	// Settings are as the run started, with the person's threshold.
	Settings Settings
	Started  time.Time
	// Updated is the time of the latest event.
	Updated time.Time
	// Settled says that no call is left to make, for now.
	Settled bool
	// Paused says that calls are left, and that no moot is making them.
	Paused bool
	// Damaged holds the numbers of the journal's lines that could not be read.
	Damaged []int
	// Elapsed is the time for which calls were running, up to Updated.
	Elapsed time.Duration
	Usage   model.Usage

	Files     []FileState
	Reviewers []ReviewerState
	// Clusters come best first: by standing, severity and worth, with the refuted ones last.
	// The person's toggles do not move them.
	Clusters []Cluster
	Risk     Risk
	Summary  SummaryState
	// Earlier is nil on a target's first run.
	Earlier *Earlier

	Parts Parts
	// Publications holds the latest step for each hash, oldest first.
	Publications []Publication
	// Decisions are those that stand, oldest first.
	Decisions []Decision

	// reported holds the IDs of the findings that this run's own reviews gave.
	reported map[string]bool
}

// FileState is a file of the change, and who has read it.
type FileState struct {
	File
	// Unread says that the file is meant to be read, and that no reviewer has read all of it.
	Unread bool
	// Reviewed is the person's mark.
	Reviewed bool
}

// Status is how far a reviewer or a call has got.
type Status string

// The statuses. Partial is a reviewer that read only some of the change.
const (
	Queued    Status = "queued"
	Running   Status = "running"
	Done      Status = "done"
	Partial   Status = "partial"
	Failed    Status = "failed"
	Cancelled Status = "cancelled"
)

// ReviewerState is a reviewer with its calls. Once it is idle, its Status is that of its main work, which is the review
// unless it has no such role; Warnings tell of the rest.
type ReviewerState struct {
	Reviewer
	Status  Status
	Failure *model.Failure
	// Warnings are sentences on failed challenges, drafts and ballots, and on replies that were cut off.
	Warnings []string
	// Planned says that its opening plan is made.
	Planned bool
	// Stopped says that the person cancelled it, and has not retried it since.
	Stopped bool
	// Calls are in the order of planning.
	Calls    []CallState
	Findings int
	Usage    model.Usage
	// Elapsed is the time for which it had a call running, up to the state's Updated.
	Elapsed time.Duration

	// read holds the files that it has read whole, in this run or an earlier one.
	read map[string]bool
}

// CallState is a call and, once it has ended, its outcome.
type CallState struct {
	Call
	Status       Status
	Began, Ended time.Time
	Outcome      Outcome
}

// Pending reports whether the call has yet to end.
func (c CallState) Pending() bool { return c.Status == Queued || c.Status == Running }

// whole reports whether all of the call's answer is here.
func (c CallState) whole() bool { return c.Status == Done && !c.Outcome.Partial }

func (c CallState) retriable() bool {
	return c.Status == Failed || c.Status == Cancelled || c.Stage == model.Review && c.Outcome.Partial
}

// Progress counts the reviewer's calls of one stage: those that have ended, and all.
func (r *ReviewerState) Progress(stage model.Stage) (ended, total int) {
	for _, call := range r.Calls {
		if call.Stage == stage {
			total++
			if !call.Pending() {
				ended++
			}
		}
	}
	return ended, total
}

// Remaining estimates the time until the reviewer has read the whole change, from its pace so far.
// It is 0 where there is nothing to go by.
func (r *ReviewerState) Remaining() time.Duration {
	var asked, pending int
	for _, call := range r.Calls {
		switch {
		case call.Stage != model.Review || call.Outcome.Reused:
		case call.Pending():
			pending++
		default:
			asked++
		}
	}
	if asked == 0 {
		return 0
	}
	return r.Elapsed * time.Duration(pending) / time.Duration(asked)
}

// Cluster is one problem, with everything said and decided about it.
type Cluster struct {
	// Finding is what would be published: the member that speaks for the cluster, with the gravest member's severity
	// and the person's edits. Its ID is the cluster's.
	finding.Finding
	// Members are in their reviewers' own words, the speaker first.
	Members   []finding.Finding
	Reviewers []string

	// Challenges hold each challenger's word on the best member that it answered on, and Answers all that were given.
	Challenges, Answers []falsify.Challenge
	Verdict             falsify.Verdict
	Standing            falsify.Standing
	// Trigger is what a challenger says brings the problem about. Worth is nil unless one has rated it.
	Trigger string
	Worth   *float64
	// Panel counts its reviewers, and those who read its file and weighed it, but did not report it.
	Panel int
	// OffBecause says why it started switched off, or is empty.
	OffBecause OffReason
	// Checking says that a challenge is still to come.
	Checking bool

	Selected bool
	// Decided says that the person, not the starting rule, set Selected.
	Decided   bool
	Dismissed bool
	Reason    string
	Edited    bool
	// Posted says that this run or an earlier one published it to the pull request.
	Posted bool
	// Carried says that only an earlier run reported it.
	Carried   bool
	Questions []Question
}

// OffReason is why a cluster starts switched off.
type OffReason string

// The reasons.
const (
	OffRefuted     OffReason = "refuted"
	OffNoSuchFile  OffReason = "there is no such file"
	OffLittleWorth OffReason = "the others call it unproven and of little worth"
	OffFewAgree    OffReason = "too few reviewers agree"
)

// Label is the one word that best tells how the cluster fared: its standing, or its verdict where that says more.
func (c Cluster) Label() string {
	if c.Verdict == falsify.Upheld && c.standingStated() {
		return string(c.Standing)
	}
	return string(c.Verdict)
}

func (c *Cluster) standingStated() bool {
	return slices.ContainsFunc(c.Challenges, func(said falsify.Challenge) bool { return said.Standing != "" && said.Void == "" })
}

// Own reports whether the cluster is the person's own comment.
func (c *Cluster) Own() bool { return c.Reviewer == Person }

// Has reports whether the finding is a member.
func (c *Cluster) Has(id string) bool {
	return slices.ContainsFunc(c.Members, func(member finding.Finding) bool { return member.ID == id })
}

// Question is a follow-up to a reviewer. The call's Label is the question, and its reply is the answer.
type Question struct {
	Reviewer string
	Call     CallState
}

// Risk is the score of a change, from 0 to 100, with its working.
type Risk struct {
	Score int
	// Level is "none", "low", "medium", "high" or "critical", or "unknown" while a file is unread. Score is then a floor.
	Level string
	// Factors are the clusters that count, heaviest first. Their points add up to the score.
	Factors []RiskFactor
}

// RiskFactor is one cluster's share of the risk.
type RiskFactor struct {
	Cluster string
	Title   string
	Points  int
	// Why is the working, such as "high, 2 of 3 agree, upheld".
	Why string
}

// SummaryState is the drafts, the vote and the summary that stands.
type SummaryState struct {
	Choice  SummaryChoice
	Drafts  []summary.Draft
	Ballots []summary.Ballot
	Vote    summary.Result
	// Text is the summary that stands, in Markdown. It is empty while there is no draft.
	Text string
}

// Cluster returns the cluster that holds the finding, or nil.
func (s *State) Cluster(findingID string) *Cluster {
	for i := range s.Clusters {
		if s.Clusters[i].Has(findingID) {
			return &s.Clusters[i]
		}
	}
	return nil
}

// Reviewer returns the reviewer of that name, or nil.
func (s *State) Reviewer(name string) *ReviewerState {
	for i := range s.Reviewers {
		if s.Reviewers[i].Name == name {
			return &s.Reviewers[i]
		}
	}
	return nil
}

// Selected returns the clusters that are switched on.
func (s *State) Selected() []Cluster {
	var selected []Cluster
	for _, cluster := range s.Clusters {
		if cluster.Selected {
			selected = append(selected, cluster)
		}
	}
	return selected
}

// Related names, once each, the pieces of code outside the change that some reviewer was shown.
func (s *State) Related() []string {
	var related []string
	s.eachCall(model.Review, func(_ string, call *CallState) { related = append(related, call.Related...) })
	s.eachCall(model.Falsify, func(_ string, call *CallState) { related = append(related, call.Related...) })
	slices.Sort(related)
	return slices.Compact(related)
}
