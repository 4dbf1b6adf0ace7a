package applyset

import (
	"fmt"
	"reflect"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/internal/govalue"
)

// Outcome says what became of an object.
type Outcome = applier.Outcome

// The first four are as for a single object.
const (
	Created    = applier.Created
	Configured = applier.Configured
	Unchanged  = applier.Unchanged
	Recreated  = applier.Recreated
	// Pruned is for an object that is no longer listed, and was deleted.
	Pruned Outcome = "pruned"
	// Kept is for an object that is no longer listed, but was not deleted.
	Kept Outcome = "kept"
	// Failed is for an object that could not be applied or pruned.
	Failed Outcome = "failed"
	// Skipped is for an object whose turn did not come, because of an earlier failure.
	Skipped Outcome = "skipped"
)

// Result is what a call did, or with DryRun what it would do.
type Result struct {
	// Members starts with the caller's objects, in the caller's order. Those that are
	// no longer listed follow.
	Members []Member

	generation int64
	dryRun     bool
	err        error
}

// Member is what became of one object.
type Member struct {
	applier.Target
	Outcome Outcome
	// Err is set if the outcome is Failed.
	Err error
	// Ready follows kstatus's rules. It is false for an object that is no longer listed.
	Ready bool
	// Message says why the object is not ready, or why it was kept.
	Message string
	// Unheld is as in an applier.Result.
	Unheld []string

	// Plan has the changes, after a dry run or in a set's plan. A dry run leaves it nil
	// for a member that it sees to be right without asking the server.
	Plan *applier.Plan

	// live may be a cache's own.
	live      metav1.Object
	readiness readiness
}

// String returns a line such as "Deployment prod/web configured".
func (m Member) String() string {
	if m.Outcome == Kept {
		return fmt.Sprintf("%s kept, because %s", m.Target, m.Message)
	}
	return fmt.Sprintf("%s %s", m.Target, m.Outcome)
}

// Live returns a copy of the object as it was last seen. It is nil for one that was not
// applied.
func (m Member) Live() *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	if generic, ok := m.live.(*unstructured.Unstructured); ok {
		return generic.DeepCopy()
	} else if m.live == nil || govalue.Convert(m.live, &object.Object) != nil {
		return nil
	}
	object.SetGroupVersionKind(m.Kind)
	return object
}

// view is Live for a reader that changes nothing.
func (m Member) view() *unstructured.Unstructured {
	if generic, ok := m.live.(*unstructured.Unstructured); ok {
		return generic
	}
	return m.Live()
}

// Into is Live for obj, a pointer to the kind's Go type. On failure obj is unchanged.
func (m Member) Into(obj metav1.Object) error {
	into, live := reflect.ValueOf(obj), m.view()
	switch {
	case into.Kind() != reflect.Pointer || into.IsNil():
		return fmt.Errorf("cannot store an object in a %T; pass a pointer that is not nil", obj)
	case live == nil:
		return fmt.Errorf("%s has not been applied", m.Target)
	}
	if err := govalue.Convert(live, obj); err != nil {
		return fmt.Errorf("%s does not fit a %T: %w", m.Target, obj, err)
	}
	return nil
}

func (m *Member) setReadiness(r readiness) {
	m.readiness, m.Ready, m.Message = r, r.ready, r.message
}

func (m *Member) isListed() bool { return m.Outcome != Pruned && m.Outcome != Kept }

// String returns a line for each member.
func (r *Result) String() string {
	var out strings.Builder
	for _, m := range r.Members {
		out.WriteString(m.String() + "\n")
	}
	return out.String()
}

// Ready reports whether the call succeeded and every listed member is ready.
func (r *Result) Ready() bool { return r.err == nil && len(r.unready()) == 0 }

func (r *Result) unready() (unready []*Member) {
	for i := range r.Members {
		if m := &r.Members[i]; m.isListed() && !m.Ready {
			unready = append(unready, m)
		}
	}
	return unready
}

// longestMessage is far below the API's limit, since people read the message.
const longestMessage = 1024

// Condition returns the parent's Ready condition, without a time: applymeta.Condition
// adds that. Its reason is Ready, Progressing, Stalled or ApplyFailed.
func (r *Result) Condition() metav1.Condition {
	c := metav1.Condition{Type: "Ready", Status: metav1.ConditionFalse, ObservedGeneration: r.generation}
	switch unready := r.unready(); {
	case r.err != nil:
		c.Reason, c.Message = "ApplyFailed", r.err.Error()
	case len(unready) == 0:
		c.Status, c.Reason, c.Message = metav1.ConditionTrue, "Ready", "All members are ready"
	case hasStalled(unready):
		c.Reason, c.Message = "Stalled", describe(unready)
	default:
		c.Reason, c.Message = "Progressing", describe(unready)
	}
	if len(c.Message) > longestMessage {
		c.Message = strings.ToValidUTF8(c.Message[:longestMessage], "") + "…"
	}
	return c
}

func describe(unready []*Member) string {
	lines := make([]string, len(unready))
	for i, m := range unready {
		lines[i] = m.Target.String() + ": " + m.Message
	}
	return strings.Join(lines, "; ")
}
