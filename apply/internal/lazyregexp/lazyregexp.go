// Package lazyregexp compiles a regular expression on first use, so that
// importing builders does no work at start-up. Even sync.OnceValue would allocate.
package lazyregexp

import (
	"regexp"
	"sync"
)

// Regexp is a pattern that must be valid.
type Regexp struct {
	Pattern string

	once     sync.Once
	compiled *regexp.Regexp
}

// MatchString reports whether text contains a match.
func (r *Regexp) MatchString(text string) bool {
	r.once.Do(func() { r.compiled = regexp.MustCompile(r.Pattern) })
	return r.compiled.MatchString(text)
}
