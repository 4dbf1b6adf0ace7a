package schema

import (
	"strings"
	"testing"
)

const sound = `
{"name":"kind","apiVersion":"v1","kind":"Kind","object":true,"fields":[
	{"name":"items","items":{"ref":"item"},"associative":true,"keys":["id"]},
	{"name":"labels","object":true,"mapType":"atomic","values":{"scalar":"string"}}]}
{"name":"item","object":true,"fields":[
	{"name":"id","scalar":"numeric","default":1,"optionalKey":true},
	{"name":"parent","ref":"kind"}]}
`

var damages = map[string][2]string{
	"not JSON":              {`"id","scalar"`, `"id""scalar"`},
	"cut short":             {`"ref":"kind"}]}`, ``},
	"a wrong JSON type":     {`["id"]`, `"id"`},
	"a null field":          {`{"name":"parent","ref":"kind"}`, `null`},
	"a lost definition":     {`{"name":"item",`, `{"name":"itme",`},
	"a lost line break":     {"\n" + `{"name":"item",`, `{"name":"item",`},
	"a cycle of references": {`{"name":"item",`, `{"name":"item","ref":"item",`},
	"an empty type":         {`{"ref":"item"}`, `{"rfe":"item"}`},
	"an unknown scalar":     {`"numeric"`, `"numreic"`},
	"an unknown map type":   {`"atomic"`, `"atmoic"`},
	"fields out of order":   {`"labels"`, `"abels"`},
}

// visit calls every method on all that a type reaches.
func visit(t *Type, seen map[*Type]bool) {
	if t == nil || seen[t] {
		return
	}
	seen[t] = true
	_, _, _, _ = t.IsGranular(), t.IsScalar(), t.AcceptsAnyStringEntry(), t.DefaultValue()
	if id, err := t.Identity(map[string]any{}); err == nil {
		_, _ = t.ItemElement(id)
	}
	visit(t.Item(), seen)
	visit(t.Resolve().Values, seen)
	for _, field := range t.Resolve().Fields {
		visit(t.Child(field.Name), seen)
	}
}

func TestDamageIsAnError(t *testing.T) {
	errorOf := func(text string) error {
		kind := (&Schema{Text: text}).Require("kind")
		visit(kind, map[*Type]bool{})
		return kind.Err()
	}
	if err := errorOf(strings.Replace(sound, `"object"`, `"newer":1,"object"`, 1)); err != nil {
		t.Errorf("a key of a newer generator: %v", err)
	}
	for name, change := range damages {
		if err := errorOf(strings.Replace(sound, change[0], change[1], 1)); err == nil || !strings.Contains(err.Error(), "generate it again") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestFirstCallersGetOneLenientSchema(t *testing.T) {
	for range 2000 {
		kind, results := (&Schema{Text: sound}).Require("kind"), make(chan any)
		for range 2 {
			go func() { results <- kind.Lenient().Schema }()
		}
		if first, second := <-results, <-results; first != second {
			t.Fatal("the schemas differ, so values of the two cannot be merged")
		}
	}
}

func FuzzSchemaText(f *testing.F) {
	f.Add(sound)
	for _, change := range damages {
		f.Add(strings.Replace(sound, change[0], change[1], 1))
	}
	f.Fuzz(func(t *testing.T, text string) {
		s := &Schema{Text: text}
		visit(s.LookupKind("v1", "Kind"), map[*Type]bool{})
		for _, b := range s.index() {
			name := b.name
			definition := s.Lookup(name)
			visit(definition, map[*Type]bool{})
			if _, err := s.Parser().Type(name).FromUnstructured(map[string]any{"items": []any{map[string]any{}}}); err == nil && !definition.Object && definition.Scalar == "" && definition.Items == nil {
				t.Errorf("the empty definition %q allows a value", name)
			}
		}
	})
}
