// Package diag collects the problems found in a run, so that they can be
// reported all at once.
package diag

import (
	"cmp"
	"go/token"
	"slices"
)

// Diagnostic is one problem.
type Diagnostic struct {
	// Position is zero for a problem that has no place in the source.
	Position token.Position
	// Warning is set if the problem does not stop the run.
	Warning bool
	Problem string
	Fix     string
}

// String returns "file:line:col: what is wrong; how to fix it".
func (d Diagnostic) String() string {
	text := d.Problem + "; " + d.Fix
	if d.Warning {
		text = "warning: " + text
	}
	if d.Position.Filename != "" {
		text = d.Position.String() + ": " + text
	}
	return text
}

// Place is a position in the source.
type Place struct {
	Position token.Position
	// Editable is false in a module that the user only depends on.
	Editable bool
}

// List is a set of diagnostics.
type List []Diagnostic

// Error adds a problem that stops the run.
func (l *List) Error(at Place, problem, fix string) {
	*l = append(*l, Diagnostic{Position: at.Position, Problem: problem, Fix: fix})
}

// Mistake is Error for a fault with no effect on the output. It is passed
// over where the user could not fix it.
func (l *List) Mistake(at Place, problem, fix string) {
	if at.Editable {
		l.Error(at, problem, fix)
	}
}

// Warn adds a warning, unless the user could do nothing about it.
func (l *List) Warn(at Place, problem, fix string) {
	if at.Editable {
		*l = append(*l, Diagnostic{Position: at.Position, Warning: true, Problem: problem, Fix: fix})
	}
}

// HasErrors reports whether the run must stop.
func (l List) HasErrors() bool {
	return slices.ContainsFunc(l, func(d Diagnostic) bool { return !d.Warning })
}

// Sorted returns the diagnostics in source order, each once.
func (l List) Sorted() List {
	return slices.Compact(slices.SortedFunc(slices.Values(l), func(a, b Diagnostic) int {
		return cmp.Or(
			cmp.Compare(a.Position.Filename, b.Position.Filename),
			cmp.Compare(a.Position.Line, b.Position.Line),
			cmp.Compare(a.Position.Column, b.Position.Column),
			cmp.Compare(a.Problem, b.Problem),
		)
	}))
}
