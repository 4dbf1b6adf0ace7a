package builder

import (
	"errors"
	"reflect"
)

// State holds what a builder says that its fields cannot: tombstones, nulls,
// and faults to report when the builder is used.
//
// Its fields are exported because apimachinery's converter and semantic
// DeepEqual panic on unexported ones. No field or method that it leads to may mention a
// generic type, which every package that uses a builder would then compile.
type State struct {
	// Marks is immutable, so a builder can be copied by assignment.
	Marks *mark
}

func (State) isState() {} //nolint:unused // generated types embed it to satisfy schemaState

// MarshalJSON is reached only when an encoder other than ours meets a builder
// whose State is not zero. Failing is better than dropping a tombstone.
func (s State) MarshalJSON() ([]byte, error) {
	if s.Marks == nil {
		return []byte("null"), nil
	}
	return nil, errors.New("the builder holds a tombstone, a null or a nil element, which only a generated kind or apply.Marshal can write")
}

func stateAt(v reflect.Value, index []int) *State {
	return ensureFieldAt(v, index).Addr().Interface().(*State)
}

// marksAt reads a State without allocating anything.
func marksAt(v reflect.Value, index []int) *mark {
	state := fieldAt(v, index)
	if !state.IsValid() || state.Field(0).IsNil() {
		return nil
	}
	return state.Field(0).Interface().(*mark)
}

// mayHaveMarks is true if any State in a builder has marks, or is behind an embedded pointer.
func (s *shape) mayHaveMarks(r record) bool { return s.marks.nextSet(r, 0) < len(s.marks) }

// marks returns those of a field in the builder r, for which an ancestor holds inherited.
func (f *field) marks(r record, s *shape, inherited *mark) *mark {
	if f.stateWord.known {
		inherited = valueAt[State](f.stateWord.at(r)).Marks
	} else if f.state != nil {
		inherited = marksAt(r.value(s), f.state)
	}
	return inherited.child(f.Name)
}

type verb uint8

const (
	verbNone verb = iota
	verbUnset
	verbNull
)

// mark is a node in a tree that mirrors the manifest. The tree reaches down
// until it meets a builder that has a State of its own. A nil *mark is empty.
type mark struct {
	Verb  verb
	Fault string
	// Below is keyed by field name, map key, or the identity of a list item.
	Below *trie
}

func (m *mark) verb() verb {
	if m == nil {
		return verbNone
	}
	return m.Verb
}

// below yields the children, sorted by step.
func (m *mark) below(yield func(step string, child *mark) bool) {
	if m != nil {
		m.Below.sorted(yield)
	}
}

func (m *mark) child(step string) *mark {
	if m == nil {
		return nil
	}
	return m.Below.get(step)
}

// with returns the mark with a child replaced, or removed if the replacement
// is nil. Saying something about a child withdraws the verb.
func (m *mark) with(step string, child *mark) *mark {
	if m.verb() == verbNone && m.child(step) == child {
		return m
	}
	result := &mark{}
	if m != nil {
		result.Fault, result.Below = m.Fault, m.Below
	}
	if result.Below = result.Below.with(step, child); *result == (mark{}) {
		return nil
	}
	return result
}

// withAt returns the tree with the mark at the end of steps replaced.
func (m *mark) withAt(steps []string, replacement *mark) *mark {
	if len(steps) == 0 {
		return replacement
	}
	return m.with(steps[0], m.child(steps[0]).withAt(steps[1:], replacement))
}

// setMarks gives marks to a field of the builder v. If v has no State for them, it
// returns those that an ancestor holds, m, with them added.
func (f *field) setMarks(v reflect.Value, m, child *mark) *mark {
	if child == nil || f.state == nil {
		return m.with(f.Name, child)
	}
	state := stateAt(v, f.state)
	state.Marks = state.Marks.with(f.Name, child)
	return m
}
