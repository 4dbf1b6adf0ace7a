package simulation

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/internal/decide"
	"github.com/applygen/applygen/apply/internal/intent"
	"github.com/applygen/applygen/apply/internal/owners"
	"github.com/applygen/applygen/apply/internal/paths"
)

type server interface {
	applier.Client
	Delete(context.Context, applier.Target, metav1.DeleteOptions) error
}

// world is one run: an object, two appliers, a plain client and an updater.
type world struct {
	server server
	target applier.Target
	random *rand.Rand
	actors []*actor
	// now is the object as the last write left it.
	now state
	// trace has each request and each state, for a report and for comparing servers.
	trace  []string
	faults []string
	counts map[string]int
}

// actor is a manager that applies through package decide.
type actor struct {
	name string
	goal *decide.Goal
	wary bool
	// mayLose is what its unfinished calls asked to have removed, and took is the
	// ownership that they have taken from others.
	mayLose *fieldpath.Set
	took    owners.Table
	// holds is what it held after its last call, and nobody has set since.
	holds *fieldpath.Set
}

func newWorld(s server, seed uint64) *world {
	w := &world{server: s, random: rand.New(rand.NewPCG(seed, 0)), now: stateOf(nil), counts: map[string]int{}}
	w.target = applier.Target{Kind: schema.GroupVersionKind{Group: group, Version: "v1", Kind: "Gadget"}, Namespace: "default", Name: fmt.Sprint("run-", seed)}
	for _, name := range []string{"a", "b"} {
		w.actors = append(w.actors, &actor{name: name, mayLose: fieldpath.NewSet(), took: owners.Table{}, holds: fieldpath.NewSet()})
	}
	return w
}

func (w *world) logf(format string, args ...any) {
	w.trace = append(w.trace, fmt.Sprintf(format, args...))
}

func (w *world) failf(format string, args ...any) {
	w.faults = append(w.faults, fmt.Sprintf(format, args...))
	w.logf("FAULT: "+format, args...)
}

func (w *world) report() string { return strings.Join(w.trace, "\n") }

func (w *world) run() {
	w.applyPlainly()
	for range 3 {
		if oneIn(w.random, 4) {
			w.disturb(nil)
		}
		w.applyAtRandom(pick(w.random, w.actors...), true)
	}
	w.converge()
}

// observe takes note of the object after a write. It is nil if it is gone.
func (w *world) observe(object *unstructured.Unstructured) {
	if object != nil && w.now.object != nil && object.GetResourceVersion() == w.now.object.GetResourceVersion() {
		return
	}
	last := w.now
	w.now = stateOf(object)
	for _, a := range w.actors {
		for id, e := range a.took.Where(owners.ID.OwnsValues) {
			a.took.Remove(id, paths.Filter(e.Fields, func(path fieldpath.Path) bool { return changes(last, w.now, path) }))
		}
		a.holds = paths.Filter(a.holds, func(path fieldpath.Path) bool { return object != nil && !w.now.tree.Has(path) })
	}
	w.trace = append(w.trace, "      "+w.now.String())
}

func (w *world) in(apiVersion string) applier.Target {
	target := w.target
	target.Kind = schema.FromAPIVersionAndKind(apiVersion, target.Kind.Kind)
	return target
}

func (w *world) write(manager string, patchType types.PatchType, body map[string]any, force *bool) {
	result, err := w.server.Patch(context.Background(), w.in(body["apiVersion"].(string)), "", patchType, []byte(text(body)), metav1.PatchOptions{FieldManager: manager, Force: force})
	if w.logf("%s sends %s: %s", manager, text(body), apierrors.ReasonForError(err)); err == nil {
		w.observe(result)
	}
}

func (w *world) applyPlainly() {
	w.write("plain", types.ApplyPatchType, randomIntent(w.random, w.target, false).Value, ptr.To(oneIn(w.random, 2)))
}

// disturb lets somebody other than busy write.
func (w *world) disturb(busy *actor) {
	switch n := w.random.IntN(20); {
	case n == 0:
		w.logf("the object is deleted")
		if err := w.server.Delete(context.Background(), w.target, metav1.DeleteOptions{}); err == nil {
			w.observe(nil)
		}
	case n < 8:
		w.applyPlainly()
	case n < 16 || busy == nil:
		w.write("updater", types.MergePatchType, randomIntent(w.random, w.target, false).Value, nil)
	case busy == w.actors[0]:
		w.applyAtRandom(w.actors[1], false)
	default:
		w.applyAtRandom(w.actors[0], false)
	}
}

func (w *world) applyAtRandom(a *actor, faulty bool) {
	r := w.random
	options := decide.Options{Manager: a.name, Force: !oneIn(r, 4), Holding: pick(r, decide.HoldWhereSafe, decide.HoldAll, decide.HoldAll, decide.HoldNone)}
	if oneIn(r, 5) {
		options.Adopt = []string{pick(r, "plain", "updater")}
	}
	in := randomIntent(r, w.target, !oneIn(r, 6))
	if path := pick(r, cells[:6]...); oneIn(r, 8) && paths.Within(fieldpath.NewSet(path), in.Tombstones).Empty() {
		options.Release = []string{paths.Format(path)}
	}
	a.goal = must(decide.NewGoal(in, options))
	w.logf("%s applies %s, unsets %s, %+v", a.name, text(in.Value), paths.FormatSet(in.Tombstones), options)
	if faulty && !oneIn(r, 5) {
		w.call(a, true)
	} else {
		w.callCalmly(a)
	}
}

