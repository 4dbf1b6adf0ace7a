package simulation

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/applyset"
)

type server interface {
	applier.Client
	applier.Recreator
	applier.Lister
}

var (
	configMap   = schema.GroupVersionKind{Version: "v1", Kind: "ConfigMap"}
	secret      = schema.GroupVersionKind{Version: "v1", Kind: "Secret"}
	clusterRole = schema.GroupVersionKind{Group: "rbac.authorization.k8s.io", Version: "v1", Kind: "ClusterRole"}
)

const (
	home, abroad = "default", "kube-public"
	// valueKey is the annotation in which members differ.
	valueKey = "value"
	rounds   = 8
)

// state has objects that never change.
type state map[applier.Target]*unstructured.Unstructured

// world is one run: two sets that want the same few objects, their processes, and an outsider.
type world struct {
	server  server
	random  *rand.Rand
	targets []applier.Target
	sets    []*set
	now     state
	// madeFor has the wish for which each object was created.
	madeFor map[types.UID]*wish
	// calm says that no one but its one process touches a set's objects.
	calm bool

	// trace has each request and its answer, for a report and for comparing servers.
	trace  []string
	faults []string
	counts map[string]int
}

// set has a parent that is either a controller's resource or a standalone record.
type set struct {
	parent     applier.Target
	id         string
	standalone bool
	wish       *wish
	processes  [2]*process
	// contested says that both processes are running, and harmed that one met a fault then.
	contested, harmed bool
}

// wish is one edition of what a set is to hold.
type wish struct {
	set     *set
	edition int
	values  map[applier.Target]string
}

func newWorld(s server, seed uint64) *world {
	w := &world{server: s, random: rand.New(rand.NewPCG(seed, 0)), now: state{}, madeFor: map[types.UID]*wish{}, counts: map[string]int{}}
	named := func(kind schema.GroupVersionKind, namespace, name string) applier.Target {
		return applier.Target{Kind: kind, Namespace: namespace, Name: fmt.Sprint(name, seed)}
	}
	w.targets = []applier.Target{
		named(configMap, home, "a"), named(configMap, home, "b"), named(configMap, abroad, "c"),
		named(secret, home, "d"), named(secret, abroad, "e"), named(clusterRole, "", "f"),
	}
	w.calm = w.oneIn(3)
	for _, parent := range []applier.Target{named(configMap, home, "resource"), named(secret, home, "record")} {
		s := &set{parent: parent, id: applyset.ID(parent), standalone: parent.Kind == secret}
		for i := range s.processes {
			s.processes[i] = &process{world: w, set: s, name: fmt.Sprint(parent.Name, "#", i)}
			s.processes[i].restart()
		}
		w.sets = append(w.sets, s)
	}
	return w
}

func (w *world) oneIn(n int) bool { return w.random.IntN(n) == 0 }

func pick[T any](w *world, items ...T) T { return items[w.random.IntN(len(items))] }

func (w *world) logf(format string, args ...any) {
	w.trace = append(w.trace, fmt.Sprintf(format, args...))
}

func (w *world) failf(format string, args ...any) {
	w.faults = append(w.faults, fmt.Sprintf(format, args...))
	w.logf("FAULT: "+format, args...)
}

func (w *world) report() string { return strings.Join(w.trace, "\n") }

func (w *world) run() {
	for range rounds {
		var calls []*call
		for _, s := range w.sets {
			if s.wish != nil && w.oneIn(3) {
				continue
			}
			calls = append(calls, w.wishAndCall(s, s.processes[0]))
			if s.contested = !w.calm && w.oneIn(3); s.contested {
				calls = append(calls, w.wishAndCall(s, s.processes[1]))
			}
		}
		w.interleave(calls, true)
		for _, s := range w.sets {
			w.endContest(s)
		}
	}
	for _, s := range w.sets {
		w.converge(s)
	}
}

func (w *world) wishAndCall(s *set, p *process) *call {
	if s.wish == nil || !w.oneIn(4) {
		w.changeWish(s, w.oneIn(6))
	}
	p.catchUp(w.oneIn(2))
	return p.newCall(w.oneIn(10))
}

