package builder

import (
	"errors"
	"reflect"
	"slices"

	kjson "sigs.k8s.io/json"

	"github.com/applygen/applygen/internal/jsontext"
	"github.com/applygen/applygen/internal/schema"
)

// Package schema defines an item's identity. This file feeds it Go values.

var errNilElement = errors.New("the element is nil; leave it out")

// appendIdentity names an item of an associative list. With keepZeros, a key
// counts even where its tag would leave it out.
func appendIdentity(out []byte, item record, s *shape, list *schema.Type, keepZeros bool) ([]byte, error) {
	if item, s = item.follow(s); item.isNil() {
		return out, errNilElement
	}
	switch {
	case len(list.ListKeys()) == 0:
		return appendName(out, item.value(s), s, false)
	case s.byName == nil || s.encodesItself:
		value, err := toUnstructured(item.value(s), s)
		if err != nil {
			return out, err
		}
		id, err := list.Identity(value)
		return append(out, id...), err
	}
	return list.AppendIdentity(out, func(out []byte, key string) ([]byte, error) {
		f := s.byName[key]
		if f == nil || f.word.isNil(item) {
			return out, nil
		}
		if f.word.isScalar() && !f.Tag.Quoted {
			return appendPlain(out, f.word.pointee(item), f.word.target)
		}
		if v := fieldAt(item.value(s), f.Index); v.IsValid() && (keepZeros || !omits(f, v)) {
			return appendName(out, v, f.shape.get(), f.Tag.Quoted)
		}
		return out, nil
	})
}

// sampler reads one scalar of each item, such that items whose samples differ
// have different identities. That spares most items the cost of an identity.
type sampler struct {
	// key is not known in a set, where the item is its own sample.
	key   word
	plain reflect.Kind
}

// samplerFor picks the one key that no item may lack, if that is a plain scalar.
func samplerFor(item *shape, list *schema.Type) sampler {
	s := sampler{plain: item.plain}
	for _, key := range list.ListKeys() {
		f := item.byName[key]
		if f == nil {
			return sampler{}
		}
		if declared := item.childTopology(list.Item(), f); declared == nil || !declared.OptionalKey {
			if !f.word.isScalar() || s.key.known || item.kind != kindBuilder {
				return sampler{}
			}
			s = sampler{f.word, f.word.target}
		}
	}
	return s
}

func (s sampler) exists() bool { return s.plain != reflect.Invalid }

// of fails if the item lacks the key.
func (s sampler) of(item record) (scalar, bool) {
	if s.key.known {
		if item = s.key.pointee(item); item.isNil() {
			return scalar{}, false
		}
	}
	return item.scalar(s.plain), true
}

// next returns the first index from start on whose item may have the wanted sample,
// or else the length.
func (s sampler) next(list items, start int, wanted scalar) int {
	if s.key.target == reflect.String {
		return list.nextText(start, s.key, wanted.text)
	}
	for ; start < list.length; start++ {
		if sample, ok := s.of(list.at(start)); !ok || sample == wanted {
			break
		}
	}
	return start
}

// appendName appends a key or a set's item in its one spelling, or nothing for nil.
func appendName(out []byte, v reflect.Value, s *shape, quoted bool) ([]byte, error) {
	if v, s = s.follow(v); !v.IsValid() {
		return out, nil
	}
	if quoted {
		text, err := appendLeaf(out, v, s)
		return quote(text, len(out)), err
	}
	if s.kind.isScalar() && s.kind != kindFloat {
		return appendLeaf(out, v, s)
	}
	value, err := toUnstructured(v, s)
	if err != nil {
		return out, err
	}
	return jsontext.AppendValue(out, value)
}

func toUnstructured(v reflect.Value, s *shape) (value any, err error) {
	text, err := appendLeaf(nil, v, s)
	if err == nil {
		err = kjson.UnmarshalCaseSensitivePreserveInts(text, &value)
	}
	return value, err
}

// identityOf names an item by the arguments of a generated method. They come
// in the order of the list's keys; a nil pointer is an omitted key.
func identityOf(arguments []any, item *shape, list *schema.Type) (string, error) {
	keys := list.ListKeys()
	if !list.IsAssociative() || len(arguments) != max(1, len(keys)) {
		return "", errors.Join(errors.New("the list does not have these keys"), list.Err())
	}
	write := func(out []byte, key string) ([]byte, error) {
		argument, f := reflect.ValueOf(arguments[max(0, slices.Index(keys, key))]), item.byName[key]
		if !argument.IsValid() {
			return out, nil
		}
		return appendName(out, argument, shapeOf(argument.Type()), f != nil && f.Tag.Quoted)
	}
	if len(keys) > 0 {
		id, err := list.AppendIdentity(make([]byte, 0, 64), write)
		return string(id), err
	}
	id, err := write(nil, "")
	if err == nil && len(id) == 0 {
		err = errNilElement
	}
	return string(id), err
}
