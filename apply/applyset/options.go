package applyset

import (
	"cmp"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/internal/batch"
	"github.com/applygen/applygen/apply/internal/members"
)

// Option changes how a set is applied.
type Option interface {
	applyTo(*options)
}

type options struct {
	members.Terms
	recreate    bool
	each        []applier.Option
	cache       Cache
	progress    func(Member)
	concurrency int
}

func (o options) workers() int { return cmp.Or(o.concurrency, batch.Workers) }

var errNilOption = errors.New("an option is nil")

func collect(opts []Option) (o options, err error) {
	for _, opt := range opts {
		if opt == nil {
			return o, errNilOption
		}
		opt.applyTo(&o)
	}
	return o, checkForMember(o.each)
}

func checkForMember(opts []applier.Option) error {
	for _, opt := range opts {
		switch _, isForOneCall := opt.(interface{ IsForOneCall() }); {
		case opt == nil:
			return errNilOption
		case isForOneCall:
			return errors.New("the options Into, Live and Report are not for members; the set's result has each object")
		case opt == applier.DryRun, opt == applier.Predict:
			return errors.New("a dry run is for the whole set, not for one member")
		}
	}
	return nil
}

type flag uint8

const (
	// Force is applier.Force for each member. It takes fields, but not whole objects.
	Force flag = iota + 1
	// Recreate is applier.Recreate for each member that could be pruned. For one that
	// is exempt, or of a kind that is pruned only on request, use With.
	Recreate
	// DryRun writes nothing, and returns the result as it would be, with a plan for
	// each member that may change.
	DryRun
	// TakeOver takes objects from other sets and controllers, by force, and a parent
	// from another tool.
	TakeOver
	// AllowEmpty lets an empty list prune every member.
	AllowEmpty
	// NoPrune keeps the members that are not listed. A later call can still prune them.
	NoPrune
	// Standalone is for a parent that only keeps the record, as with kubectl. It needs
	// only a kind and a name, is created if it is missing, and owns no member.
	Standalone
)

func (f flag) applyTo(o *options) {
	if f == Force {
		o.each = append(o.each, applier.Force)
	}
	o.recreate = o.recreate || f == Recreate
	o.DryRun = o.DryRun || f == DryRun
	o.TakeOver = o.TakeOver || f == TakeOver
	o.AllowEmpty = o.AllowEmpty || f == AllowEmpty
	o.NoPrune = o.NoPrune || f == NoPrune
	o.Standalone = o.Standalone || f == Standalone
}

type optionFunc func(*options)

func (f optionFunc) applyTo(o *options) { f(o) }

// AlsoPrune allows pruning kinds whose deletion loses data: Namespace,
// CustomResourceDefinition, PersistentVolumeClaim and PersistentVolume.
func AlsoPrune(kinds ...schema.GroupKind) Option {
	return optionFunc(func(o *options) { o.AlsoPrune = append(o.AlsoPrune, kinds...) })
}

// FromCache reads members from a cache. Without one, each call lists them.
func FromCache(cache Cache) Option { return optionFunc(func(o *options) { o.cache = cache }) }

// Workers bounds the requests that one call has in flight. The default is 16.
func Workers(n int) Option { return optionFunc(func(o *options) { o.concurrency = max(n, 1) }) }

// Progress is told of each listed member as soon as it has been dealt with. It runs in
// the caller's goroutine.
func Progress(report func(Member)) Option {
	return optionFunc(func(o *options) { o.progress = report })
}

// Each gives options such as applier.Adopt to every member. Into, Live and Report are
// refused, since the result has each object.
func Each(opts ...applier.Option) Option {
	return optionFunc(func(o *options) {
		for _, opt := range opts {
			switch opt {
			case applier.DryRun:
				o.DryRun = true
			case applier.Recreate:
				o.recreate = true
			default:
				o.each = append(o.each, opt)
			}
		}
	})
}

// With is Each for one member, as in With(deployment, applier.Release("spec.replicas")).
// Only this package accepts the result.
func With(cfg runtime.ApplyConfiguration, opts ...applier.Option) runtime.ApplyConfiguration {
	if inner, ok := cfg.(withOptions); ok {
		return withOptions{inner.cfg, slices.Concat(inner.opts, opts)}
	}
	return withOptions{cfg, slices.Clone(opts)}
}

type withOptions struct {
	cfg  runtime.ApplyConfiguration
	opts []applier.Option
}

func (withOptions) IsApplyConfiguration() {}

// MarshalJSON keeps another client from sending an empty object.
func (withOptions) MarshalJSON() ([]byte, error) {
	return nil, errors.New("the result of applyset.With can only be a member of a set")
}
