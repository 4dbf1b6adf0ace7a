package schema

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/applygen/applygen/internal/jsontext"
)

// An item's identity is the JSON that names it in managedFields, as package
// jsontext spells it: a set item's value, or an object of a keyed item's keys,
// sorted and with their defaults. Two items are the same if their identities are.

// KeyWriter appends the JSON of one of an item's keys, or nothing if it lacks it.
type KeyWriter func(out []byte, key string) ([]byte, error)

// AppendIdentity appends the identity of an item of the keyed list t. If the
// item lacks a key that it needs, the error comes with the name that a server
// would give it.
func (t *Type) AppendIdentity(out []byte, write KeyWriter) (_ []byte, fault error) {
	keys := t.ListKeys()
	if !slices.IsSorted(keys) {
		keys = slices.Sorted(slices.Values(keys))
	}
	separator := byte('{')
	for _, key := range keys {
		labelled := append(jsontext.AppendString(append(out, separator), key), ':')
		written, err := write(labelled, key)
		if err != nil {
			return out, err
		}
		if len(written) == len(labelled) {
			declared := cmp.Or(t.Item().Child(key), &Type{})
			if !declared.OptionalKey && fault == nil {
				fault = fmt.Errorf("the item lacks its key %q; set it", key)
			}
			if declared.Default == nil {
				continue
			}
			written = jsontext.AppendEscaped(written, declared.Default)
		}
		out, separator = written, ','
	}
	if separator == '{' {
		return append(out, "{}"...), cmp.Or(fault, fmt.Errorf("the item lacks its keys %q; set them", keys))
	}
	return append(out, '}'), fault
}

// AppendIdentityOf is AppendIdentity for an unstructured item of a keyed list or set.
func (t *Type) AppendIdentityOf(out []byte, item any) ([]byte, error) {
	if len(t.ListKeys()) == 0 {
		return jsontext.AppendValue(out, item)
	}
	object, _ := item.(map[string]any)
	return t.AppendIdentity(out, func(out []byte, key string) ([]byte, error) {
		if member, ok := object[key]; ok {
			return jsontext.AppendValue(out, member)
		}
		return out, nil
	})
}

// Identity is AppendIdentityOf as a string.
func (t *Type) Identity(item any) (string, error) {
	out, err := t.AppendIdentityOf(make([]byte, 0, 64), item)
	return string(out), err
}

// ItemElement returns the path element for an identity in the list t.
func (t *Type) ItemElement(identity string) (fieldpath.PathElement, error) {
	var name any
	if err := kjson.UnmarshalCaseSensitivePreserveInts([]byte(identity), &name); err != nil {
		return fieldpath.PathElement{}, err
	}
	if len(t.ListKeys()) == 0 {
		return fieldpath.ValueElement(value.NewValueInterface(name)), nil
	}
	object, _ := name.(map[string]any)
	keys := make(value.FieldList, 0, len(object))
	for key, member := range object {
		keys = append(keys, value.Field{Name: key, Value: value.NewValueInterface(member)})
	}
	keys.Sort()
	return fieldpath.PathElement{Key: &keys}, nil
}

// IdentityOf is the inverse of ItemElement. It is empty for other elements.
func IdentityOf(element fieldpath.PathElement) string {
	var name any
	switch {
	case element.Value != nil:
		name = (*element.Value).Unstructured()
	case element.Key != nil:
		keys := make(map[string]any, len(*element.Key))
		for _, key := range *element.Key {
			keys[key.Name] = key.Value.Unstructured()
		}
		name = keys
	default:
		return ""
	}
	identity, _ := jsontext.AppendValue(nil, name) // it was read from JSON
	return string(identity)
}

// HasLongNumber reports whether an identity may have a number that a float cannot hold.
func HasLongNumber(identity string) bool {
	const exactDigits = 15
	digits := 0
	for i := 0; i < len(identity) && digits <= exactDigits; i++ {
		if digits++; identity[i] < '0' || identity[i] > '9' {
			digits = 0
		}
	}
	return digits > exactDigits
}

// Rounded returns an identity as managedFields keeps it. A server reads the
// numbers there as floats, so it cannot tell large neighbours apart.
func Rounded(identity string) string {
	if !HasLongNumber(identity) {
		return identity
	}
	var name any
	if json.Unmarshal([]byte(identity), &name) != nil {
		return identity
	}
	rounded, _ := jsontext.AppendValue(nil, name)
	return string(rounded)
}
