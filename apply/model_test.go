package apply_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/applygen/applygen/apply"
	widgetac "github.com/applygen/applygen/internal/testapi/applyconfiguration/testapi/v1"
	widgetv1 "github.com/applygen/applygen/internal/testapi/v1"
)

// The model of a builder is its manifest, held as plain JSON values and edited
// as the documentation of each method says.
type object = map[string]any

const markerKey = "k8s_io__value"

func unsetMarker() object { return object{markerKey: "unset"} }

func isMarker(value any) bool {
	o, _ := value.(object)
	return o[markerKey] == "unset"
}

// openObject makes a field hold an object, in place of a marker or null.
func openObject(model object, name string) object {
	if _, ok := model[name].(object); !ok || isMarker(model[name]) {
		model[name] = object{}
	}
	return model[name].(object)
}

// call makes one random call on a builder, and the same change to its model.
type call[B any] func(t *rapid.T, b *B, model object)

func oneOf[B any](calls ...call[B]) call[B] {
	return func(t *rapid.T, b *B, model object) {
		calls[rapid.IntRange(0, len(calls)-1).Draw(t, "call")](t, b, model)
	}
}

func (c call[B]) repeat(t *rapid.T, b *B, model object, most int) {
	for range rapid.IntRange(0, most).Draw(t, "calls") {
		c(t, b, model)
	}
}

// maker returns a random value and its model.
type maker[V any] func(*rapid.T) (V, any)

func plain[V any](values *rapid.Generator[V]) maker[V] {
	return func(t *rapid.T) (V, any) { v := values.Draw(t, "value"); return v, v }
}

func built[B any](calls call[B]) maker[*B] {
	return func(t *rapid.T) (*B, any) {
		b, model := new(B), object{}
		calls.repeat(t, b, model, 3)
		return b, model
	}
}

func unsets[B any](name string, unset func(*B) *B) call[B] {
	return func(_ *rapid.T, b *B, model object) { unset(b); model[name] = unsetMarker() }
}

func nulls[B any](name string, null func(*B) *B) call[B] {
	return func(_ *rapid.T, b *B, model object) { null(b); model[name] = nil }
}

func valueField[B, V any](name string, make maker[V], with func(*B, V) *B, unset func(*B) *B) call[B] {
	return oneOf(unsets(name, unset), func(t *rapid.T, b *B, model object) {
		var v V
		v, model[name] = make(t)
		with(b, v)
	})
}

func structField[B, C any](name string, calls call[C], with func(*B, *C) *B, edit func(*B, func(*C)) *B, unset func(*B) *B) call[B] {
	return oneOf(valueField(name, built(calls), with, unset), func(t *rapid.T, b *B, model object) {
		edit(b, func(child *C) { calls.repeat(t, child, openObject(model, name), 3) })
	})
}

// Few names make calls meet. These ones need care in JSON, YAML or a path.
var names = rapid.SampledFrom([]string{"a", "", "no", "1", `<"é,.>`})

func mapField[B, V any](name string, values maker[V], with, replace func(*B, map[string]V) *B, unset func(*B) *B, unsetKeys func(*B, ...string) *B) call[B] {
	keys := rapid.SliceOfN(names, 0, 2)
	fill := func(t *rapid.T, model object) map[string]V {
		entries := map[string]V{}
		for _, key := range keys.Draw(t, "keys") {
			entries[key], openObject(model, name)[key] = values(t)
		}
		return entries
	}
	return oneOf(unsets(name, unset),
		func(t *rapid.T, b *B, model object) { with(b, fill(t, model)) },
		func(t *rapid.T, b *B, model object) { model[name] = object{}; replace(b, fill(t, model)) },
		func(t *rapid.T, b *B, model object) {
			gone := keys.Draw(t, "keys")
			unsetKeys(b, gone...)
			for _, key := range gone {
				openObject(model, name)[key] = unsetMarker()
			}
		})
}

// itemStep names an item, or the item that a marker stands for, as a path does.
func itemStep(item any) string {
	o, keyed := item.(object)
	switch {
	case !keyed:
		return fmt.Sprintf("[=%q]", item)
	case o["value"] != nil:
		return itemStep(o["value"])
	case o["name"] != nil:
		return fmt.Sprintf("[name=%q]", o["name"])
	case o["protocol"] == nil:
		return fmt.Sprintf(`[port=%d,protocol="TCP"]`, o["port"])
	default:
		return fmt.Sprintf("[port=%d,protocol=%q]", o["port"], o["protocol"])
	}
}

