package builder

import (
	"errors"
	"reflect"
	"slices"
	"strings"
)

// State holds what a builder says that its fields cannot: tombstones, nulls,
// and faults to report when the builder is used.
//
// Its fields are exported because apimachinery's converter and semantic
// DeepEqual panic on unexported ones.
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

// hasMarks reports whether any State in an addressable builder has marks.
func (s *shape) hasMarks(v reflect.Value) bool {
	for _, state := range s.states {
		if !state.marks.isNil(recordOf(v)) && marksAt(v, state.index) != nil {
			return true
		}
	}
	return false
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
	// Step is a field name, a map key, or the identity of a list item.
	Step  string
	Verb  verb
	Fault string
	// Below is sorted by Step.
	Below []*mark
}

func (m *mark) verb() verb {
	if m == nil {
		return verbNone
	}
	return m.Verb
}

func (m *mark) below() []*mark {
	if m == nil {
		return nil
	}
	return m.Below
}

func (m *mark) child(step string) *mark {
	below := m.below()
	i, found := slices.BinarySearchFunc(below, step, func(m *mark, step string) int { return strings.Compare(m.Step, step) })
	if !found {
		return nil
	}
	return below[i]
}

// with returns the mark with some children replaced, or removed where the
// replacement is nil. Saying something about a child withdraws the verb.
func (m *mark) with(children map[string]*mark) *mark {
	result := &mark{}
	if m != nil {
		result.Fault = m.Fault
	}
	for _, child := range m.below() {
		if _, replaced := children[child.Step]; !replaced {
			result.Below = append(result.Below, child)
		}
	}
	for step, child := range children {
		if child != nil {
			named := *child
			named.Step = step
			result.Below = append(result.Below, &named)
		}
	}
	if result.Fault == "" && len(result.Below) == 0 {
		return nil
	}
	slices.SortFunc(result.Below, func(a, b *mark) int { return strings.Compare(a.Step, b.Step) })
	return result
}

// withAt returns the tree with the mark at the end of steps replaced.
func (m *mark) withAt(steps []string, replacement *mark) *mark {
	if len(steps) == 0 {
		return replacement
	}
	return m.with(map[string]*mark{steps[0]: m.child(steps[0]).withAt(steps[1:], replacement)})
}

// childMarks gathers the marks below one value.
type childMarks map[string]*mark

func (c *childMarks) add(step string, m *mark) {
	if m == nil {
		return
	}
	if *c == nil {
		*c = childMarks{}
	}
	(*c)[step] = m
}

// addField gives a field's mark to the State that holds it, if v has one.
func (c *childMarks) addField(v reflect.Value, f *field, m *mark) {
	if m != nil && f.state != nil {
		state := stateAt(v, f.state)
		state.Marks = state.Marks.withAt([]string{f.Name}, m)
		return
	}
	c.add(f.Name, m)
}

func (c *childMarks) mark() *mark {
	if len(*c) == 0 {
		return nil
	}
	return (*mark)(nil).with(*c)
}
