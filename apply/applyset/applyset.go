// Package applyset applies the objects that a parent wants as one set. It orders them,
// skips those that are right already, prunes those that are no longer listed, and says
// which are ready. A reconciler becomes a function from a resource to its objects.
//
// Sets follow Kubernetes' ApplySet convention. Package ctrlset connects them to
// controller-runtime, and docs/sets.md has the rules.
package applyset

import (
	"context"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/lru"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/internal/members"
)

const (
	// PartOfLabel is on each member, with the set's ID as its value.
	PartOfLabel = members.PartOfLabel
	// IDLabel is on the parent, with the same value.
	IDLabel = members.IDLabel
	// KeepAnnotation exempts an object from pruning, unless its value is "false". If
	// the configuration has it, the object also gets no owner, and outlives the parent.
	KeepAnnotation = members.KeepAnnotation
)

// ErrEmpty is wrapped by the error for an empty list that would prune. See AllowEmpty.
var ErrEmpty = members.ErrEmpty

// ID returns the ID of the set that has this parent.
func ID(parent applier.Target) string { return members.ID(keyOf(parent)) }

func keyOf(t applier.Target) members.Key {
	return members.Key{Scope: members.Scope{Kind: t.Kind.GroupKind(), Namespace: t.Namespace}, Name: t.Name}
}

// Cache lists objects without a request. It may be stale, and must keep managedFields.
type Cache interface {
	// List returns the objects of a kind that have these labels, as pointers to the
	// kind's Go type or to Unstructured. They are only read. The namespace is empty
	// for a cluster-scoped kind. After an error, the server is asked.
	List(ctx context.Context, kind schema.GroupVersionKind, namespace string, labels map[string]string) ([]metav1.Object, error)
}

// Applier applies sets. It is safe for concurrent use on different sets.
type Applier struct {
	objects  *applier.Applier
	client   client
	kinds    *catalog
	defaults []Option
	// sets has a memory for each set's ID, and deleted the UIDs of what was pruned.
	sets, deleted *lru.Cache
	// departed has the keys of former members. A cache may still show one, under any
	// UID that it has had.
	departed *lru.Cache
}

type client interface {
	applier.Client
	applier.Recreator
	applier.Lister
}

const remembered = 16384

// New returns an Applier that applies each object with a. The options hold for every call.
func New(a *applier.Applier, defaults ...Option) (*Applier, error) {
	if a == nil {
		return nil, errors.New("sets need an applier")
	}
	c, ok := a.Client().(client)
	if !ok {
		return nil, fmt.Errorf("sets need a client that is a Lister and a Recreator, which a %T is not", a.Client())
	}
	if _, err := collect(defaults); err != nil {
		return nil, err
	}
	return &Applier{
		objects: a, client: c, kinds: newCatalog(c.RESTMapper), defaults: slices.Clone(defaults),
		sets: lru.New(remembered), deleted: lru.New(remembered), departed: lru.New(remembered),
	}, nil
}

// Objects returns the applier for single objects, such as the parent's status.
func (a *Applier) Objects() *applier.Applier { return a.objects }

// Apply makes these objects, and no others, the members of the parent's set. They may
// be builders, manifests and results of With, and are never changed. One that has no
// namespace and needs one gets the parent's.
//
// The parent is the object from which the list was worked out, as it was read. If it has
// changed since, nothing is pruned and the error is a conflict. The set is recorded in
// its labels and annotations, and its metadata is brought up to date with that.
//
// The result is never nil. After an error it says how far the call got.
func (a *Applier) Apply(ctx context.Context, parent metav1.Object, objects []runtime.ApplyConfiguration, opts ...Option) (*Result, error) {
	c, err := a.prepare(ctx, parent, objects, opts)
	if err != nil {
		return &Result{err: err}, err
	}
	if c.options.DryRun {
		return c.run(ctx, rehearse)
	}
	return c.run(ctx, write)
}
