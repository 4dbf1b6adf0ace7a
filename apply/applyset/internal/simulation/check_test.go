package simulation

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/applyset"
)

func (s *set) has(obj *unstructured.Unstructured) bool {
	return obj != nil && obj.GetLabels()[applyset.PartOfLabel] == s.id
}

func (s *set) isForeign(obj *unstructured.Unstructured) bool {
	if obj == nil {
		return false
	}
	controller := metav1.GetControllerOf(obj)
	return obj.GetLabels()[applyset.PartOfLabel] != "" && !s.has(obj) || controller != nil && controller.Name != s.parent.Name
}

func (s *set) mayPrune(obj *unstructured.Unstructured) bool {
	return s.has(obj) && !s.isForeign(obj) && obj.GetAnnotations()[applyset.KeepAnnotation] != "true"
}

// observe checks a call's write. After is nil for a delete.
func (w *world) observe(c *call, target applier.Target, after *unstructured.Unstructured) {
	s, before := c.set, w.now[target]
	_, isListed := c.wish.values[target]
	switch {
	case c.dryRun:
		w.failf("a dry run writes to %s", target)
	case after == nil && (isListed || !s.mayPrune(before)):
		w.failf("%s deletes %s, which is listed, exempt or outside its set", c.name, target)
	case after == nil:
		if made := w.madeFor[before.GetUID()]; !s.standalone && made != nil && made.set == s && made.edition > c.wish.edition {
			w.failf("%s deletes %s, which a newer parent wants", c.name, target)
		}
	case target != s.parent && (!isListed || s.isForeign(before)):
		w.failf("%s writes to %s, which is not listed or is another's", c.name, target)
	}
	if w.now[target] = after; after == nil {
		c.deletes++
		w.counts["prunes"]++
	} else if before == nil {
		w.madeFor[after.GetUID()] = c.wish
	}
	if orphans := w.orphansOf(s); len(orphans) > 0 && !s.contested {
		w.failf("%s orphans %v", c.name, orphans)
	}
}

// orphansOf returns the members that the parent's record does not lead to.
func (w *world) orphansOf(s *set) (orphans []applier.Target) {
	var record map[string]string
	if parent := w.now[s.parent]; parent != nil {
		record = parent.GetAnnotations()
	}
	kinds := strings.Split(record["applyset.kubernetes.io/contains-group-kinds"], ",")
	namespaces := append(strings.Split(record["applyset.kubernetes.io/additional-namespaces"], ","), home, "")
	for _, target := range w.targets {
		if s.has(w.now[target]) && (!slices.Contains(kinds, target.Kind.GroupKind().String()) || !slices.Contains(namespaces, target.Namespace)) {
			orphans = append(orphans, target)
		}
	}
	return orphans
}

// endContest holds two processes that ran at once to the same rule, unless one met a
// fault. docs/sets.md states that limit.
func (w *world) endContest(s *set) {
	if s.contested {
		w.counts["contests"]++
	}
	for _, orphan := range w.orphansOf(s) {
		if !s.harmed {
			w.failf("%s is orphaned", orphan)
		}
		w.counts["orphans of a contest with a fault"]++
		w.remove(orphan)
	}
	s.contested, s.harmed = false, false
}

func (w *world) checkResult(c *call) {
	for i, m := range c.result.Members {
		if i < len(c.wish.values) && (m.Outcome == applyset.Failed || m.Outcome == applyset.Skipped) && (c.deletes > 0 || c.err == nil) {
			w.failf("%s prunes or succeeds, though %s", c.name, m)
		}
	}
	// However stale the cache is, a process knows what it has done itself.
	if w.calm && c.err == nil && !c.dryRun {
		w.checkExact(c)
	}
}

func (w *world) checkExact(c *call) {
	for _, target := range w.targets {
		obj := w.now[target]
		if value, isListed := c.wish.values[target]; isListed && (!c.set.has(obj) || obj.GetAnnotations()[valueKey] != value) {
			w.failf("%s succeeds, but %s is not as listed", c.name, target)
		} else if !isListed && c.set.mayPrune(obj) {
			w.failf("%s succeeds, but leaves %s", c.name, target)
		}
	}
}
