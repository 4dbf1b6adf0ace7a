package applier

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/lru"
)

// raceBackoff allows 12 attempts within about two seconds.
var raceBackoff = wait.Backoff{Steps: 12, Duration: 5 * time.Millisecond, Factor: 1.6, Jitter: 1}

const giveBackTimeout = 5 * time.Second

// inspector sees each state of the object that a write is about to be based on,
// and may veto it. The object is nil if it does not exist.
type inspector func(ctx context.Context, live *unstructured.Unstructured) error

// operation is one call of the protocol: read, claim, apply, hold.
type operation struct {
	*request
	client  Client
	ledger  ledger
	inspect inspector // may be nil
	// rejected holds the UIDs of objects whose last claim was in vain.
	rejected *lru.Cache
}

func (a *Applier) newOperation(r *request, inspect inspector) *operation {
	return &operation{request: r, client: a.client, rejected: a.rejected, inspect: inspect}
}

func (o *operation) execute(ctx context.Context) (*unstructured.Unstructured, error) {
	result, err := o.run(ctx)
	if conflicts := conflictsIn(err); conflicts != nil && !errors.As(err, new(*ConflictError)) {
		err = newConflictError(conflicts)
	}
	if err != nil && !o.ledger.isEmpty() {
		if failure := o.giveBack(ctx); failure != nil {
			// Not wrapped, so that the error keeps the status of its cause.
			err = fmt.Errorf("%w (and giving back ownership failed: %s)", err, failure.Error())
		}
	}
	if err == nil {
		err = o.deliver(result)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", o.target, err)
	}
	return result, nil
}

func (o *operation) run(ctx context.Context) (result *unstructured.Unstructured, err error) {
	if cached, noOp := o.noOpResult(); noOp && o.cached == cached {
		return o.copyOfCached() // the caller's own must not be handed back
	} else if noOp {
		return cached, nil
	}
	attempt := o.applyUnread
	if !o.tombstones.Empty() || len(o.adopt) > 0 || o.inspect != nil ||
		o.cached != nil && hasEntry(o.cached.GetManagedFields(), func(id ownerID) bool { return !id.ownsValues() }) {
		attempt = o.readAndApply
	}
	err = retryRaces(ctx, func() (err error) {
		result, err = attempt(ctx)
		attempt = o.readAndApply
		return err
	})
	return result, err
}

func retryRaces(ctx context.Context, attempt func() error) error {
	var last error
	err := wait.ExponentialBackoffWithContext(ctx, raceBackoff, func(context.Context) (bool, error) {
		last = attempt()
		return !errors.Is(last, errRace), nil
	})
	switch {
	case err == nil:
		return last
	case ctx.Err() != nil:
		return ctx.Err()
	}
	// A new error, so that an outer loop does not multiply the attempts.
	return apierrors.NewConflict(schema.GroupResource{}, "", fmt.Errorf("gave up after %d attempts: %s", raceBackoff.Steps, last.Error()))
}

// applyUnread is the single request for a configuration without tombstones. It
// looks for holds only in the answer.
func (o *operation) applyUnread(ctx context.Context) (*unstructured.Unstructured, error) {
	result, err := o.sendApply(ctx, o.text, o.dryRun)
	conflicts := conflictsIn(err)
	switch others := o.withOthers(conflicts); {
	case err == nil:
		o.noteApplied(result)
		return o.hold(ctx, result)
	case len(others) > 0:
		return nil, newConflictError(others)
	case len(conflicts) > 0:
		return o.readAndApply(ctx)
	case isRejection(err):
		// Validation or admission may have refused a parent that a hold kept alive.
		if live, _ := o.get(ctx); live != nil && hasEntry(live.GetManagedFields(), ownerID.isHolder) {
			return o.update(ctx, live)
		}
	}
	return nil, err
}

func (o *operation) readAndApply(ctx context.Context) (*unstructured.Unstructured, error) {
	live, err := o.get(ctx)
	if err != nil && !apierrors.IsNotFound(err) {
		return nil, err
	}
	if o.inspect != nil {
		if err := o.inspect(ctx, live); err != nil {
			return nil, err
		}
	}
	if live != nil {
		return o.update(ctx, live)
	}
	o.ledger = ledger{}
	if o.onlyRemoves() || o.subresource != "" || o.uid != "" || o.resourceVersion != "" {
		return nil, err
	}
	created, err := o.applyOver(ctx, nil, o.dryRun)
	if err != nil {
		return nil, err
	}
	o.noteApplied(created)
	return o.hold(ctx, created)
}

