package builder

import (
	"reflect"
	"slices"
	"sync/atomic"
)

// copyPlan says how to make a deep copy of a value.
type copyPlan struct {
	*shape
	// flat types share nothing that can change.
	flat bool
	// pointers is the number of words in a type that consists of nothing but pointers, or else 0.
	pointers int
	// elem is for what a pointer, list or map holds.
	elem lazyCopyPlan

	// method is a struct's own DeepCopyInto.
	method reflect.Value
	// hidden locates all that a struct refers to, if some of that is unexported.
	hidden []word
	// members lists the exported fields of a struct that are not flat, and offsets their words.
	members []copyMember
	offsets offsets
	// sparse structs have nothing else. Most of their fields are nil, so it is
	// quicker not to assign them first.
	sparse bool
}

type copyMember struct {
	word word
	// isMarks is set for a State, whose marks are immutable and so can be shared.
	isMarks bool
	plan    *lazyCopyPlan
}

type lazyCopyPlan struct {
	typ    reflect.Type
	cached atomic.Pointer[copyPlan]
}

func (l *lazyCopyPlan) get() *copyPlan {
	if plan := l.cached.Load(); plan != nil {
		return plan
	}
	return l.plan()
}

func (l *lazyCopyPlan) plan() *copyPlan {
	l.cached.Store(shapeOf(l.typ).copyPlan())
	return l.cached.Load()
}

func (s *shape) copyPlan() *copyPlan {
	plan := s.copier.Load()
	if plan == nil {
		plan = newCopyPlan(s)
		s.copier.Store(plan)
	}
	return plan
}

func newCopyPlan(s *shape) *copyPlan {
	plan := &copyPlan{shape: s, flat: isFlat(s.typ), pointers: countPointers(s.typ)}
	if plan.elem.typ = s.elem.typ; s.form != reflect.Struct || plan.flat {
		return plan
	}
	if s.kind == kindOpaque {
		pointer := reflect.PointerTo(s.typ)
		// An embedded field's method has another signature.
		if method, ok := pointer.MethodByName("DeepCopyInto"); ok && method.Type == reflect.FuncOf([]reflect.Type{pointer, pointer}, nil, false) {
			plan.method = method.Func
		}
	}
	plan.sparse = true
	plan.addMembers(s.typ, nil)
	return plan
}

// addMembers adds those of the struct t, which is at an index in the plan's type.
func (p *copyPlan) addMembers(t reflect.Type, outer []int) {
	_, ours := stateField(t)
	for i := range t.NumField() {
		member, index := t.Field(i), append(slices.Clip(outer), i)
		added := copyMember{word: wordOf(p.typ, index), plan: &lazyCopyPlan{typ: member.Type}}
		switch {
		case ours && i == t.NumField()-1:
			added = copyMember{word: wordOf(p.typ, append(index, 0, 0)), isMarks: true}
		case isFlat(member.Type):
			p.sparse = false
			continue
		case member.IsExported() && member.Type.Kind() == reflect.Struct && shapeOf(member.Type).topology != nil:
			p.addMembers(member.Type, index)
			continue
		case !member.IsExported() && (!member.Anonymous || member.Type.Kind() != reflect.Struct || marshalsItself(t)):
			p.hidden, p.sparse = referencesIn(p.typ, nil), false
			continue
		}
		p.members, p.offsets = append(p.members, added), p.offsets.with(added.word)
	}
}

func countPointers(t reflect.Type) (count int) {
	switch t.Kind() {
	case reflect.Pointer, reflect.Map:
		return 1
	case reflect.Struct:
		for i := range t.NumField() {
			inner := countPointers(t.Field(i).Type)
			if count += inner; inner == 0 {
				return 0
			}
		}
	}
	return count
}

// isFlat also knows the values that happen to refer to nothing, as most quantities do.
func (p *copyPlan) isFlat(r record) bool {
	return p.flat || p.hidden != nil && !slices.ContainsFunc(p.hidden, func(w word) bool { return !w.isNil(r) })
}

func referencesIn(root reflect.Type, index []int) (references []word) {
	t := root
	if len(index) > 0 {
		t = root.FieldByIndex(index).Type
	}
	if isFlat(t) {
		return nil
	}
	if t.Kind() != reflect.Struct {
		return []word{wordOf(root, index)}
	}
	for i := range t.NumField() {
		references = append(references, referencesIn(root, append(slices.Clip(index), i))...)
	}
	return references
}

func isFlat(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface:
		return false
	case reflect.Array:
		return isFlat(t.Elem())
	case reflect.Struct:
		for i := range t.NumField() {
			member := t.Field(i)
			if !isFlat(member.Type) {
				return t == reflect.TypeFor[State]()
			}
		}
	}
	return true
}
