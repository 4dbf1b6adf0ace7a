package decide

import (
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/applygen/applygen/apply/internal/intent"
	"github.com/applygen/applygen/apply/internal/owners"
)

// run is the state of a call as it goes through the protocol: read, claim, apply,
// hold. The other files of the package are functions that know nothing of it.
type run struct {
	Call
	server server
	// required is the caller's precondition.
	required precondition
	// before is the state that the last attempt started from, or nil for none.
	before *unstructured.Unstructured
	// claimed is the object in which this call may have left a claim.
	claimed types.UID
	pending bool
	outcome Outcome
}

func (c Call) run(exchange func(*Exchange)) (result Result) {
	g := c.Goal
	if c.IsNoOp() {
		return Result{Outcome: Unchanged}
	}
	if c.Predict {
		exchange = answerAsIfEmpty
	}
	r := &run{Call: c, required: g.precondition(), server: server{goal: g, exchange: exchange, apiVersion: g.apiVersion, dryRun: c.DryRun, force: g.Force}}
	if c.Finalizer != nil {
		result.Object, result.Err = c.Finalizer.reach(r.server)
		return result
	}
	if c.Cached != nil && c.Cached.Meta.GetDeletionTimestamp() != nil && r.required.uid == "" && !g.Recreate {
		r.required.uid = c.Cached.Meta.GetUID() // what is being deleted must not come back
	}
	attempt := r.firstAttempt()
	err := r.server.retry(func() (err error) {
		result.Object, err = attempt()
		attempt = r.readAndApply
		return err
	})
	if conflicts := conflictsIn(g, err); conflicts != nil {
		err = conflicts
	}
	if err != nil {
		if r.pending {
			if failure := giveBack(r.server.cleaning(), r.claimed); failure != nil {
				// Not wrapped, so that the error keeps the status of its cause.
				err = fmt.Errorf("%w (and giving back ownership failed: %s)", err, failure.Error())
			}
		}
		return Result{Err: err, Wary: c.Wary || r.pending}
	}
	if result.Outcome, result.Wary = r.outcome, c.Wary && c.DryRun; c.NeedsChanges {
		result.Plan, result.Err = planOf(g, r.before, result.Object, r.outcome)
		result.Plan.Predicted = c.Predict
	}
	return result
}

// firstAttempt spares the read where it can.
func (r *run) firstAttempt() func() (*unstructured.Unstructured, error) {
	g := r.Goal
	switch {
	case !r.Subject.Empty():
		return r.applyToSubject
	case r.Missing && r.NeedsOutcome && r.Approved == nil && r.mayCreate() && !r.Wary:
		return r.create
	case !g.Tombstones.Empty(), len(g.Adopt) > 0, !g.released.Empty(), g.Recreate,
		r.NeedsOutcome, r.NeedsChanges, r.Approved != nil, len(r.Require) > 0, r.Wary, r.required != g.precondition(),
		r.Cached != nil && r.Cached.needsMending(g):
		return r.readAndApply
	default:
		return r.applyUnread
	}
}

func (r *run) applyToSubject() (*unstructured.Unstructured, error) {
	return r.server.in(r.Subject.GroupVersion().String()).apply(r.Goal.Value)
}

// applyUnread is the single request for a goal without tombstones. It looks for
// holds only in the answer.
func (r *run) applyUnread() (*unstructured.Unstructured, error) {
	g := r.Goal
	result, err := r.server.apply(g.Value)
	conflicts := conflictsIn(g, err)
	switch others := conflicts.withOthers(g); {
	case err == nil && !lacksEmpty(g, result):
		return r.finish(result)
	case len(others) > 0:
		return nil, others
	case err == nil && !r.DryRun:
		r.noteApplied(result)
		return r.readAndApply()
	case err == nil, len(conflicts) > 0:
		return r.readAndApply()
	case isMisfit(err), !isRejection(err) && !isInternal(err):
		return nil, err
	}
	// The cause may be a parent that a hold kept or the apply emptied, or an owner in
	// a version that is gone.
	if live, _ := r.server.get(); live != nil && mayBeMended(r.server, live) {
		return r.update(live)
	}
	return nil, err
}

func (r *run) readAndApply() (*unstructured.Unstructured, error) {
	live, err := r.server.get()
	if err != nil && !apierrors.IsNotFound(err) {
		return nil, err
	}
	if r.Approved != nil {
		if err := r.Approved.check(r.Call, r.server, live); err != nil {
			return nil, err
		}
	}
	if live == nil && !r.mayCreate() {
		return nil, err
	}
	return r.reach(live)
}

// reach starts from a state of the object, which is nil if there is none.
func (r *run) reach(live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	if live == nil {
		return r.create()
	}
	result, err := r.update(live)
	if r.Goal.Recreate && IsImmutable(err) && (r.Approved == nil || r.Approved.Recreates) {
		return r.recreate(live)
	}
	return result, err
}

