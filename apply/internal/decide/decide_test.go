package decide

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/yaml"

	"github.com/applygen/applygen/apply/internal/govalue"
	"github.com/applygen/applygen/apply/internal/intent"
	"github.com/applygen/applygen/apply/internal/owners"
	"github.com/applygen/applygen/apply/internal/paths"
	"github.com/applygen/applygen/internal/schema"
)

// widgets is a custom kind that the first release took for a built-in one, by its tags.
var widgets = &schema.Schema{Text: `
{"name":"com.example.v1.Widget","apiVersion":"example.com/v1","kind":"Widget","builtIn":true,"object":true,"fields":[
	{"name":"spec","object":true,"default":{},"fields":[
		{"name":"access","items":{"object":true,"fields":[{"name":"allow","scalar":"boolean"},{"name":"user","scalar":"string","default":""}]}},
		{"name":"note","scalar":"string"},
		{"name":"retry","object":true,"default":{},"fields":[{"name":"limit","scalar":"numeric"},{"name":"wait","scalar":"numeric"}]},
		{"name":"rules","associative":true,"keys":["id"],"items":{"object":true,"fields":[{"name":"id","scalar":"numeric"},{"name":"note","scalar":"string"}]}},
		{"name":"tags","object":true,"values":{"scalar":"string"}}]}]}
`}

var widgetType = widgets.Lookup("com.example.v1.Widget")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func widget(spec string) map[string]any {
	var object map[string]any
	must(0, utiljson.Unmarshal(must(yaml.YAMLToJSON([]byte(`{apiVersion: example.com/v1, kind: Widget, metadata: {name: w}, spec: {`+spec+`}}`))), &object))
	if intent.IsEmpty(object["spec"]) {
		delete(object, "spec")
	}
	return object
}

// set reads paths below the spec, apart by spaces.
func set(texts string) *fieldpath.Set {
	result := fieldpath.NewSet()
	for _, text := range strings.Fields(texts) {
		result.Insert(must(paths.Parse(strings.TrimSuffix("spec."+text, ".*"), widgetType)))
	}
	return result
}

func goal(spec, tombstones string, options Options) *Goal {
	options.Manager = "m"
	return must(NewGoal(intent.Intent{Value: widget(spec), Tombstones: set(tombstones), Type: widgetType}, options))
}

// owned maps appliers to their paths. An asterisk is the spec itself.
type owned map[string]string

func (o owned) table() owners.Table {
	table := owners.Table{}
	for manager, texts := range o {
		table.Add(owners.Applier(manager, ""), owners.Entry{APIVersion: "example.com/v1", Fields: set(texts)})
	}
	return table
}

func live(spec string, o owned) *unstructured.Unstructured {
	object := must(withOwners(widget(spec), o.table()))
	object.SetUID("u")
	object.SetResourceVersion("2")
	return object
}

func spelt(table owners.Table) map[string][]string {
	result := map[string][]string{}
	for id, e := range table {
		if fields := owners.WithoutNotes(e.Fields); !fields.Empty() {
			result[id.Manager] = paths.FormatSet(fields)
		}
	}
	return result
}

func TestClaims(t *testing.T) {
	for name, tc := range map[string]struct {
		live   *unstructured.Unstructured
		goal   *Goal
		want   owned
		owners []string
	}{
		"nothing to remove": {live(`note: a`, owned{"o": "note"}), goal(``, "tags.x", Options{}), owned{"o": "note"}, nil},
		"a shared entry": {live(`tags: {x: x, z: z}`, owned{"o": "* tags tags.x tags.z", "p": "tags.x"}), goal(``, "tags.x", Options{}),
			owned{"m": "tags.x", "o": "* tags tags.z"}, []string{"o", "p"}},
		"ownerless neighbours": {live(`rules: [{id: 1000000, note: a}]`, owned{"o": "note"}), goal(``, "rules[id=1000000].note", Options{}),
			owned{"o": "note", "m": "rules[id=1000000].note", "m:keep": "* rules rules[id=1000000] rules[id=1000000].id"}, nil},
		"a last child, and a hold beside it": {live(`note: a, tags: {x: x}`, owned{"o": "* note tags.x", "n:unset": "tags.h retry"}), goal(``, "tags.x", Options{}),
			owned{"o": "* note", "m": "tags tags.x", "n:unset": "retry"}, []string{"o"}},
		"adoption": {live(`note: a`, owned{"old": "note", "old:unset": "retry"}), goal(``, "", Options{Adopt: []string{"old"}}), owned{"m": "note"}, nil},
		"release": {live(`retry: {limit: 1, wait: 1}`, owned{"m": "retry.limit retry.wait"}), goal(`note: a`, "", Options{Release: []string{"spec.retry.limit"}}),
			owned{"m": "retry.wait", "m:keep": "retry retry.limit"}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			state := must(tc.goal.snapshot(tc.live))
			c := must(newClaim(tc.goal, state, paths.Filter(tc.goal.Tombstones, state.tree.Has), translation{}))
			var displaced []string
			for _, conflict := range c.conflicts {
				displaced = append(displaced, conflict.Owner.Manager)
			}
			slices.Sort(displaced)
			if diff := cmp.Diff(spelt(tc.want.table()), spelt(c.after)) + cmp.Diff(tc.owners, displaced); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			stored := must(owners.Decode(must(c.noted().Encode())))
			if undone := stored.Undo(tc.goal.self, state.tree.Has); !undone.Equal(state.stored) {
				t.Errorf("undoing the claim gave %v", spelt(undone))
			}
		})
	}
}

