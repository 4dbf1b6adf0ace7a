package govalue

import (
	"encoding"
	"encoding/json"
	"reflect"
	"sync"

	"github.com/applygen/applygen/internal/jsonfield"
)

// plan says how to read a Go type that is no pointer.
type plan struct {
	// opaque types are left to encoding/json.
	opaque bool
	fields map[string]*jsonfield.Field
}

var plans sync.Map // reflect.Type to *plan

func planOf(t reflect.Type) *plan {
	known, ok := plans.Load(t)
	if !ok {
		known, _ = plans.LoadOrStore(t, newPlan(t))
	}
	return known.(*plan)
}

func newPlan(t reflect.Type) *plan {
	pointer := reflect.PointerTo(t)
	p := &plan{opaque: pointer.Implements(reflect.TypeFor[json.Marshaler]()) || pointer.Implements(reflect.TypeFor[encoding.TextMarshaler]())}
	switch t.Kind() {
	case reflect.Bool, reflect.Int, reflect.Int32, reflect.Int64:
	case reflect.String:
		p.opaque = p.opaque || t == reflect.TypeFor[json.Number]()
	case reflect.Slice:
		p.opaque = p.opaque || t.Elem().Kind() == reflect.Uint8
	case reflect.Map:
		p.opaque = p.opaque || t.Key().Kind() != reflect.String
	case reflect.Struct:
		p.fields = map[string]*jsonfield.Field{}
		for _, f := range jsonfield.Resolve(t, jsonfield.Members).Written {
			p.fields[f.Name], p.opaque = &f, p.opaque || f.Tag.Quoted
		}
	default:
		p.opaque = true
	}
	return p
}

// inside returns the type of a member or item, or nil if that cannot be told.
func inside(t reflect.Type, name string) reflect.Type {
	for t != nil && t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t == nil || planOf(t).opaque {
		return nil
	}
	if t.Kind() == reflect.Slice || t.Kind() == reflect.Map {
		return t.Elem()
	}
	if f := planOf(t).fields[name]; f != nil {
		return t.FieldByIndex(f.Index).Type
	}
	return nil
}