// findItem returns the item, not a marker, that has the same name as like.
func findItem(model object, name string, like any) any {
	items, _ := model[name].([]any)
	for _, item := range items {
		if itemStep(item) == itemStep(like) && !isMarker(item) {
			return item
		}
	}
	return nil
}

// putItem appends an item or marker, in place of any with the same name.
func putItem(model object, name string, item any) {
	items, _ := model[name].([]any)
	model[name] = append(slices.DeleteFunc(items, func(old any) bool { return itemStep(old) == itemStep(item) }), item)
}

func listField[B, V any](name string, items maker[V], with, replace func(*B, ...V) *B, unset func(*B) *B) call[B] {
	fill := func(t *rapid.T, model object) (values []V) {
		for range rapid.IntRange(0, 2).Draw(t, "items") {
			// A repeated item is a fault, which has tests of its own.
			if value, item := items(t); findItem(model, name, item) == nil {
				values = append(values, value)
				putItem(model, name, item)
			}
		}
		return values
	}
	return oneOf(unsets(name, unset),
		func(t *rapid.T, b *B, model object) { with(b, fill(t, model)...) },
		func(t *rapid.T, b *B, model object) { model[name] = []any{}; replace(b, fill(t, model)...) })
}

func setField[B any](name string, with, replace func(*B, ...string) *B, unset func(*B) *B, unsetItem func(*B, string) *B) call[B] {
	return oneOf(listField(name, plain(names), with, replace, unset), func(t *rapid.T, b *B, model object) {
		value := names.Draw(t, "item")
		unsetItem(b, value)
		putItem(model, name, object{markerKey: "unset", "value": value})
	})
}

// keyedItems calls Edit…Item or Unset…Item.
func keyedItems[B, C any](name string, calls call[C], keys func(*rapid.T) object, edit func(*B, object, func(*C)), unsetItem func(*B, object)) call[B] {
	return oneOf(
		func(t *rapid.T, b *B, model object) {
			key := keys(t)
			if findItem(model, name, key) == nil {
				putItem(model, name, key)
			}
			edit(b, key, func(item *C) { calls.repeat(t, item, findItem(model, name, key).(object), 3) })
		},
		func(t *rapid.T, b *B, model object) {
			key := keys(t)
			unsetItem(b, key)
			key[markerKey] = "unset"
			putItem(model, name, key)
		})
}

func portsField[B any](with, replace func(*B, ...*portBuilder) *B, unset func(*B) *B,
	edit func(*B, widgetv1.Protocol, int32, func(*portBuilder)) *B, unsetItem func(*B, widgetv1.Protocol, int32) *B,
) call[B] {
	calls := valueField("label", texts, (*portBuilder).WithLabel, (*portBuilder).UnsetLabel)
	keys := func(t *rapid.T) object {
		return object{"port": rapid.Int32Range(0, 1).Draw(t, "port"), "protocol": rapid.SampledFrom([]widgetv1.Protocol{"TCP", "UDP"}).Draw(t, "protocol")}
	}
	ports := func(t *rapid.T) (*portBuilder, any) {
		model := keys(t)
		b := port(model["port"].(int32))
		if rapid.Bool().Draw(t, "defaulted") {
			delete(model, "protocol")
		} else {
			b.WithProtocol(model["protocol"].(widgetv1.Protocol))
		}
		calls.repeat(t, b, model, 1)
		return b, model
	}
	return oneOf(listField("ports", ports, with, replace, unset), keyedItems("ports", calls, keys,
		func(b *B, key object, f func(*portBuilder)) {
			edit(b, key["protocol"].(widgetv1.Protocol), key["port"].(int32), f)
		},
		func(b *B, key object) { unsetItem(b, key["protocol"].(widgetv1.Protocol), key["port"].(int32)) }))
}

