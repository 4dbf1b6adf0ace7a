package builder

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/applygen/applygen/apply/internal/document"
)

// Prefixes of the steps in managedFields.
const (
	stepField = "f:"
	stepKey   = "k:"
	stepValue = "v:"
)

// step is one level of a path. Without a prefix it is a list index.
type step struct {
	prefix string
	text   string
	index  int
}

func (s step) element() (fieldpath.PathElement, error) {
	if s.prefix == "" {
		return fieldpath.IndexElement(s.index), nil
	}
	return fieldpath.DeserializePathElement(s.prefix + s.text)
}

func (s step) String() string {
	if element, err := s.element(); err == nil {
		return element.String()
	}
	return "[" + strconv.Itoa(s.index) + "]"
}

// maxFaults bounds the work spent on a hopeless builder or manifest.
const maxFaults = 100

// walk is what every traversal tracks: where it is, and what it found wrong.
type walk struct {
	path   []step
	faults []error
	// stopped ends the traversal early. Without it a cycle with two branches
	// would take exponential time to reach the depth limit everywhere.
	stopped bool
}

func (w *walk) push(s step)           { w.path = append(w.path, s) }
func (w *walk) pushField(name string) { w.push(step{prefix: stepField, text: name}) }
func (w *walk) pop()                  { w.path = w.path[:len(w.path)-1] }

// mayDescend is asked before entering an object or a list.
func (w *walk) mayDescend() bool {
	if len(w.path) >= document.MaxDepth {
		w.failf("the value contains itself, or nests deeper than %d levels", document.MaxDepth)
		w.stopped = true
	}
	return !w.stopped
}

func (w *walk) failf(format string, args ...any) {
	if w.stopped {
		return
	}
	fault := fmt.Errorf(format, args...)
	if len(w.path) > 0 {
		fault = fmt.Errorf("%s: %w", w.where(), fault)
	}
	w.faults = append(w.faults, fault)
	if len(w.faults) == maxFaults {
		w.faults = append(w.faults, fmt.Errorf("stopped after %d faults", maxFaults))
		w.stopped = true
	}
}

func (w *walk) where() string {
	const longest = 32
	var text strings.Builder
	for _, s := range w.path[:min(len(w.path), longest)] {
		text.WriteString(s.String())
	}
	if len(w.path) > longest {
		text.WriteString("...")
	}
	return text.String()
}

func (w *walk) fieldPath() (fieldpath.Path, error) {
	path := make(fieldpath.Path, len(w.path))
	for i, s := range w.path {
		var err error
		if path[i], err = s.element(); err != nil {
			return nil, err
		}
	}
	return path, nil
}

func (w *walk) err() error { return errors.Join(w.faults...) }
