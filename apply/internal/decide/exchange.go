package decide

import (
	"errors"
	"iter"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

// Verb is what a request asks for.
type Verb uint8

const (
	// Get reads the object from the server, never from a cache.
	Get Verb = iota
	// Patch sends Body.
	Patch
	// Create sends Body as a new object.
	Create
	// Delete deletes the object if it has the UID and any ResourceVersion, and its dependents after it.
	Delete
	// Discover fails with a no-match error if the API version is known not to be
	// served. What it knows may be out of date.
	Discover
	// Wait pauses for longer the higher the Attempt, which starts at 1.
	Wait
)

// Exchange is a request about the goal's object, and the place for its answer.
type Exchange struct {
	Verb            Verb
	APIVersion      string
	Subresource     string
	PatchType       types.PatchType
	Body            []byte
	UID             types.UID
	ResourceVersion string
	Attempt         int
	Force, DryRun   bool
	// Cleanup requests mend what a failure left, so they are to be sent even if the
	// caller has given up.
	Cleanup bool

	Object *unstructured.Unstructured
	Err    error
}

// Outcome is what a call did to the object.
type Outcome uint8

// The outcomes. Unknown is for a call that was not asked to find out.
const (
	Unknown Outcome = iota
	Unchanged
	Configured
	Created
	Recreated
)

// Call is one attempt to reach a goal. It writes, or with DryRun asks what writing
// would do, and so makes a plan.
type Call struct {
	Goal   *Goal
	DryRun bool
	// Cached is the object as the caller last saw it, or nil. Missing says that the
	// caller looked and saw none.
	Cached  *Cached
	Missing bool
	// NeedsOutcome and NeedsChanges may each cost a read.
	NeedsOutcome, NeedsChanges bool
	// Approved, if it is set, is all that the call may do.
	Approved *Approval
	// Require lists what must accept an object that exists before it is written to.
	Require []func(metav1.Object) error
	// Predict answers a dry run's requests as a server with no objects might.
	Predict bool
	// Finalizer, if it is set, is all that the goal is about.
	Finalizer *Finalizer
	// Subject is the object's kind if the goal is of another, as a Scale is. Such a
	// goal takes one apply, since its owners are recorded under other names.
	Subject runtimeschema.GroupVersionKind
	// Wary says that the last call for this object failed after a claim. This one
	// then reads first, and rehearses before it claims.
	Wary bool
}

// IsNoOp reports whether Cached spares all requests.
func (c Call) IsNoOp() bool {
	return c.Cached != nil && !c.Wary && c.accept(c.Cached.Meta) == nil && IsNoOp(c.Goal, c.Cached)
}

func (c Call) accept(live metav1.Object) error {
	for _, check := range c.Require {
		if err := check(live); err != nil {
			return err
		}
	}
	return nil
}

// Result is what a call came to.
type Result struct {
	// Object is nil after an error, if Cached was found to be right already, and if a
	// finalizer's object has gone.
	Object  *unstructured.Unstructured
	Outcome Outcome
	// Plan is set if the call NeedsChanges.
	Plan Approval
	// Wary is for the next call.
	Wary bool
	Err  error
}

// Exchanges yields each request, and goes on once its answer is filled in. When it
// ends the result is set. To stop early is to crash: nothing is given back.
func (c Call) Exchanges(result *Result) iter.Seq[*Exchange] {
	return func(yield func(*Exchange) bool) {
		stopped := false
		*result = c.run(func(e *Exchange) {
			if stopped = stopped || !yield(e); stopped {
				e.Object, e.Err = nil, errors.New("the call was abandoned")
			}
		})
	}
}
