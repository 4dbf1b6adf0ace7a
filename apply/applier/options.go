package applier

import (
	"errors"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Option changes how a configuration is applied.
type Option interface {
	applyTo(*options) error
}

type options struct {
	force, dryRun, noHold bool
	adopt                 []string
	into, cached          metav1.Object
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
	// releases earlier holds. Other managers may then set the fields again, and
	// are free to drop their parents.
	NoHold
)

func (f flag) applyTo(o *options) error {
	o.force = o.force || f == Force
	o.dryRun = o.dryRun || f == DryRun
	o.noHold = o.noHold || f == NoHold
	return nil
}

type optionFunc func(*options) error

func (f optionFunc) applyTo(o *options) error { return f(o) }

// Into also stores the resulting object in obj, a pointer to the kind's Go type
// or to an Unstructured. On failure obj is unchanged.
func Into(obj metav1.Object) Option {
	return optionFunc(func(o *options) error {
		if v := reflect.ValueOf(obj); v.Kind() != reflect.Pointer || v.IsNil() {
			return errors.New("the option Into needs a pointer that is not nil")
		}
		o.into = obj
		return nil
	})
}

// Live supplies the object as the caller last saw it, typically in a cache. If
// IsNoOp holds for it, no request is sent and the result is a copy of obj. An
// obj that is nil or empty, as after a failed Get, is ignored. It is not changed.
func Live(obj metav1.Object) Option {
	return optionFunc(func(o *options) error {
		o.cached = nil
		if v := reflect.ValueOf(obj); v.Kind() == reflect.Pointer && !v.IsNil() && obj.GetResourceVersion() != "" {
			o.cached = obj
		}
		return nil
	})
}

// Adopt takes over the fields that the named managers own through updates,
// patches or client-side apply, whose manager is "kubectl-client-side-apply".
// Adopted fields that the configuration leaves out are removed.
func Adopt(managers ...string) Option {
	return optionFunc(func(o *options) error {
		o.adopt = append(o.adopt, managers...)
		return nil
	})
}
