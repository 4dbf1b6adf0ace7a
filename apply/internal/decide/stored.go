package decide

import (
	"maps"

	"github.com/applygen/applygen/apply/internal/builtin"
	"github.com/applygen/applygen/apply/internal/govalue"
	"github.com/applygen/applygen/apply/internal/intent"
	"github.com/applygen/applygen/internal/jsontext"
	"github.com/applygen/applygen/internal/schema"
)

// This file says what a server makes of a value as it stores it.

// becomes reports whether the server would turn a member, which is nil if absent,
// into the one that parent has.
func (j *judge) becomes(name string, want any, parent govalue.Value, parentType *schema.Type) bool {
	kind, have := j.goal.Type, parent.Child(name).Plain()
	if want == nil {
		want = builtin.Default(kind, parentType, name, func(sibling string) any { return parent.Child(sibling).Plain() })
	}
	if want = withDefaults(kind, parentType.Child(name), want, have); intent.Equal(want, have) {
		return true
	}
	stored, err := parent.Stored(name, want)
	// Older servers write some empty fields of built-in kinds as null.
	return err == nil && intent.Equal(withoutNulls(stored.Plain()), withoutNulls(have))
}

// withDefaults returns a value with what the server would add to it. For a built-in
// kind it adds only what live has, since the server may be of another release.
func withDefaults(kind, t *schema.Type, v, live any) any {
	if t = t.Resolve(); t == nil {
		return v
	}
	switch v := v.(type) {
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			var liveItem any
			if liveItems, _ := live.([]any); i < len(liveItems) {
				liveItem = liveItems[i]
			}
			items[i] = withDefaults(kind, t.Items, item, liveItem)
		}
		return items
	case map[string]any:
		object, liveObject := maps.Clone(v), asObject(live)
		for _, field := range t.Fields {
			if _, present := object[field.Name]; !present && (liveObject[field.Name] != nil || !builtin.Is(kind)) {
				if filled := builtin.Default(kind, t, field.Name, func(sibling string) any { return v[sibling] }); filled != nil {
					object[field.Name] = filled
				}
			}
		}
		for name, member := range object {
			object[name] = withDefaults(kind, t.Child(name), member, liveObject[name])
		}
		return object
	}
	return v
}

func asObject(v any) map[string]any {
	object, _ := v.(map[string]any)
	return object
}

func withoutNulls(v any) any {
	switch v := v.(type) {
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = withoutNulls(item)
		}
		return items
	case map[string]any:
		object := make(map[string]any, len(v))
		for name, member := range v {
			if member != nil {
				object[name] = withoutNulls(member)
			}
		}
		return object
	}
	return v
}

// hasZeroMember reports whether an atomic value has a field that a Go type cannot
// tell from an absent one. Ownership proves nothing about what is inside it.
func hasZeroMember(v any) bool {
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			if hasZeroMember(item) {
				return true
			}
		}
	case map[string]any:
		for _, member := range v {
			if intent.IsEmpty(member) || member == any("") || member == any(false) || intent.Equal(member, int64(0)) || hasZeroMember(member) {
				return true
			}
		}
	}
	return false
}

// appendIdentity names an item of an object's keyed list or set.
func appendIdentity(out []byte, item govalue.Value, list *schema.Type) []byte {
	if len(list.ListKeys()) == 0 {
		out, _ = list.AppendIdentityOf(out, item.Plain())
		return out
	}
	out, _ = list.AppendIdentity(out, func(out []byte, key string) ([]byte, error) {
		member := item.Child(key)
		if text, ok := member.Text(); ok {
			return jsontext.AppendString(out, text), nil
		} else if member.Exists() {
			return jsontext.AppendValue(out, member.Plain())
		}
		return out, nil
	})
	return out
}
