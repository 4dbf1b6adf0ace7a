// Package members decides what to do for a set of objects: what to apply, in which
// order, what to prune, and what its parent must say meanwhile. It does no I/O.
// docs/sets.md describes the steps.
//
// Two rules keep pruning safe. A cache may say that there is nothing to do, but every
// write rests on what the server says. And the parent lists a kind and a namespace
// from before a member is put there until after the last one has gone.
package members

import (
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/applygen/applygen/apply/internal/batch"
)

// Cluster carries out what a pass asks for. What it gets in one call is independent,
// and may be sent at the same time.
type Cluster interface {
	// IsNamespaced fails with a no-match error for a kind that is not served.
	IsNamespaced(kind schema.GroupKind, mayBeStale bool) (bool, error)
	// List fills in the objects that have the set's label.
	List(listings []*Listing, mayBeStale bool)
	// IsSettled reports whether applying a member would leave Seen as it is.
	IsSettled(m *Member) bool
	// Apply fills in Created, WasOutside and Err.
	Apply(stage []*Member)
	// Delete deletes objects if they are still as in Live, and fills in Err.
	Delete(stage []*Object)
	// ReadParent asks the server. It creates a standalone parent that is missing.
	ReadParent() (metav1.Object, error)
	PatchParent(mergePatch []byte) (metav1.Object, error)
}

// Member is an object that the caller lists.
type Member struct {
	Key
	// Index is its place in the caller's list.
	Index int
	// Seen is its state when the pass began, which may be stale, or nil.
	Seen *Object
	// Sent says that it has had its turn, and Created that the apply made a new object.
	Sent, Created bool
	// WasOutside says that the apply found the object without the set's label.
	WasOutside bool
	// Err is set from the start if its kind is not served.
	Err error
}

// MayHaveJoined reports whether the pass may have brought the member into the set.
func (m *Member) MayHaveJoined() bool {
	return m.Sent && (m.Err != nil || m.Seen == nil || m.Created || m.WasOutside)
}

// Object is an object that has the set's label.
type Object struct {
	Key
	Version  string
	Live     metav1.Object
	Contains Container
	// For a stray, which is one that the caller does not list, one of these gets set.
	Kept   string
	Pruned bool
	Err    error
}

// Listing is a list request and its answer.
type Listing struct {
	Scope
	Objects []*Object
	Err     error
}

// Pass is one attempt to make a set what the caller lists.
type Pass struct {
	Set
	Members []*Member
	// Recalled lists what earlier passes left in the set. A cache may not show it yet.
	Recalled []Key
}

// Result is what a pass came to, besides what it says in its Members.
type Result struct {
	Strays []*Object
	// Parent is the caller's parent after the pass's own writes, or nil if there were
	// none or others have changed it too.
	Parent metav1.Object
	Err    error
}

// ErrOtherTool ends the error for a parent that another tool manages.
var ErrOtherTool = errors.New("take it over if you mean to")

// ErrEmpty is exported by package applyset.
var ErrEmpty = errors.New("the set lists no objects, so nothing is pruned; allow an empty set if you mean it")

const maxAttempts = 8

type run struct {
	Pass
	cluster Cluster
	wanted  map[Key]*Member
	needed  inventory
	// parent is the latest state that is known. It is outdated if anyone else has
	// changed it since the caller saw it.
	parent   metav1.Object
	outdated bool
	// unserved kinds cannot be searched. Their API may only be down, so they stay listed.
	unserved []schema.GroupKind
	strays   []*Object
}

// Run makes the pass.
func (p Pass) Run(cluster Cluster) (result Result) {
	r := &run{Pass: p, cluster: cluster, parent: p.Parent, wanted: make(map[Key]*Member, len(p.Members)), needed: newInventory(p.Namespace)}
	result.Err = r.run()
	if r.parent.GetResourceVersion() != p.Parent.GetResourceVersion() && !r.outdated {
		result.Parent = r.parent
	}
	result.Strays = slices.DeleteFunc(r.strays, func(o *Object) bool { return o.Kept == "" && !o.Pruned && o.Err == nil })
	return result
}

func (r *run) run() error {
	if err := r.index(); err != nil {
		return err
	}
	if err := r.checkTool(); err != nil {
		return err
	}
	hasStrays, err := r.glance()
	if err != nil {
		return err
	}
	pending := slices.DeleteFunc(slices.Clone(r.Members), func(m *Member) bool { return m.Seen != nil && r.cluster.IsSettled(m) })
	if len(pending) == 0 && !hasStrays && r.remaining().isOn(r.parent, r.ID) {
		return nil
	}
	known := r.needed.union(inventory{})
	for _, key := range r.Recalled {
		known.add(key.Scope) // in case the parent was replaced by a copy without its annotations
	}
	if err := r.grow(known); err != nil {
		return err
	}
	if err := r.apply(pending); err != nil {
		return err
	}
	// A cache that hid one member may hide a stray.
	hasStrays = hasStrays || slices.ContainsFunc(pending, func(m *Member) bool { return m.Seen == nil && !m.Created })
	if !hasStrays && r.remaining().equal(inventoryOf(r.parent)) {
		return nil
	}
	if err := r.prune(); err != nil || r.DryRun {
		return err
	}
	return r.shrink()
}

