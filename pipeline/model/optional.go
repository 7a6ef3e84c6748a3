package model

import "context"

// Sizer is a Model that knows how many tokens its context holds, prompt and answer together.
type Sizer interface {
	ContextTokens(ctx context.Context) (int, error)
}

// Checker is a Model that can test its set-up without spending tokens.
type Checker interface {
	// Check returns one line on what it found, such as a path and a version, or a *Failure.
	Check(ctx context.Context) (string, error)
}

// Describer is a Model that can say what it is. Describe starts no process and sends no request.
type Describer interface {
	Describe() Description
}

// Description is what lists, panes and the reply cache know about a Model. It never holds a key.
type Description struct {
	// Provider is "command", "claude", "ollama" and so on.
	Provider string `json:"provider"`
	Model    string `json:"model,omitempty"`
	// Runs is the command line or the address.
	Runs string `json:"runs,omitempty"`
	// Protection is what really confines the model here, such as "no tools" or "read tools, shell in bubblewrap".
	Protection string `json:"protection,omitempty"`
}

// Versioner is a Model whose answers depend on something that its Description does not show, such as the content of
// a script or the weights behind a tag. Only replies of the same version are reused.
type Versioner interface {
	Version(ctx context.Context) (string, error)
}

// Local is a Model that can tell whether its server is the person's own. Such a server is slow to read a prompt, and
// may remember only the latest, so the pipeline orders its calls to suit. IsLocal sends no request.
type Local interface {
	IsLocal() bool
}

// ParameterCounter is a Model that can ask how many parameters it has.
// Parameters is 0 where its server does not tell.
type ParameterCounter interface {
	Parameters(ctx context.Context) int64
}
