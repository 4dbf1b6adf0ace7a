package govalue

import (
	"encoding"
	"encoding/json"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/applygen/applygen/internal/jsonfield"
)

// plan says how to read a Go type that is no pointer.
type plan struct {
	typ reflect.Type
	// opaque types are left to encoding/json, and have no fields or elem.
	opaque bool
	fields map[string]*field
	elem   *lazyPlan // of slices and maps
}

type field struct {
	jsonfield.Field
	plan lazyPlan
}

// lazyPlan puts off planning a type until it is read, which also ends recursion.
type lazyPlan struct {
	typ    reflect.Type
	cached atomic.Pointer[plan]
}

// get looks through pointers.
func (l *lazyPlan) get() *plan {
	p := l.cached.Load()
	if p == nil {
		p = planOf(l.typ)
		l.cached.Store(p)
	}
	return p
}

var plans sync.Map // reflect.Type to *plan

func planOf(t reflect.Type) *plan {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	known, ok := plans.Load(t)
	if !ok {
		known, _ = plans.LoadOrStore(t, newPlan(t))
	}
	return known.(*plan)
}

func newPlan(t reflect.Type) *plan {
	pointer := reflect.PointerTo(t)
	p := &plan{typ: t, opaque: pointer.Implements(reflect.TypeFor[json.Marshaler]()) || pointer.Implements(reflect.TypeFor[encoding.TextMarshaler]())}
	switch t.Kind() {
	case reflect.Bool, reflect.Int, reflect.Int32, reflect.Int64:
	case reflect.String:
		p.opaque = p.opaque || t == reflect.TypeFor[json.Number]()
	case reflect.Slice:
		p.elem, p.opaque = &lazyPlan{typ: t.Elem()}, p.opaque || t.Elem().Kind() == reflect.Uint8
	case reflect.Map:
		p.elem, p.opaque = &lazyPlan{typ: t.Elem()}, p.opaque || t.Key().Kind() != reflect.String
	case reflect.Struct:
		written := jsonfield.Resolve(t, jsonfield.Members).Written
		p.fields = make(map[string]*field, len(written))
		for _, f := range written {
			p.fields[f.Name], p.opaque = &field{f, lazyPlan{typ: t.FieldByIndex(f.Index).Type}}, p.opaque || f.Tag.Quoted
		}
	default:
		p.opaque = true
	}
	if p.opaque {
		p.fields, p.elem = nil, nil
	}
	return p
}

// inside returns the type of a member or item, or nil if that cannot be told.
func (l *lazyPlan) inside(name string) *lazyPlan {
	if l == nil {
		return nil
	}
	if f := l.get().fields[name]; f != nil {
		return &f.plan
	}
	return l.get().elem
}
