package builder

import (
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/applygen/applygen/internal/oneof"
	"github.com/applygen/applygen/internal/schema"
)

// oneOfs returns those of an object whose topology is t. The builder knows them
// where t does not: as a field of an API type, and where code from the first
// release inlines a built-in type.
func (s *shape) oneOfs(t *schema.Type) []schema.OneOf {
	if s.topology != nil && t.Resolve() == s.topology {
		return s.ownOneOfs()
	}
	if known := oneof.In(t); len(known) > 0 || s.kind != kindBuilder {
		return known
	}
	return s.ownOneOfs()
}

func (s *shape) findOneOfs() []schema.OneOf {
	found := oneof.In(s.topology)
	if len(found) > 0 || s.topology == nil {
		return found
	}
	for i := range s.typ.NumField() {
		if member := s.typ.Field(i); member.Anonymous && member.Type.Kind() == reflect.Struct && shapeOf(member.Type).kind == kindBuilder {
			found = append(found, shapeOf(member.Type).ownOneOfs()...)
		}
	}
	return found
}

// Only gives tombstones to the rivals of a field that was just set, and sets the
// discriminators that select it.
func Only(b any, path string) {
	names := strings.Split(path, pathSeparator)
	parent, name := rootSlot(b), names[len(names)-1]
	for _, outer := range names[:len(names)-1] {
		parent = parent.field(outer)
	}
	if member := parent.field(name); isUnset(member.value) {
		member.fail(errors.New("the value given to an Only method is nil; pass one, or use the Unset method"))
		return
	}
	object := parent.shape.target()
	for _, o := range object.oneOfs(parent.topology) {
		if !o.Has(name) {
			continue
		}
		for _, rival := range o.Members {
			if rival != name && object.byName[rival] != nil {
				parent.field(rival).say(verbUnset)
			}
		}
		if object.byName[o.Discriminator] != nil {
			discriminator := parent.field(o.Discriminator)
			discriminator.value.SetZero() // a copy of the builder may share the string
			discriminator.setText(o.Values[name])
		}
	}
}

// isImplied reports whether a field's tombstone is to be left out. None can stand
// on a key or inside an atomic value. There none is needed for a member of a
// one-of beside the one that is set, since the value is replaced whole.
func isImplied(path []step, object body, f *field, keys []string) bool {
	isWhole := object.topology != nil && !object.isGranular || atomicDepth(path) >= 0
	return (isWhole || slices.Contains(keys, f.Name)) && f.in(object.at, object.shape).isNil() &&
		oneof.Excludes(object.oneOfs(object.topology), f.Name, func(name string) bool { return object.member(object.named(name)).isSet() })
}
