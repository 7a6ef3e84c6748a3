package pipeline

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/moot/moot/pipeline/falsify"
	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/internal/atomicfile"
	"github.com/moot/moot/pipeline/internal/prompt"
	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/pipeline/model"
)

const versionPatience = 5 * time.Second

// replyCache holds one reviewer's usable answers. It is only ever a saving: what cannot be read or written is asked.
type replyCache struct {
	dir      string
	bypass   bool
	reviewer journal.Reviewer
	model    model.Model
	// tree stands for the whole repository, on which an answer depends if the model used a tool.
	tree string

	once    sync.Once
	version string
	usable  bool
}

// cacheKey is everything that shapes an answer.
type cacheKey struct {
	Name        string
	Description model.Description
	Version     string
	Request     string
	Tree        string
}

func newReplyCache(run *Run, reviewer journal.Reviewer, answers model.Model) *replyCache {
	started := run.log.Started()
	if describer, ok := answers.(model.Describer); ok {
		reviewer.Description = describer.Describe()
	}
	// It is worded by what has been probed so far, which shapes no answer.
	reviewer.Protection = ""
	return &replyCache{
		dir: run.store.Cache, bypass: started.Settings.NoCache, reviewer: reviewer, model: answers,
		tree: started.Target.Base + started.Target.Head + started.Change,
	}
}

func (c *replyCache) ready(ctx context.Context) bool {
	c.once.Do(func() {
		c.usable = c.dir != ""
		if versioner, ok := c.model.(model.Versioner); ok && c.usable {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), versionPatience)
			defer cancel()
			version, err := versioner.Version(ctx)
			c.version, c.usable = version, err == nil
		}
	})
	return c.usable
}

func (c *replyCache) path(request string, looked bool) string {
	key := cacheKey{Name: c.reviewer.Name, Description: c.reviewer.Description, Version: c.version, Request: request}
	if looked {
		key.Tree = c.tree
	}
	return filepath.Join(c.dir, digest(key)+".json")
}

func digest(value any) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(value)
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

func (c *replyCache) get(request string, into any) bool {
	for _, looked := range []bool{true, false} {
		if data, err := os.ReadFile(c.path(request, looked)); err == nil {
			return json.Unmarshal(data, into) == nil
		}
	}
	return false
}

func (c *replyCache) put(request string, looked bool, value any) {
	if data, err := json.Marshal(value); err == nil && os.MkdirAll(c.dir, 0o700) == nil {
		_ = atomicfile.Write(c.path(request, looked), data)
	}
}

// wholeCall tells the calls that are cached whole. A question is asked again because the person wants it asked again.
func wholeCall(call journal.Call) bool {
	return call.Stage != model.Falsify && call.Stage != model.Ask
}

func (c *replyCache) reply(ctx context.Context, call journal.Call) (reply model.Reply, ok bool) {
	ok = !c.bypass && wholeCall(call) && c.ready(ctx) && c.get(call.Request, &reply)
	return reply, ok
}

func (c *replyCache) putReply(ctx context.Context, call journal.Call, reply model.Reply) {
	if wholeCall(call) && c.ready(ctx) {
		c.put(call.Request, reply.Looked, reply)
	}
}

// claimKeys stand for requests about each claim alone.
func claimKeys(builder prompt.Builder, reading prompt.Reading, claims []finding.Finding) []string {
	shared := digest([]string{builder.Settings.Prompts[model.Falsify], reading.Text})
	keys := builder.Evidence(reading, claims)
	for i, evidence := range keys {
		keys[i] = digest([]string{shared, evidence})
	}
	return keys
}

// challenge returns the reviewer's answer on a claim. That is empty where it passed over the claim.
func (c *replyCache) challenge(ctx context.Context, key string) (said []falsify.Challenge, ok bool) {
	ok = !c.bypass && c.ready(ctx) && c.get(key, &said)
	return said, ok
}

// putChallenges keeps the answer on each claim under its key. A claim that a cut-off reply never reached has none.
func (c *replyCache) putChallenges(ctx context.Context, keys []string, claims []finding.Finding, outcome journal.Outcome) {
	if !c.ready(ctx) {
		return
	}
	byClaim := map[string][]falsify.Challenge{}
	for _, challenge := range outcome.Challenges {
		byClaim[challenge.Claim] = append(byClaim[challenge.Claim], challenge)
	}
	for i, claim := range claims {
		if said := byClaim[claim.ID]; len(said) > 0 || !outcome.Partial {
			c.put(keys[i], outcome.Reply.Looked, said)
		}
	}
}

// Forget deletes the cached replies that were written before a time.
func (s Store) Forget(before time.Time) error {
	entries, err := os.ReadDir(s.Cache)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if info, statErr := entry.Info(); statErr == nil && info.ModTime().Before(before) {
			err = errors.Join(err, os.Remove(filepath.Join(s.Cache, entry.Name())))
		}
	}
	return err
}
