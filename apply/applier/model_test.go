package applier_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/applygen/applygen/apply/applier"
)

// cell is a place in a Gadget's spec that the model tracks.
type cell struct {
	field string
	// key names a member of the field, and is empty for a scalar.
	key string
}

var cells = []cell{{"text", ""}, {"entries", "a"}, {"entries", "b"}, {"tags", "a"}, {"items", "a"}, {"box", "left"}}

// The manager "base" keeps every parent alive.
const modelBase = `spec: {entries: {base: b}, tags: [base], items: [{name: base}], box: {right: b}}`

// tombstone stands for the marker among a cell's values.
const tombstone = "tombstone"

func (c cell) path() string {
	return map[string]string{
		"text": ".spec.text", "entries": ".spec.entries." + c.key, "box": ".spec.box." + c.key,
		"tags": `.spec.tags[="` + c.key + `"]`, "items": `.spec.items[name="` + c.key + `"]`,
	}[c.field]
}

// inList reports whether the cell is a list item, which can only be there or not.
func (c cell) inList() bool { return c.field == "tags" || c.field == "items" }

func (c cell) randomValue(random *rand.Rand) string {
	if c.inList() {
		return "present"
	}
	return []string{"one", "two"}[random.IntN(2)]
}

func (c cell) item(marked bool) any {
	switch {
	case c.field == "items" && marked:
		return map[string]any{"name": c.key, "k8s_io__value": "unset"}
	case c.field == "items":
		return map[string]any{"name": c.key}
	case marked:
		return map[string]any{"value": c.key, "k8s_io__value": "unset"}
	}
	return c.key
}

func (c cell) isItem(item any) bool { return fmt.Sprint(item) == fmt.Sprint(c.item(false)) }

// read returns the cell's value, which is empty if it is absent.
func (c cell) read(spec map[string]any) string {
	if list, _ := spec[c.field].([]any); slices.ContainsFunc(list, c.isItem) {
		return "present"
	}
	value, _, _ := unstructured.NestedString(spec, strings.Fields(c.field+" "+c.key)...)
	return value
}

func (c cell) write(spec map[string]any, value string) {
	path := strings.Fields(c.field + " " + c.key)
	list, _ := spec[c.field].([]any)
	switch {
	case c.inList() && value == "":
		spec[c.field] = slices.DeleteFunc(list, c.isItem)
	case c.inList() && !slices.ContainsFunc(list, c.isItem):
		spec[c.field] = append(list, c.item(value == tombstone))
	case c.inList():
	case value == "":
		unstructured.RemoveNestedField(spec, path...)
	case value == tombstone:
		_ = unstructured.SetNestedField(spec, map[string]any{"k8s_io__value": "unset"}, path...)
	default:
		_ = unstructured.SetNestedField(spec, value, path...)
	}
}

// cellState is the model of one cell. Owners are entries, such as "m", "m:unset"
// and "m/update".
type cellState struct {
	Value  string
	Owners map[string]bool
}

// conflicts returns the entries that stand in the way of an apply.
func (c *cellState) conflicts(manager, value string) (entries []string) {
	if value == "" || value == c.Value || value == tombstone && c.Value == "" {
		return nil
	}
	for entry := range c.Owners {
		if entry != manager && entry != manager+":unset" {
			entries = append(entries, entry)
		}
	}
	return entries
}

func (c *cellState) apply(manager, value string, hold bool) {
	for _, entry := range c.conflicts(manager, value) {
		delete(c.Owners, entry)
	}
	owned := c.Owners[manager]
	delete(c.Owners, manager)
	delete(c.Owners, manager+":unset")
	switch {
	case value == tombstone:
		if c.Value = ""; hold {
			c.Owners[manager+":unset"] = true
		}
	case value != "":
		c.Value, c.Owners[manager] = value, true
	case owned && len(c.Owners) == 0:
		c.Value = ""
	}
}

func (c *cellState) update(manager, value string) {
	if value == c.Value {
		return
	}
	clear(c.Owners)
	if c.Value = value; value != "" {
		c.Owners[manager+"/update"] = true
	}
}

type model map[cell]*cellState

func (s *subject) observe() model {
	live := s.get()
	ownership, observed := s.ownership(live), model{}
	for _, c := range cells {
		observed[c] = &cellState{Value: c.read(live.Object["spec"].(map[string]any)), Owners: map[string]bool{}}
		for entry, paths := range ownership {
			if slices.Contains(paths, c.path()) {
				observed[c].Owners[entry] = true
			}
		}
	}
	return observed
}

// conflictsOf returns each conflict as a cell's path and an entry.
func conflictsOf(err error) []string {
	var conflict *applier.ConflictError
	if !errors.As(err, &conflict) {
		return nil
	}
	found := map[string]bool{}
	for _, c := range conflict.Conflicts {
		entry := c.Owner.Manager
		if c.Owner.Tombstone {
			entry += ":unset"
		} else if c.Owner.Operation == metav1.ManagedFieldsOperationUpdate {
			entry += "/update"
		}
		found[c.Path+" "+entry] = true
	}
	return slices.Sorted(maps.Keys(found))
}