func (r *run) mayCreate() bool {
	return !r.Goal.onlyRemoves() && r.Goal.Subresource == "" && r.required == precondition{}
}

func (r *run) create() (*unstructured.Unstructured, error) {
	created, err := r.server.applyIf(absent, r.Goal.initial)
	if err != nil {
		return nil, err
	}
	r.before, r.outcome = nil, max(r.outcome, Created)
	return r.finish(created)
}

func (r *run) recreate(live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	preview, err := checkReplacement(r.server)
	if err == nil && !r.DryRun {
		doomed := precondition{uid: live.GetUID()}
		if len(r.Require) > 0 {
			doomed.resourceVersion = live.GetResourceVersion()
		}
		err = deleteAndWait(r.server, doomed)
	}
	if err != nil {
		return nil, err
	}
	if r.outcome, r.required = Recreated, (precondition{}); r.DryRun {
		return preview, nil
	}
	r.Approved = nil // the object that it was about is gone, and the approval covers its successor
	return r.create()
}

func (r *run) update(object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	s := r.server
	if err := r.required.check(r.Goal.Kind, object); err != nil {
		return nil, err
	}
	if err := r.accept(object); err != nil {
		return nil, err
	}
	if object.GetDeletionTimestamp() != nil && !r.Goal.Recreate {
		r.required.uid = object.GetUID()
	}
	r.before = object
	live, err := s.read(object)
	if err != nil {
		return nil, err
	}
	c, settled, err := prepare(s, live)
	if damage := r.Goal.Type.Err(); damage != nil {
		return nil, damage // the claim rests on the definitions that were read for it
	}
	if err == nil && !settled {
		err = checkConflicts(s, c)
	}
	result := object
	switch {
	case err != nil:
		return nil, err
	case settled:
	case r.DryRun:
		result, err = rehearse(s, c)
	default:
		result, err = r.claimAndApply(c)
	}
	if err != nil {
		return nil, err
	}
	return r.finish(result)
}

func (r *run) claimAndApply(c *claim) (*unstructured.Unstructured, error) {
	s, claimed := r.server, c.live.Unstructured
	if c.isNeeded() {
		// To claim and give back each time would wake the caller's watch, and so defeat
		// its backoff. Nor is an object claimed that is about to be replaced.
		if (r.Wary || r.Goal.Recreate) && r.Goal.Type != nil {
			if _, err := rehearse(s, c); err != nil {
				return nil, err
			}
		}
		var err error
		r.claimed, r.pending = claimed.GetUID(), true // a claim whose answer is lost may have been made
		if claimed, err = s.write(c.live, c.noted()); err != nil {
			return nil, err
		}
		if _, err := checkRecorded(r.Goal, claimed, c.after); err != nil {
			return nil, err
		}
	}
	result, err := applyKeepingEmpty(s, c, claimed)
	if err != nil {
		return nil, err
	}
	r.noteApplied(result)
	if result, err = checkRemoval(s, c, result); errors.Is(err, errRace) && r.Approved != nil {
		return nil, errors.New("the plan was applied, but the object changed before its removals could be confirmed; plan again")
	}
	return result, err
}

// noteApplied moves the caller's precondition past the apply that met it.
func (r *run) noteApplied(result *unstructured.Unstructured) {
	if r.required.resourceVersion != "" {
		r.required.resourceVersion = result.GetResourceVersion()
	}
	if r.before != nil && r.before.GetResourceVersion() != result.GetResourceVersion() {
		r.outcome = max(r.outcome, Configured)
	}
}

// finish holds the tombstones after an apply, and works out what the call did.
func (r *run) finish(applied *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	g := r.Goal
	r.noteApplied(applied)
	if applied.GetUID() == "" && len(applied.GetManagedFields()) == 0 && len(g.Adopt) > 0 {
		return nil, errHiddenOwners
	}
	// What was approved is applied once only.
	result, err := hold(r.server, applied, r.Approved == nil)
	if err != nil {
		return nil, err
	}
	if r.before != nil && r.outcome < Configured {
		if r.outcome = Unchanged; differs(r.before, result) {
			r.outcome = Configured
		}
	}
	return result, nil
}

// differs ignores the times and the order of managedFields entries, which a dry
// run does not predict.
func differs(before, after *unstructured.Unstructured) bool {
	if intent.Equal(before.Object, after.Object) {
		return false
	}
	oldOwners, oldErr := owners.Decode(before.GetManagedFields())
	newOwners, newErr := owners.Decode(after.GetManagedFields())
	return oldErr != nil || newErr != nil || !oldOwners.Equal(newOwners) ||
		!intent.Equal(withoutManagedFields(before.Object), withoutManagedFields(after.Object))
}
