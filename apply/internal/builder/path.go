package builder

import (
	"errors"
	"fmt"
	"strings"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/applygen/applygen/apply/internal/document"
	"github.com/applygen/applygen/apply/internal/owners"
	"github.com/applygen/applygen/apply/internal/paths"
	"github.com/applygen/applygen/internal/schema"
)

// step is one level of a path. Few paths are ever spelt, so a step holds only
// what is at hand.
type step struct {
	// in is the topology of the object or list that the step enters, if known.
	in *schema.Type
	// name is a field's or an entry's, or the identity of an item.
	name   string
	isItem bool
	index  int
	// items yields the identity where name does not.
	items items
}

func (s *step) element() fieldpath.PathElement {
	if !s.isItem {
		return fieldpath.FieldNameElement(s.name)
	}
	id := s.name
	if s.items.shape != nil && s.in.IsAssociative() {
		if text, err := appendIdentity(nil, s.items.at(s.index), s.items.shape, s.in, false); err == nil {
			id = string(text)
		}
	}
	if element, err := s.in.ItemElement(id); err == nil {
		return element
	}
	return fieldpath.IndexElement(s.index)
}

// place is a step as the encoder keeps it: one for a whole builder or collection, in
// which little changes from one child to the next.
type place struct {
	in    *site
	value record
	// index is a field's or an item's, and name a map's key or the identity of an absent item.
	index int
	name  string
}

func (p *place) step() step {
	s := step{in: p.in.topology, name: p.name, isItem: p.in.kind == kindList, index: p.index}
	if p.in.kind == kindBuilder {
		s.name = p.in.fields[p.index].Name
	} else if s.isItem && !p.value.isNil() {
		s.name, s.items = "", p.value.items(p.in.shape)
	}
	return s
}

// stepTo returns the step to a node of a field set.
func stepTo(node *owners.Tree, in *schema.Type) step {
	return step{in: in, name: node.Step[len(owners.FieldStep):], isItem: !strings.HasPrefix(node.Step, owners.FieldStep)}
}

func fieldPath(steps []step) fieldpath.Path {
	path := make(fieldpath.Path, len(steps))
	for i := range steps {
		path[i] = steps[i].element()
	}
	return path
}

// spell shortens the path of a fault, which may be a cycle.
func spell(steps []step) string {
	const longest = 32
	if len(steps) > longest {
		return spell(steps[:longest]) + "..."
	}
	return paths.Format(fieldPath(steps))
}

// maxFaults bounds the work spent on a hopeless builder or manifest.
const maxFaults = 100

var errCycle = errors.New("the value contains itself, or nests deeper than 1000 levels")

// walk is what every traversal tracks: where it is, and what it found wrong.
type walk struct {
	path   []step
	faults []error
	// stopped ends the traversal early. Without it a cycle with two branches
	// would take exponential time to reach the depth limit everywhere.
	stopped bool
}

func (w *walk) push(s step)           { w.path = append(w.path, s) }
func (w *walk) pushField(name string) { w.push(step{name: name}) }
func (w *walk) pushIndex(index int)   { w.push(step{isItem: true, index: index}) }
func (w *walk) pop()                  { w.path = w.path[:len(w.path)-1] }

// mayDescend is asked before entering an object or a list.
func (w *walk) mayDescend() bool {
	if len(w.path) >= document.MaxDepth {
		w.stop(errCycle)
	}
	return !w.stopped
}

func (w *walk) stop(err error) {
	w.check(err)
	w.stopped = true
}

// check reports an error, if there is one, and whether there was none.
func (w *walk) check(err error) bool {
	if err != nil {
		w.failf("%w", err)
	}
	return err == nil
}

func (w *walk) failf(format string, args ...any) {
	if w.stopped {
		return
	}
	fault := fmt.Errorf(format, args...)
	if len(w.path) > 0 {
		fault = fmt.Errorf("%s: %w", spell(w.path), fault)
	}
	w.faults = append(w.faults, paths.Legible(fault))
	if len(w.faults) == maxFaults {
		w.faults = append(w.faults, fmt.Errorf("stopped after %d faults", maxFaults))
		w.stopped = true
	}
}

func (w *walk) err() error { return errors.Join(w.faults...) }
