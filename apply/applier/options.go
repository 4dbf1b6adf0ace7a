package applier

import (
	"errors"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/applygen/applygen/apply/internal/decide"
)

// Option changes how a configuration is applied.
type Option interface {
	applyTo(*options) error
}

type options struct {
	decide.Options
	dryRun, predict bool
	require         []func(metav1.Object) error
	into, cached    metav1.Object
	// looked says that the option Live was given, with an object or without.
	looked bool
	report *Result
}

func collect(opts []Option) (o options, err error) {
	for _, opt := range opts {
		if opt == nil {
			return o, errors.New("an option is nil")
		}
		if err := opt.applyTo(&o); err != nil {
			return o, err
		}
	}
	return o, nil
}

type flag uint8

const (
	// Force takes fields from the managers that own them or hold their absence.
	// Without it, such a field is a conflict and nothing is written.
	Force flag = iota + 1
	// DryRun writes nothing, and returns the object as it would be.
	DryRun
	// NoHold removes tombstoned fields without holding their absence, and
	// releases earlier holds. Other managers may then set the fields again.
	NoHold
	// AlwaysHold holds every tombstone. By default one is not held if that could
	// keep alive a parent that another manager drops, and so fail its apply.
	AlwaysHold
	// Recreate deletes the object and creates it again if the server refuses to
	// change an immutable field, and accepts the configuration as a new object.
	// All that other managers put into the object is lost.
	Recreate
	// Predict is for the plan or dry run of an object whose namespace or kind does not
	// exist yet. It takes the object to be new, and stored as it is sent, and does not
	// ask the server. Such a plan approves whatever the server adds to the new object.
	Predict
)

func (f flag) applyTo(o *options) error {
	o.Force = o.Force || f == Force
	o.dryRun = o.dryRun || f == DryRun
	o.predict = o.predict || f == Predict
	o.Recreate = o.Recreate || f == Recreate
	switch {
	case f == NoHold && o.Holding != decide.HoldAll:
		o.Holding = decide.HoldNone
	case f == AlwaysHold && o.Holding != decide.HoldNone:
		o.Holding = decide.HoldAll
	case f == NoHold, f == AlwaysHold:
		return errors.New("the options NoHold and AlwaysHold contradict each other")
	}
	return nil
}

type optionFunc func(*options) error

func (f optionFunc) applyTo(o *options) error { return f(o) }

// exchangeOption passes a value into one call or out of it.
type exchangeOption struct{ optionFunc }

// IsForOneCall lets a set, which may make no call or several, refuse the option.
func (exchangeOption) IsForOneCall() {}

// Into also stores the resulting object in obj, a pointer to the kind's Go type
// or to an Unstructured. On failure obj is unchanged.
func Into(obj metav1.Object) Option {
	return exchangeOption{func(o *options) error {
		if v := reflect.ValueOf(obj); v.Kind() != reflect.Pointer || v.IsNil() {
			return errors.New("the option Into needs a pointer that is not nil")
		}
		o.into = obj
		return nil
	}}
}

// Live supplies the object as the caller last saw it, typically in a cache. If
// IsNoOp holds for it, no request is sent and the result is a copy of obj. An
// obj that is nil or empty, as after a failed Get, is ignored. It is not changed.
//
// If obj is being deleted, the apply never creates it again: the error is NotFound.
func Live(obj metav1.Object) Option {
	return exchangeOption{func(o *options) error {
		o.cached, o.looked = nil, true
		if v := reflect.ValueOf(obj); v.Kind() == reflect.Pointer && !v.IsNil() && obj.GetResourceVersion() != "" {
			o.cached = obj
		}
		return nil
	}}
}

// Adopt takes over all that the named managers own, however they wrote it, and ends
// their holds. Adopted fields that the configuration leaves out are removed.
// Client-side apply's manager is "kubectl-client-side-apply", and the fields of an
// object that has no managedFields belong to "before-first-apply".
func Adopt(managers ...string) Option { return adopt(slices.Clone(managers)) }

// adopt and release are not functions, so that a set can tell that they have not changed.
type (
	adopt   []string
	release []string
)

func (managers adopt) applyTo(o *options) error {
	o.Adopt = append(o.Adopt, managers...)
	return nil
}

func (paths release) applyTo(o *options) error {
	o.Release = append(o.Release, paths...)
	return nil
}

// Release stops owning the fields at the given paths, such as "spec.replicas", and
// leaves their values alone. A value that the configuration has for such a field is
// used only to create the object.
func Release(paths ...string) Option { return release(slices.Clone(paths)) }

// Require writes to an object that exists only if check accepts it, and otherwise fails
// with check's error. The write is conditional on the very state that was checked, so
// check may be called more than once. It must not change the object.
func Require(check func(live metav1.Object) error) Option {
	return optionFunc(func(o *options) error {
		if o.require = append(o.require, check); check == nil {
			return errors.New("the option Require needs a function")
		}
		return nil
	})
}

// Report stores in result what a successful call did. Without the option Live, it
// may take one more request to find out.
func Report(result *Result) Option {
	return exchangeOption{func(o *options) error {
		if o.report = result; result == nil {
			return errors.New("the option Report needs a pointer that is not nil")
		}
		return nil
	}}
}

// Result is what a call did, or with DryRun what it would do.
type Result struct {
	Outcome Outcome
	// Unheld lists the tombstones that were carried out but are not held, because a
	// hold could break another manager's apply. See AlwaysHold.
	Unheld []string
}

// Outcome says what became of an object.
type Outcome string

const (
	// Created is for an object that did not exist.
	Created Outcome = "created"
	// Configured is for an object whose values or ownership changed.
	Configured Outcome = "configured"
	// Unchanged is for an object that was right already.
	Unchanged Outcome = "unchanged"
	// Recreated is for an object that the option Recreate replaced.
	Recreated Outcome = "recreated"
)

var outcomes = [...]Outcome{decide.Created: Created, decide.Configured: Configured, decide.Unchanged: Unchanged, decide.Recreated: Recreated}