var (
	texts   = plain(rapid.OneOf(names, rapid.String()))
	numbers = plain(rapid.Int32())

	limitsCalls = oneOf(
		valueField("min", numbers, (*limitsBuilder).WithMin, (*limitsBuilder).UnsetMin),
		valueField("max", numbers, (*limitsBuilder).WithMax, (*limitsBuilder).UnsetMax))

	partCalls = oneOf(
		valueField("image", texts, (*partBuilder).WithImage, (*partBuilder).UnsetImage),
		mapField("env", texts, (*partBuilder).WithEnv, (*partBuilder).ReplaceEnv, (*partBuilder).UnsetEnv, (*partBuilder).UnsetEnvKey),
		structField("limits", limitsCalls, (*partBuilder).WithLimits, (*partBuilder).EditLimits, (*partBuilder).UnsetLimits),
		portsField((*partBuilder).WithPorts, (*partBuilder).ReplacePorts, (*partBuilder).UnsetPorts, (*partBuilder).EditPortsItem, (*partBuilder).UnsetPortsItem))
)

func partsField() call[specBuilder] {
	keys := func(t *rapid.T) object { return object{"name": names.Draw(t, "name")} }
	parts := func(t *rapid.T) (*partBuilder, any) {
		model := keys(t)
		b := part(model["name"].(string))
		partCalls.repeat(t, b, model, 3)
		return b, model
	}
	return oneOf(listField("parts", parts, (*specBuilder).WithParts, (*specBuilder).ReplaceParts, (*specBuilder).UnsetParts),
		keyedItems("parts", partCalls, keys,
			func(b *specBuilder, key object, f func(*partBuilder)) { b.EditPartsItem(key["name"].(string), f) },
			func(b *specBuilder, key object) { b.UnsetPartsItem(key["name"].(string)) }))
}

func nodeCalls(depth int) call[nodeBuilder] {
	value := valueField("value", texts, (*nodeBuilder).WithValue, (*nodeBuilder).UnsetValue)
	if depth == 0 {
		return value
	}
	return oneOf(value, structField("left", nodeCalls(depth-1), (*nodeBuilder).WithLeft, (*nodeBuilder).EditLeft, (*nodeBuilder).UnsetLeft))
}

func specFields() []call[specBuilder] {
	type s = specBuilder
	zones := func(t *rapid.T) (limitsBuilder, any) { b, model := built(limitsCalls)(t); return *b, model }
	return []call[s]{
		partsField(),
		portsField((*s).WithPorts, (*s).ReplacePorts, (*s).UnsetPorts, (*s).EditPortsItem, (*s).UnsetPortsItem),
		mapField("settings", texts, (*s).WithSettings, (*s).ReplaceSettings, (*s).UnsetSettings, (*s).UnsetSettingsKey),
		mapField("zones", zones, (*s).WithZones, (*s).ReplaceZones, (*s).UnsetZones, (*s).UnsetZonesKey),
		setField("tags", (*s).WithTags, (*s).ReplaceTags, (*s).UnsetTags, (*s).UnsetTagsItem),
		setField("third", (*s).WithThird, (*s).ReplaceThird, (*s).UnsetThird, (*s).UnsetThirdItem),
		listField("args", plain(names), (*s).WithArgs, (*s).ReplaceArgs, (*s).UnsetArgs),
		oneOf(nulls("note", (*s).NullNote), valueField("note", texts, (*s).WithNote, (*s).UnsetNote)),
		oneOf(nulls("fallback", (*s).NullFallback), structField("fallback", limitsCalls, (*s).WithFallback, (*s).EditFallback, (*s).UnsetFallback)),
		structField("tree", nodeCalls(2), (*s).WithTree, (*s).EditTree, (*s).UnsetTree),
		valueField("weight", plain(rapid.Int64()), (*s).WithWeight, (*s).UnsetWeight),
		valueField("ratio", plain(rapid.Float64()), (*s).WithRatio, (*s).UnsetRatio),
		valueField("paused", plain(rapid.Bool()), (*s).WithPaused, (*s).UnsetPaused),
		valueField("first", texts, (*s).WithFirst, (*s).UnsetFirst),
		valueField("mantle", texts, (*s).WithMantle, (*s).UnsetMantle),
	}
}

