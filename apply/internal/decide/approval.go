package decide

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/applygen/applygen/apply/internal/intent"
	"github.com/applygen/applygen/apply/internal/owners"
	"github.com/applygen/applygen/apply/internal/paths"
)

// Approval is what a dry run found that a goal would do.
type Approval struct {
	// UID is empty if the object is to be created.
	UID       types.UID
	Recreates bool
	// Predicted says that the server was not asked, so the changes are not binding.
	Predicted bool
	Changes   []Change
}

// Stale is the error for an object that has moved away from an approval.
type Stale struct {
	Replaced bool
	Paths    []string
}

func (*Stale) Error() string { return "the plan is stale" }

func planOf(g *Goal, before, after *unstructured.Unstructured, outcome Outcome) (plan Approval, err error) {
	if before != nil {
		plan.UID = before.GetUID()
	}
	if plan.Recreates = outcome == Recreated; plan.Recreates {
		before = nil
	}
	plan.Changes, err = changesBetween(g, before, after)
	return plan, err
}

// check plans again, for the object as it is now, and compares. Live may be nil.
func (a *Approval) check(c Call, s server, live *unstructured.Unstructured) error {
	if live == nil && a.UID != "" || live != nil && live.GetUID() != a.UID {
		return &Stale{Replaced: true}
	}
	if a.Predicted && live == nil {
		return nil
	}
	replan := func() (Approval, error) {
		// With force, so that a new conflict is reported as a change.
		r := &run{Call: Call{Goal: c.Goal, DryRun: true}, server: s.dry().forcing(), required: c.Goal.precondition()}
		after, err := r.reach(live)
		if err != nil {
			return Approval{}, err
		}
		return planOf(c.Goal, live, after, r.outcome)
	}
	now, err := replan()
	if err != nil {
		return err
	}
	moved := departures(a.Changes, now.Changes)
	if len(moved) > 0 && live == nil {
		// Some of a new object's values differ each time, such as a Job's selector.
		again, err := replan()
		if err != nil {
			return err
		}
		moved = withoutVolatile(moved, now.Changes, again.Changes)
	}
	if len(moved) > 0 || now.Recreates != a.Recreates {
		return &Stale{Paths: moved}
	}
	return nil
}

// departures returns the paths at which the changes are not the approved ones.
// New values count too, because a default may follow from other fields.
func departures(approved, now []Change) []string {
	type key struct {
		path   string
		action Action
	}
	pending := make(map[key]Change, len(approved))
	for _, c := range approved {
		pending[key{c.Path, c.Action}] = c
	}
	moved := map[string]bool{}
	for _, c := range now {
		if c.Action == ActionHold || c.Action == ActionRelease || c.Action == ActionDisown {
			continue // these follow from the goal alone
		}
		k := key{c.Path, c.Action}
		if _, ok := pending[k]; !ok {
			k.path = c.path.String() // as the first release spelt it
		}
		planned, ok := pending[k]
		delete(pending, k)
		if !ok || !equalJSON(planned.Old, c.Old) || !equalJSON(planned.New, c.New) ||
			slices.ContainsFunc(c.Displaces, func(id owners.ID) bool { return !slices.Contains(planned.Displaces, id) }) {
			moved[c.Path] = true
		}
	}
	for _, c := range pending {
		if len(c.Old)+len(c.New) > 0 { // to change less ownership is within the approval
			moved[c.Path] = true
		}
	}
	return slices.Sorted(maps.Keys(moved))
}

// withoutVolatile drops the paths at which two rehearsals in a row differ. Where
// that is a list item with a random name, the approved one had yet another name.
func withoutVolatile(moved []string, first, second []Change) []string {
	volatile, seen := departures(first, second), map[string]bool{}
	var lists []string
	for _, c := range first {
		if seen[c.Path] = true; slices.Contains(volatile, c.Path) && c.path[len(c.path)-1].FieldName == nil {
			lists = append(lists, paths.Format(c.path[:len(c.path)-1])+"[")
		}
	}
	return slices.DeleteFunc(moved, func(path string) bool {
		return slices.Contains(volatile, path) || !seen[path] && slices.ContainsFunc(lists, func(list string) bool { return strings.HasPrefix(path, list) })
	})
}

// equalJSON ignores layout, which a saved plan may not have kept.
func equalJSON(a, b json.RawMessage) bool {
	if len(a) == 0 || len(b) == 0 {
		return len(a) == len(b)
	}
	var x, y any
	return utiljson.Unmarshal(a, &x) == nil && utiljson.Unmarshal(b, &y) == nil && intent.Equal(x, y)
}
