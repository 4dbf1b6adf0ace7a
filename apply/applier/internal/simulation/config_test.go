package simulation

import (
	"encoding/json"
	"math/rand/v2"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/applygen/applygen/apply/applier"
	gadgetac "github.com/applygen/applygen/apply/applier/internal/gadget/applyconfiguration/gadget/v1"
	"github.com/applygen/applygen/apply/internal/builder"
	"github.com/applygen/applygen/apply/internal/intent"
	"github.com/applygen/applygen/apply/internal/paths"
)

const group = "applier.example.com"

var gadgetType = builder.Topology(gadgetac.Gadget("", ""))

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func oneIn(random *rand.Rand, n int) bool { return random.IntN(n) == 0 }

// cells are the places that configurations speak of.
var cells = func() (all []fieldpath.Path) {
	for _, text := range []string{
		"metadata.labels.a", "spec.text", "spec.entries.a", "spec.entries.b", "spec.box.left", "spec.box.right",
		"spec.tags[=a]", "spec.tags[=b]", "spec.items[name=a]", "spec.items[name=a].value", "spec.items[name=b]",
	} {
		all = append(all, must(paths.Parse(text, gadgetType)))
	}
	return all
}()

// randomIntent says something about a few cells. The count keeps the spec there.
func randomIntent(random *rand.Rand, target applier.Target, withTombstones bool) intent.Intent {
	cfg := gadgetac.Gadget(target.Name, target.Namespace).WithAPIVersion(group + "/" + pick(random, "v1", "v1", "v2"))
	spec := gadgetac.Content().WithCount(1)
	say := func(set func(string), unset func()) {
		switch n := random.IntN(20); {
		case n < 6:
			set(pick(random, "one", "two"))
		case n < 10 && withTombstones:
			unset()
		}
	}
	box := func(edit func(*gadgetac.BoxApplyConfiguration)) { spec.EditBox(edit) }
	say(func(v string) { cfg.WithLabels(map[string]string{"a": v}) }, func() { cfg.UnsetLabelsKey("a") })
	say(func(v string) { spec.WithText(v) }, func() { spec.UnsetText() })
	say(func(v string) { box(func(b *gadgetac.BoxApplyConfiguration) { b.WithLeft(v) }) }, func() { box(func(b *gadgetac.BoxApplyConfiguration) { b.UnsetLeft() }) })
	say(func(v string) { box(func(b *gadgetac.BoxApplyConfiguration) { b.WithRight(v) }) }, func() { spec.UnsetBox() })
	for _, key := range []string{"a", "b"} {
		say(func(v string) { spec.WithEntries(map[string]string{key: v}) }, func() { spec.UnsetEntriesKey(key) })
		say(func(string) { spec.WithTags(key) }, func() { spec.UnsetTagsItem(key) })
		say(func(string) { spec.WithItems(gadgetac.Item().WithName(key)) }, func() { spec.UnsetItemsItem(key) })
	}
	item := func(edit func(*gadgetac.ItemApplyConfiguration)) { spec.EditItemsItem("a", edit) }
	say(func(v string) { item(func(i *gadgetac.ItemApplyConfiguration) { i.WithValue(v) }) }, func() { item(func(i *gadgetac.ItemApplyConfiguration) { i.UnsetValue() }) })
	parts := must(builder.Split(cfg.WithSpec(spec)))
	return must(intent.FromJSON(parts.Body, parts.Tombstones, parts.Topology))
}

func text(v any) string { return string(must(json.Marshal(v))) }