func (m model) randomApply(s *subject, random *rand.Rand, manager string) (conflicted bool) {
	force, hold := random.IntN(3) == 0, random.IntN(5) > 0
	spec, config := map[string]any{}, map[cell]string{}
	var want []string
	for _, c := range cells {
		if choice := random.IntN(6); choice < 2 {
			config[c] = []string{c.randomValue(random), tombstone}[choice]
			c.write(spec, config[c])
		}
		for _, entry := range m[c].conflicts(manager, config[c]) {
			want = append(want, c.path()+" "+entry)
		}
	}
	var opts []applier.Option
	if force {
		opts, want = append(opts, applier.Force), nil
	}
	if !hold {
		opts = append(opts, applier.NoHold)
	}
	text := string(s.encode(map[string]any{"spec": spec}))
	s.Logf("%s applies %s, force %t, hold %t", manager, text, force, hold)
	before := s.get()
	_, err := s.apply(manager, text, opts...)
	slices.Sort(want)
	s.wantEqual("conflicts", want, conflictsOf(err))
	if len(want) > 0 {
		s.wantUnwritten(before)
		return true
	}
	s.check(err)
	for _, c := range cells {
		m[c].apply(manager, config[c], hold)
	}
	return false
}

func (m model) randomUpdate(s *subject, random *rand.Rand, manager string) {
	c := cells[random.IntN(len(cells))]
	value := []string{"", c.randomValue(random)}[min(random.IntN(3), 1)]
	s.Logf("%s updates %s to %q", manager, c.path(), value)
	live := s.get()
	c.write(live.Object["spec"].(map[string]any), value)
	_, err := s.resource.Update(s.Context(), live, metav1.UpdateOptions{FieldManager: manager})
	s.check(err)
	m[c].update(manager, value)
}

func TestAgainstAModel(t *testing.T) {
	t.Parallel()
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random, s := rand.New(rand.NewPCG(seed, 0)), absent(t, gadget).insisting()
			s.mustApply("base", modelBase)
			m, conflicts := s.observe(), 0
			for range 80 {
				manager := []string{"l", "m", "n"}[random.IntN(3)]
				switch choice := random.IntN(20); {
				case choice < 4:
					m.randomUpdate(s, random, manager)
				case choice == 4:
					s.Logf("%s is disowned", manager)
					s.disown(manager)
					for _, state := range m {
						delete(state.Owners, manager)
						delete(state.Owners, manager+"/update")
					}
				case m.randomApply(s, random, manager):
					conflicts++
				}
				if s.wantEqual("the object", m, s.observe()); t.Failed() {
					return
				}
			}
			if conflicts == 0 {
				t.Error("no step met a conflict")
			}
		})
	}
}

func TestConcurrentManagersOnOneObject(t *testing.T) {
	const workers, rounds = 4, 4
	s := existing(t, configMap)
	wantData, wantOwnership := map[string]any{"base": "b"}, map[string][]string{"base": {".data.base"}}
	var group sync.WaitGroup
	for worker := range workers {
		manager := fmt.Sprint("m", worker)
		a := newApplier(t, manager)
		wantData[manager] = fmt.Sprint(rounds - 1)
		wantOwnership[manager], wantOwnership[manager+":unset"] = []string{".data." + manager}, []string{".data.shared", ".data.x" + manager}
		group.Add(1)
		go func() {
			defer group.Done()
			for round := range rounds {
				if err := s.plainApply("other"+manager, fmt.Sprintf(`data: {x%s: x}`, manager)); (err == nil) != (round == 0) {
					t.Errorf("round %d: setting the field gave %v", round, err)
				}
				text := fmt.Sprintf(`data: {%s: "%d", x%[1]s: {UNSET}, shared: {UNSET}}`, manager, round)
				if _, err := s.applyWith(a, text, applier.Force); err != nil {
					t.Error(err)
				}
			}
		}()
	}
	group.Wait()
	s.wantEqual("data", wantData, s.get().Object["data"])
	s.wantEqual("ownership", wantOwnership, s.ownership(s.get()))
}

func TestConcurrentUseOfOneApplierAndBuilder(t *testing.T) {
	sc := scenarios["built-in"]
	twin, s := sc.start(t), sc.start(t)
	twin.mustApply("m", sc.config, applier.Force)
	a, err := applier.NewForConfig(restConfig, "m")
	s.check(err)
	cfg, live := s.config(sc.config), s.get()
	var group sync.WaitGroup
	for range 5 {
		group.Add(1)
		go func() {
			defer group.Done()
			if _, err := a.Apply(t.Context(), cfg, applier.Force, applier.Live(live)); err != nil {
				t.Error(err)
			}
		}()
	}
	group.Wait()
	s.wantEqual("state", twin.outcome(), s.outcome())
}