func (o *operation) update(ctx context.Context, live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	if err := o.checkPreconditions(live); err != nil {
		return nil, err
	}
	if o.ledger.uid != live.GetUID() {
		o.ledger = ledger{}
	}
	c, settled, err := o.prepareClaim(ctx, live)
	if err != nil {
		return nil, err
	} else if settled {
		return o.hold(ctx, live)
	}
	if err := o.checkConflicts(ctx, c); err != nil {
		return nil, err
	}
	if o.dryRun {
		return o.rehearse(ctx, c)
	}
	result, err := o.claimAndApply(ctx, c)
	if err != nil {
		return nil, err
	}
	o.noteApplied(result)
	if result, err = o.checkRemoval(ctx, c, result); errors.Is(err, errRace) && o.inspect != nil {
		return nil, errors.New("the plan was applied, but the object changed before its removals could be confirmed; plan again")
	} else if err != nil {
		return nil, err
	}
	return o.hold(ctx, result)
}

// claimAndApply rehearses first where an apply was rejected before. Claiming
// and giving back would wake the caller's watch, and so defeat its backoff.
func (o *operation) claimAndApply(ctx context.Context, c *claim) (*unstructured.Unstructured, error) {
	uid := c.live.GetUID()
	if _, again := o.rejected.Get(uid); again && c.isNeeded() {
		if _, err := o.rehearseApply(ctx, c); isRejection(err) {
			return nil, err
		}
		o.rejected.Remove(uid)
	}
	claimed, err := o.sendClaim(ctx, c)
	if err != nil {
		return nil, err
	}
	result, err := o.applyOver(ctx, claimed, false)
	if isRejection(err) && c.isNeeded() {
		o.rejected.Add(uid, nil)
	}
	return result, err
}

func (o *operation) noteApplied(result *unstructured.Unstructured) {
	o.ledger.spend(o.request)
	if o.resourceVersion != "" {
		o.resourceVersion = result.GetResourceVersion()
	}
}

// checkConflicts finds conflicts before the claim, so that one writes nothing.
// Without a claim the apply itself finds them.
func (o *operation) checkConflicts(ctx context.Context, c *claim) error {
	if o.force || !c.isNeeded() {
		return nil
	}
	conflicts := c.conflicts
	if suspect, err := c.mayConflict(); err != nil {
		return err
	} else if suspect {
		// Without the claim the result may well be invalid, but a server looks
		// for conflicts first.
		_, err := o.applyOver(ctx, c.live, true)
		if err != nil && conflictsIn(err) == nil && !isRejection(err) {
			return err
		}
		conflicts = append(conflicts, o.withOthers(conflictsIn(err))...)
	}
	if len(conflicts) > 0 {
		return newConflictError(conflicts)
	}
	return nil
}

func (o *operation) sendClaim(ctx context.Context, c *claim) (*unstructured.Unstructured, error) {
	if !c.isNeeded() {
		return c.live, nil
	}
	// A claim whose answer is lost may have been made.
	previous := o.ledger
	o.ledger = previous.with(c)
	claimed, err := o.sendOwners(ctx, c.live, c.after)
	if errors.Is(err, errRace) || apierrors.IsForbidden(err) {
		o.ledger = previous
	}
	if err != nil {
		return nil, err
	}
	return claimed, o.checkRecorded(claimed, c.after)
}

// checkRecorded makes sure that the server took the manager's entries as they
// were sent. It widens a path inside an atomic value to the whole value, which
// the apply would then remove.
func (o *operation) checkRecorded(result *unstructured.Unstructured, sent owners) error {
	recorded, err := decodeOwners(result.GetManagedFields())
	if err != nil {
		return err
	}
	lost := sent.minus(recorded)
	missing := within(lost.fields(o.self()).Union(lost.fields(o.holder())), o.tombstones)
	if missing.Empty() {
		return nil
	}
	gained := recorded.minus(sent)
	maps.DeleteFunc(gained, func(id ownerID, _ entry) bool { return id != o.self() && !o.isBookkeeping(id) })
	o.ledger.uid, o.ledger.given = result.GetUID(), union(o.ledger.given, gained)
	return fmt.Errorf("the server did not record the ownership of %s; its schema may make a parent atomic, or a webhook may rewrite managedFields", pathsOf(missing))
}

// giveBack undoes the claims of a call that failed.
func (o *operation) giveBack(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), giveBackTimeout)
	defer cancel()
	return retryRaces(ctx, func() error {
		live, err := o.getAgain(ctx, o.ledger.uid)
		if live == nil {
			return err
		}
		current, err := decodeOwners(live.GetManagedFields())
		if err != nil {
			return err
		}
		if wanted := o.ledger.undo(o.request, o.tree(live.Object), current); !wanted.equal(current) {
			_, err = o.sendOwners(ctx, live, wanted)
		}
		return err
	})
}
