package owners

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/applygen/applygen/internal/schema"
)

// addTo inserts the members below o, and checks that each can be looked up.
func (o *Tree) addTo(t *testing.T, set *fieldpath.Set, at fieldpath.Path) {
	for i := range o.Below {
		child := &o.Below[i]
		if o.Child(child.Step[:len(FieldStep)], child.Step[len(FieldStep):]) != child {
			t.Fatalf("the step %q is not found", child.Step)
		}
		element, err := fieldpath.DeserializePathElement(child.Step)
		if err != nil {
			t.Fatalf("the step %q: %v", child.Step, err)
		}
		path := append(at.Copy(), element)
		if child.Member {
			set.Insert(path)
		}
		child.addTo(t, set, path)
	}
}

// FuzzParseTree compares the parser with structured-merge-diff's on field sets
// as a server writes them, and as JSON encoders on the way respell them.
func FuzzParseTree(f *testing.F) {
	for _, seed := range []string{
		`{}`, `{"f:a":{}}`, ` { "f:b" : { "." : { } , "f:" : { } } , "f:a" : { } } `,
		`{"f:ports":{"k:{\"port\":80,\"protocol\":\"TCP\"}":{".":{},"f:port":{}}}}`,
		`{"f:set":{"v:\"a<b\"":{},"v:\"\\u00e9 \\\"\"":{},"v:1.5":{},"v:9007199254740993":{},"v:true":{},"i:3":{}}}`,
		`{"f:a\\b\u2028\n":{"k:{\"name\":\"\\\\\"}":{}}}`, `{"f:a":{},}`, `{"f:a":[]}`, `{"f:a\`, `{"a":{}}`, `{"f:a":{}}}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := parseTree(text); err == nil && !json.Valid([]byte(text)) {
			t.Fatalf("%q is not JSON, but was accepted", text)
		}
		want := fieldpath.NewSet()
		if !json.Valid([]byte(text)) || !utf8.ValidString(text) || strings.Count(text, "{") > 100 || want.FromJSON(strings.NewReader(text)) != nil {
			return
		}
		served, err := want.ToJSON()
		if want = fieldpath.NewSet(); err != nil || want.FromJSON(strings.NewReader(string(served))) != nil {
			return
		}
		var content map[string]any
		if err := json.Unmarshal(served, &content); err != nil {
			t.Fatal(err)
		}
		respelt, err := json.MarshalIndent(content, "", "\t")
		if err != nil {
			t.Fatal(err)
		}
		for _, spelling := range [][]byte{served, respelt} {
			root, err := parseTree(string(spelling))
			if err != nil {
				t.Fatalf("%s: %v", spelling, err)
			}
			got := fieldpath.NewSet()
			if root.addTo(t, got, nil); !got.Equals(want) {
				t.Errorf("%s gave\n%v\nwant\n%v", spelling, got, want)
			}
		}
	})
}

func TestParseTreeSpellsItemsAsIdentities(t *testing.T) {
	root, err := parseTree(`{"k:{\"b\": \"<\u00e9\", \"a\": 1}": {}, "v:\"\\u0041\"": {}}`)
	if err != nil {
		t.Fatal(err)
	}
	if root.Child(KeyStep, `{"a":1,"b":"\u003cé"}`) == nil || root.Child(ValueStep, `"A"`) == nil {
		t.Errorf("got %+v", root.Below)
	}
}

func TestParseTreeJoinsKeysThatRoundAlike(t *testing.T) {
	root, err := parseTree(`{"k:{\"id\":9007199254740993}":{"f:a":{}},"k:{\"id\":9007199254740992}":{"f:b":{}},"v:1e6":{}}`)
	if err != nil {
		t.Fatal(err)
	}
	item := root.Child(KeyStep, `{"id":9007199254740993}`)
	if item.Child(FieldStep, "a") == nil || item.Child(FieldStep, "b") == nil || root.Child(ValueStep, "1000000") == nil {
		t.Errorf("got %+v", root.Below)
	}
}

func TestJoiningLeavesNeighboursAlone(t *testing.T) {
	const fields = `{"f:b":{},"f:c":{},"f:d":{},"f:e":{},"f:f":{},"f:g":{},"f:g":{}}`
	root, err := parseTree(`{"v:1":` + fields + `,"v:2":` + fields + `,"v:2":{"f:a":{}}}`)
	if err != nil {
		t.Fatal(err)
	}
	alone, joined := root.Child(ValueStep, "1"), root.Child(ValueStep, "2")
	if alone.Child(FieldStep, "a") != nil || len(alone.Below) != 6 || len(joined.Below) != 7 {
		t.Errorf("got %+v", root.Below)
	}
}

func TestItemsAreFoundAmongFewAndMany(t *testing.T) {
	list := &schema.Type{Associative: true}
	for _, n := range []int{1, fewSteps - 1, fewSteps, 100} {
		text := `{"v:9007199254740992":{}`
		for i := range n {
			text += fmt.Sprintf(`,"v:%d":{}`, i)
		}
		root, err := parseTree(text + "}")
		if err != nil {
			t.Fatal(err)
		}
		root.addTo(t, fieldpath.NewSet(), nil)
		if root.Item(list, []byte("9007199254740993")) == nil {
			t.Errorf("among %d, an item is not found by its rounded key", n)
		}
		if root.Item(list, []byte("-1")) != nil || root.Child(FieldStep, "0") != nil {
			t.Errorf("among %d, a missing step is found", n)
		}
	}
}

func TestTheCacheIsBounded(t *testing.T) {
	for i := range 3000 {
		if _, err := TreeOf(metav1.ManagedFieldsEntry{FieldsV1: FieldsV1(fmt.Appendf(nil, `{"f:%01000d":{}}`, i))}); err != nil {
			t.Fatal(err)
		}
	}
	if n := len(parsed.trees); n == 0 || n > cachedBytes/1000 {
		t.Errorf("the cache has %d trees", n)
	}
}

func TestParseTreeLimitsDepth(t *testing.T) {
	nested := func(levels int) string { return strings.Repeat(`{"f:a":`, levels) + "{}" + strings.Repeat("}", levels) }
	if _, err := parseTree(nested(maxDepth)); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	if _, err := parseTree(nested(maxDepth + 1)); err == nil {
		t.Error("past the limit: no error")
	}
}