func TestWhatIsHeld(t *testing.T) {
	for _, tc := range []struct{ spec, tombstones, held string }{
		{``, "note retry tags", "note retry tags"},
		{``, "retry.limit tags.x rules[id=1] rules[id=2].note", ""},
		{`retry: {}, tags: {z: z}, rules: [{id: 3}]`, "retry.limit tags.x rules[id=1] rules[id=2].note", "retry.limit tags.x rules[id=1] rules[id=2].note"},
		{`rules: []`, "rules[id=1]", ""},
	} {
		if got := goal(tc.spec, tc.tombstones, Options{}).holds; !got.Equals(set(tc.held)) {
			t.Errorf("%+v: got %s", tc, paths.FormatSet(got))
		}
	}
}

func TestCustomKindWithTheTagsOfABuiltInOne(t *testing.T) {
	type access struct {
		User  string `json:"user"`
		Allow bool   `json:"allow,omitempty"`
	}
	var typed struct {
		metav1.ObjectMeta `json:"metadata"`
		Spec              struct {
			Access []access `json:"access"`
		} `json:"spec"`
	}
	must(0, utiljson.Unmarshal(must(live(`access: [{user: u}]`, owned{"m": "access"}).MarshalJSON()), &typed))
	cached := &Cached{Meta: &typed, Value: govalue.Typed(&typed), Typed: true}
	for spec, want := range map[string]bool{`access: [{user: u}]`: true, `access: [{user: u, allow: false}]`: false} {
		if got := IsNoOp(goal(spec, "", Options{}), cached); got != want {
			t.Errorf("%s: got %t", spec, got)
		}
	}
}

func TestRequestsAfterFailures(t *testing.T) {
	race := apierrors.NewConflict(runtimeschema.GroupResource{}, "w", errors.New("stale"))
	for name, tc := range map[string]struct {
		patchErr error
		want     string
	}{
		"races":       {race, strings.Repeat("get patch wait ", maxAttempts-1) + "get patch get!"},
		"lost answer": {errors.New("EOF"), "get patch get!"},
	} {
		var result Result
		var got []string
		for e := range (Call{Goal: goal(``, "note", Options{Force: true})}).Exchanges(&result) {
			got = append(got, map[Verb]string{Get: "get", Patch: "patch", Wait: "wait"}[e.Verb]+map[bool]string{true: "!"}[e.Cleanup])
			if e.Object = live(`note: a, tags: {z: z}`, owned{"o": "note tags.z"}); e.Verb == Patch {
				e.Err = tc.patchErr
			}
		}
		if strings.Join(got, " ") != tc.want || result.Err == nil || !result.Wary {
			t.Errorf("%s: got %s and %+v", name, got, result)
		}
	}
}

// FuzzManagedFields gives each reading of a goal an object with any field set.
func FuzzManagedFields(f *testing.F) {
	g := goal(`retry: {limit: 1}, rules: [{id: 1}]`, "note tags.x rules[id=2]", Options{Force: true, Adopt: []string{"old"}, Release: []string{"spec.access"}})
	object := live(`note: a, tags: {x: x}, rules: [{id: 1}, {id: 2}], access: []`, owned{"o": "note", "m": "access"})
	state := must(g.snapshot(object))
	for _, e := range must(must(newClaim(g, state, g.Tombstones, translation{})).noted().Encode()) {
		f.Add(e.Manager, string(owners.Raw(e)), true)
	}
	for _, text := range []string{`{"f:spec":{"f:rules":{"k:{}":{},"i:0":{},"v:null":{},"k:{\"id\":[]}":{".":{}}}}}`, `{"k:{\"a\":1}":{},"f:metadata":{"v:1":{}}}`, `[]`, `{"x":{}}`} {
		f.Add("m", text, false)
		f.Add("old", text, false)
	}
	f.Fuzz(func(t *testing.T, manager, fields string, sameVersion bool) {
		entry := metav1.ManagedFieldsEntry{Manager: manager, Operation: "Apply", APIVersion: "example.com/v2", FieldsV1: owners.FieldsV1([]byte(fields))}
		if sameVersion {
			entry.APIVersion = g.apiVersion
		}
		plain := goal(`note: a`, "tags.x", Options{})
		if IsNoOp(plain, &Cached{Meta: &metav1.ObjectMeta{ManagedFields: []metav1.ManagedFieldsEntry{entry}}, Value: govalue.Unstructured(object.Object, nil)}) {
			t.Error("a tombstone on a field that is there was judged to be settled")
		}
		var parsed any
		if utiljson.Unmarshal([]byte(fields), &parsed) != nil {
			return
		}
		damaged := object.DeepCopy()
		metadata := intent.Metadata(damaged.Object)
		metadata["managedFields"] = append(metadata["managedFields"].([]any), map[string]any{"manager": manager, "operation": "Apply", "apiVersion": entry.APIVersion, "fieldsV1": parsed})
		for _, call := range []Call{{Goal: g}, {Goal: g, DryRun: true, NeedsChanges: true}} {
			requests := 0
			for e := range call.Exchanges(new(Result)) {
				if e.Object, requests = damaged, requests+1; requests > 10_000 {
					t.Fatal("the call does not end")
				}
			}
		}
	})
}