var errInjected = errors.New("injected")

// call carries out an actor's goal, and checks each of its writes.
func (w *world) call(a *actor, faulty bool) (result decide.Result) {
	before, disturbed, applied := w.now, false, false
	a.holds = fieldpath.NewSet()
	for e := range (decide.Call{Goal: a.goal, Wary: a.wary}).Exchanges(&result) {
		if e.Verb != decide.Get && e.Verb != decide.Patch {
			continue
		}
		fault := "none"
		if faulty && oneIn(w.random, 4) {
			fault = pick(w.random, "race", "race", "error", "lost reply", "crash", "crash after")
			w.counts[fault]++
		}
		if fault == "race" {
			w.disturb(a)
			disturbed = true
		}
		if fault != "error" && fault != "crash" {
			last := w.now
			if w.send(a.name, e); e.Verb == decide.Patch && !e.DryRun && e.Err == nil {
				w.observe(e.Object)
				w.checkWrite(a, last)
				if e.PatchType == types.ApplyPatchType {
					applied, a.took = true, a.took.Where(owners.ID.IsHolder)
				}
				// The apply may come in two writes, of which the first empties a list or map.
				applied = applied || slices.ContainsFunc(cells, func(cell fieldpath.Path) bool { return changes(last, w.now, cell) })
			}
		}
		if fault != "none" && fault != "race" {
			w.logf("    %s", fault)
			e.Object, e.Err, disturbed = nil, errInjected, disturbed || e.Cleanup
		}
		if strings.HasPrefix(fault, "crash") {
			a.wary = false
			return decide.Result{Err: errInjected}
		}
	}
	a.wary = result.Wary
	if result.Err == nil {
		w.checkReached(a, disturbed)
		a.mayLose, a.took = fieldpath.NewSet(), owners.Table{}
		a.holds = paths.Filter(w.now.table.Fields(owners.Applier(a.name, "").Holder()), func(path fieldpath.Path) bool { return !w.now.tree.Has(path) })
	} else if w.logf("    failed"); !applied && !disturbed && !before.isInterrupted() && before.String() != w.now.String() {
		w.failf("a call that failed with %v left a change", result.Err)
	}
	return result
}

func (w *world) send(manager string, e *decide.Exchange) {
	if e.Verb == decide.Get {
		e.Object, e.Err = w.server.Get(context.Background(), w.in(e.APIVersion))
		w.logf("    get: %s", apierrors.ReasonForError(e.Err))
		return
	}
	opts := metav1.PatchOptions{FieldManager: manager}
	if e.PatchType == types.ApplyPatchType {
		opts.Force = &e.Force
	}
	if e.DryRun {
		opts.DryRun = []string{metav1.DryRunAll}
	}
	e.Object, e.Err = w.server.Patch(context.Background(), w.in(e.APIVersion), e.Subresource, e.PatchType, e.Body, opts)
	w.logf("    %s%s: %s", e.PatchType, opts.DryRun, apierrors.ReasonForError(e.Err))
}

// callCalmly is call without faults, in which only a conflict may stop the goal.
// Now and then it also holds a dry run to the outcome.
func (w *world) callCalmly(a *actor) {
	var rehearsed decide.Result
	rehearse := oneIn(w.random, 3) && !w.now.isInterrupted()
	if rehearse {
		for e := range (decide.Call{Goal: a.goal, DryRun: true, NeedsChanges: true}).Exchanges(&rehearsed) {
			if e.Verb == decide.Get || e.Verb == decide.Patch {
				w.send(a.name, e)
			}
		}
	}
	err := w.call(a, false).Err
	if err != nil && (a.goal.Force || !errors.As(err, new(decide.Conflicts))) {
		w.failf("the call failed: %v", err)
	}
	if rehearse && ((err == nil) != (rehearsed.Err == nil) || err == nil && stateOf(rehearsed.Object).String() != w.now.String()) {
		w.failf("the dry run gave %s, %v", stateOf(rehearsed.Object), rehearsed.Err)
	}
}

// converge has each actor apply once more, which must reach its goal and settle.
func (w *world) converge() {
	for _, a := range w.actors {
		if a.goal == nil {
			continue
		}
		options := a.goal.Options
		options.Force = true
		a.goal = must(decide.NewGoal(intent.Intent{Value: a.goal.Value, Tombstones: a.goal.Tombstones, Type: gadgetType}, options))
		w.logf("%s converges", a.name)
		if err := w.call(a, false).Err; err != nil {
			w.failf("one more apply failed: %v", err)
			return
		}
		w.checkSettled(a)
	}
	if w.now.isInterrupted() {
		w.failf("a claim is left")
	}
	for _, a := range w.actors {
		if lost := a.holds.Difference(w.now.table.Fields(owners.Applier(a.name, "").Holder())); !lost.Empty() {
			w.failf("%s has lost its hold on %s", a.name, paths.FormatSet(lost))
		}
	}
}