func (r *run) index() error {
	for _, m := range r.Members {
		switch {
		case m.Key == r.Key:
			return fmt.Errorf("%s is the set's parent, so it cannot be a member", m.Key)
		case r.wanted[m.Key] != nil:
			return fmt.Errorf("%s is listed twice", m.Key)
		}
		if r.wanted[m.Key] = m; m.Err == nil {
			r.needed.add(m.Scope)
		}
	}
	return nil
}

func (r *run) checkTool() error {
	if other := toolOf(r.parent); other != "" && other != tool && !r.TakeOver {
		return fmt.Errorf("its set is managed by %q; %w", other, ErrOtherTool)
	}
	return nil
}

// glance looks where a cache may answer, and reports whether there may be something
// to prune. It leaves out kinds that are no longer wanted, which a cache would have to
// start watching.
func (r *run) glance() (hasStrays bool, err error) {
	listed := inventoryOf(r.parent)
	view := r.needed.union(inventory{namespaces: listed.namespaces})
	for _, key := range r.Recalled {
		view.add(key.Scope)
	}
	objects, err := r.search(view, true, nil)
	if err != nil {
		return false, err
	}
	for kind := range listed.kinds.Difference(view.kinds) {
		if _, err := r.cluster.IsNamespaced(kind, true); meta.IsNoMatchError(err) {
			r.unserved = append(r.unserved, kind)
		}
	}
	for _, o := range objects {
		if m := r.wanted[o.Key]; m != nil {
			m.Seen = o
		}
	}
	r.strays = r.straysAmong(objects)
	kept := make(map[Key]bool, len(r.strays))
	for _, stray := range r.strays {
		kept[stray.Key], hasStrays = true, hasStrays || stray.Kept == ""
	}
	return hasStrays || slices.ContainsFunc(r.Recalled, func(key Key) bool { return r.wanted[key] == nil && !kept[key] }), nil
}

// search lists all that an inventory covers and another, if there is one, does not.
func (r *run) search(v inventory, mayBeStale bool, except *inventory) (objects []*Object, err error) {
	var listings []*Listing
	namespaces := v.namespaces.UnsortedList()
	slices.Sort(namespaces)
	for _, kind := range v.sortedKinds() {
		places := namespaces
		switch namespaced, err := r.cluster.IsNamespaced(kind, mayBeStale); {
		case meta.IsNoMatchError(err):
			r.unserved, places = append(r.unserved, kind), nil
		case err != nil:
			return nil, err
		case !namespaced:
			places = []string{""}
		}
		for _, namespace := range places {
			if scope := (Scope{kind, namespace}); except == nil || !except.covers(scope) {
				listings = append(listings, &Listing{Scope: scope})
			}
		}
	}
	r.cluster.List(listings, mayBeStale)
	for _, l := range listings {
		if meta.IsNoMatchError(l.Err) || apierrors.IsNotFound(l.Err) {
			r.unserved = append(r.unserved, l.Kind)
		} else if l.Err != nil {
			return nil, fmt.Errorf("listing the members of kind %s: %w", l.Kind, l.Err)
		}
		objects = append(objects, l.Objects...)
	}
	return objects, nil
}

// remaining returns what the parent must list once the strays are pruned.
func (r *run) remaining() inventory {
	v, listed := r.needed.union(inventory{}), inventoryOf(r.parent)
	for _, stray := range r.strays {
		if !stray.Pruned {
			v.add(stray.Scope)
		}
	}
	for _, kind := range r.unserved {
		if listed.kinds.Has(kind) && !v.kinds.Has(kind) {
			v = v.union(inventory{namespaces: listed.namespaces})
			v.kinds.Insert(kind)
		}
	}
	return v
}

func (r *run) apply(pending []*Member) (err error) {
	if len(pending) > 0 && r.parent.GetDeletionTimestamp() != nil {
		return errors.New("it is being deleted, so its members are not applied")
	}
	var failures []error
	for _, stage := range batch.Stages(pending, func(m *Member) schema.GroupKind { return m.Kind }) {
		servable := slices.DeleteFunc(slices.Clone(stage), func(m *Member) bool { return m.Err != nil })
		for _, m := range servable {
			m.Sent = true
		}
		r.cluster.Apply(servable)
		for _, m := range stage {
			failures = append(failures, m.Err)
		}
		// A dry run goes on, to find all faults at once.
		if err = errors.Join(failures...); err != nil && !r.DryRun {
			break
		}
	}
	if !r.DryRun && slices.ContainsFunc(pending, (*Member).MayHaveJoined) {
		// Another pass may have found a kind unused just before. See shrink.
		if failure := r.grow(r.needed); err == nil {
			return failure
		}
	}
	return err
}