// changeWish may ask for objects that belong to others if it is greedy.
func (w *world) changeWish(s *set, isGreedy bool) {
	next := &wish{set: s, values: map[applier.Target]string{}}
	if s.wish != nil {
		next.edition = s.wish.edition + 1
	}
	for _, target := range w.targets {
		if w.oneIn(3) && (isGreedy || !s.isForeign(w.now[target])) {
			next.values[target] = pick(w, "1", "2")
		}
	}
	if s.wish = next; !s.standalone {
		w.write(s.parent, types.ApplyPatchType, map[string]any{"annotations": map[string]any{"edition": fmt.Sprint(next.edition)}})
	}
}

// interleave runs calls one request at a time, in bursts of random length.
func (w *world) interleave(calls []*call, isFaulty bool) {
	calls = slices.DeleteFunc(calls, func(c *call) bool { return !c.start(isFaulty) })
	for len(calls) > 0 {
		i := w.random.IntN(len(calls))
		for range 1 + w.random.IntN(8) {
			if isFaulty && !w.calm && w.oneIn(12) {
				w.disturb(calls[i].next)
			}
			if !calls[i].step() {
				calls = slices.Delete(calls, i, i+1)
				break
			}
		}
	}
}

// disturb lets the outsider write, often to the object of the next request.
func (w *world) disturb(target applier.Target) {
	if !slices.Contains(w.targets, target) || w.oneIn(3) {
		target = pick(w, w.targets...)
	}
	controller := map[string]any{"apiVersion": "v1", "kind": "Node", "name": "n", "uid": "n", "controller": true}
	w.counts["outsider's writes"]++
	switch n := w.random.IntN(8); n {
	case 0, 1:
		w.remove(target)
		if n == 0 {
			w.write(target, types.ApplyPatchType, map[string]any{})
		}
	case 2:
		w.write(target, types.MergePatchType, map[string]any{"labels": nil, "ownerReferences": nil})
	case 3:
		w.write(target, types.MergePatchType, map[string]any{"ownerReferences": []any{controller}})
	case 4, 5:
		w.write(target, types.MergePatchType, map[string]any{"annotations": map[string]any{applyset.KeepAnnotation: pick(w, "true", "false")}})
	case 6:
		w.write(target, types.MergePatchType, map[string]any{"annotations": map[string]any{valueKey: "drifted"}})
	default:
		w.write(pick(w, w.sets...).parent, types.MergePatchType, map[string]any{"annotations": map[string]any{"touched": fmt.Sprint(len(w.trace))}})
	}
}

func (w *world) write(target applier.Target, patchType types.PatchType, metadata map[string]any) {
	metadata["name"] = target.Name
	body := must(json.Marshal(map[string]any{"apiVersion": target.Kind.GroupVersion().String(), "kind": target.Kind.Kind, "metadata": metadata}))
	live, err := w.server.Patch(context.Background(), target, "", patchType, body, metav1.PatchOptions{FieldManager: "outsider"})
	if w.logf("the outsider sends %s: %s", body, apierrors.ReasonForError(err)); err == nil {
		w.now[target] = live
	}
}

func (w *world) remove(target applier.Target) {
	err := w.server.Delete(context.Background(), target, metav1.DeleteOptions{})
	w.logf("the outsider deletes %s: %s", target, apierrors.ReasonForError(err))
	delete(w.now, target)
}

// converge checks that one call without faults mends all, and that the next sends nothing.
func (w *world) converge(s *set) {
	p := s.processes[0]
	if w.oneIn(2) {
		p.restart()
	}
	w.changeWish(s, false)
	for pass := range 2 {
		p.catchUp(true)
		c := p.newCall(false)
		if w.interleave([]*call{c}, false); c.err != nil {
			w.failf("%s fails without a fault: %v", p.name, c.err)
		}
		w.checkExact(c)
		if allowed := map[bool]int{true: 1}[s.standalone]; pass == 1 && c.requests > allowed {
			w.failf("%s sends %d requests for an unchanged set", p.name, c.requests)
		}
	}
}

func (s state) clone() state { return maps.Clone(s) }