var metadataCalls = oneOf(
	mapField("labels", texts, (*widgetBuilder).WithLabels, (*widgetBuilder).ReplaceLabels, (*widgetBuilder).UnsetLabels, (*widgetBuilder).UnsetLabelsKey),
	setField("finalizers", (*widgetBuilder).WithFinalizers, (*widgetBuilder).ReplaceFinalizers, (*widgetBuilder).UnsetFinalizers, (*widgetBuilder).UnsetFinalizersItem),
	valueField("generateName", texts, (*widgetBuilder).WithGenerateName, (*widgetBuilder).UnsetGenerateName))

// markerPaths lists the tombstones of a model.
func markerPaths(path string, value any) (paths []string) {
	if isMarker(value) {
		return []string{path}
	}
	switch value := value.(type) {
	case object:
		for name := range maps.Keys(value) {
			paths = append(paths, markerPaths(path+"."+name, value[name])...)
		}
	case []any:
		for _, item := range value {
			paths = append(paths, markerPaths(path+itemStep(item), item)...)
		}
	}
	slices.Sort(paths)
	return paths
}

// canonical decodes JSON and moves the markers in each list to its end, since
// their place means nothing.
func canonical(t failer, text string) (content any) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	check(t, decoder.Decode(&content))
	sortMarkers(content)
	return content
}

func sortMarkers(value any) {
	rank := func(item any) string {
		if !isMarker(item) {
			return ""
		}
		return fmt.Sprint(item)
	}
	switch value := value.(type) {
	case object:
		for _, child := range value {
			sortMarkers(child)
		}
	case []any:
		slices.SortStableFunc(value, func(a, b any) int { return strings.Compare(rank(a), rank(b)) })
		for _, item := range value {
			sortMarkers(item)
		}
	}
}

// checkProperty is rapid.Check with defaults that -rapid.seed and
// -rapid.checks override.
func checkProperty(t *testing.T, checks string, property func(*rapid.T)) {
	t.Helper()
	for name, value := range (stringMap{"rapid.seed": "1", "rapid.checks": checks, "rapid.nofailfile": "true"}) {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			check(t, f.Value.Set(value))
			defer func() { check(t, f.Value.Set(f.DefValue)) }()
		}
	}
	rapid.Check(t, property)
}

func TestAnySequenceOfCallsSaysExactlyThat(t *testing.T) {
	fields := specFields()
	checkProperty(t, "1500", func(t *rapid.T) {
		w, model := widgetac.Widget("w", "ns").WithSpec(spec()), parse(t, `{`+widgetIdentity+`, metadata: {name: w, namespace: ns}, spec: {}}`)
		// Few fields at a time, so that calls often undo each other.
		calls := oneOf(rapid.SliceOfN(rapid.SampledFrom(fields), 1, 4).Draw(t, "fields")...)
		metadataCalls.repeat(t, w, openObject(model, "metadata"), 6)
		calls.repeat(t, w.Spec, openObject(model, "spec"), 20)

		// A builder that was read or copied must take further calls alike.
		asYAML, err := apply.MarshalYAML(w)
		check(t, err)
		manifest, fromJSON, fromYAML := marshal(t, w), new(widgetBuilder), new(widgetBuilder)
		check(t, apply.Unmarshal([]byte(manifest), fromJSON))
		check(t, apply.Unmarshal(asYAML, fromYAML))
		twins := []*widgetBuilder{fromJSON, fromYAML, w.DeepCopy()}
		wantModel(t, w, model)
		for _, twin := range twins {
			wantEqual(t, "manifest", manifest, marshal(t, twin))
		}
		twin := twins[rapid.IntRange(0, len(twins)-1).Draw(t, "twin")]
		metadataCalls.repeat(t, twin, openObject(model, "metadata"), 3)
		calls.repeat(t, twin.Spec, openObject(model, "spec"), 10)
		wantModel(t, twin, model)
		wantEqual(t, "manifest of the original", manifest, marshal(t, w))
	})
}

func wantModel(t failer, w *widgetBuilder, model object) {
	t.Helper()
	want, err := json.Marshal(model)
	check(t, err)
	wantEqual(t, "manifest", canonical(t, string(want)), canonical(t, marshal(t, w)))
	wantEqual(t, "tombstones", markerPaths("", model), tombstones(t, w))
}
