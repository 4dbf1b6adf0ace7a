package applyset

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/internal/batch"
	"github.com/applygen/applygen/apply/internal/builtin"
	"github.com/applygen/applygen/apply/internal/members"
)

// recorderSuffix keeps the parent's record out of reach of the manager's applies.
const recorderSuffix = ":set"

// cluster is a members.Cluster: it sends what a pass asks for.
type cluster struct {
	*call
	ctx  context.Context
	send sender
}

func (c cluster) served(kind schema.GroupKind) served {
	if known, ok := c.roster.kinds[kind]; ok {
		return known
	}
	return c.kinds.lookUp(c.ctx, kind.WithVersion(""))
}

func (c cluster) IsNamespaced(kind schema.GroupKind, mayBeStale bool) (bool, error) {
	if !mayBeStale {
		c.kinds.forgetIfMissing(kind)
	}
	known := c.served(kind)
	return known.namespaced, known.err
}

func (c cluster) List(listings []*members.Listing, mayBeStale bool) {
	if mayBeStale && c.options.cache != nil {
		listings = slices.DeleteFunc(slices.Clone(listings), c.listFromCache)
	}
	batch.Run(c.ctx, [][]*members.Listing{listings}, c.options.workers(), c.listFromServer, func(l *members.Listing, err error) { l.Err = err })
}

func (c cluster) listFromServer(ctx context.Context, l *members.Listing) error {
	known := c.served(l.Kind)
	if known.err != nil {
		return known.err
	}
	kind, opts := l.Kind.WithVersion(known.version), metav1.ListOptions{LabelSelector: PartOfLabel + "=" + c.set.ID}
	list, err := c.client.List(ctx, applier.Target{Kind: kind, Namespace: l.Namespace}, opts)
	if isUnserved(err) && c.roster.containers[members.Container{Kind: l.Kind}] != nil {
		// The set may be about to add this version to a kind that has members already.
		c.kinds.forgetIfMissing(l.Kind)
		if preferred := c.kinds.lookUp(ctx, l.Kind.WithVersion("")); preferred.err == nil && preferred.version != kind.Version {
			kind.Version = preferred.version
			list, err = c.client.List(ctx, applier.Target{Kind: kind, Namespace: l.Namespace}, opts)
		}
	}
	if err != nil {
		return err
	}
	for i := range list.Items {
		l.Objects = append(l.Objects, objectOf(kind, &list.Items[i]))
	}
	return nil
}

func isUnserved(err error) bool { return apierrors.IsNotFound(err) || meta.IsNoMatchError(err) }

func (c cluster) listFromCache(l *members.Listing) bool {
	kind := l.Kind.WithVersion(c.served(l.Kind).version)
	cached, err := c.options.cache.List(c.ctx, kind, l.Namespace, map[string]string{PartOfLabel: c.set.ID})
	if err != nil {
		return false
	}
	for _, live := range cached {
		if _, isGone := c.deleted.Get(live.GetUID()); !isGone {
			l.Objects = append(l.Objects, objectOf(kind, live))
		}
	}
	return true
}

func objectOf(kind schema.GroupVersionKind, live metav1.Object) *members.Object {
	target := applier.Target{Kind: kind, Namespace: live.GetNamespace(), Name: live.GetName()}
	o := &members.Object{Key: keyOf(target), Version: kind.Version, Live: live}
	if builtin.Of(o.Kind).Contains {
		o.Contains = members.ContentsOf(o.Key, func(path ...string) (text string) {
			if object := (Member{Target: target, live: live}).view(); object != nil {
				text, _, _ = unstructured.NestedString(object.Object, path...)
			}
			return text
		})
	}
	return o
}

func (c cluster) IsSettled(listed *members.Member) bool {
	m, live := c.roster.members[listed.Index], listed.Seen.Live
	if c.asksAlways || m.Err != nil || listed.Seen.Version != m.version {
		return false
	}
	n, isNoted := c.last.notes[m.Key]
	if !isNoted || c.last.owner != c.owner() || !n.vouchesFor(m) {
		// What a cache shows from before the last write may look right and not be.
		if c.options.cache != nil && c.mayBeOutdated(m.Key, live) {
			return false
		}
		s, err := stamp(m, &c.set, c.parent)
		if err != nil || admit(&c.set, live, s.controller, nil) != nil {
			return false
		}
		var result applier.Result
		if ok, _ := c.objects.IsNoOp(c.ctx, s.cfg, live, append(slices.Clip(m.opts), applier.Report(&result))...); !ok {
			return false // the apply reports any error
		}
		n.unheld = result.Unheld
	}
	m.report = Member{Outcome: Unchanged, Unheld: n.unheld, live: live}
	c.conclude(m)
	return true
}

func (c cluster) mayBeOutdated(key members.Key, cached metav1.Object) bool {
	if n, isNoted := c.last.notes[key]; isNoted {
		return n.mayBeAheadOf(cached)
	}
	_, hasDeparted := c.departed.Get(key)
	return hasDeparted
}

func (c cluster) Apply(stage []*members.Member) {
	var due []*member
	for _, listed := range stage {
		if m := c.roster.members[listed.Index]; m.report.Outcome == "" {
			due = append(due, m)
		}
	}
	batch.Run(c.ctx, [][]*member{due}, c.options.workers(), c.apply, func(m *member, err error) {
		m.Err, m.Created = err, hasOutcome(m, Created, Recreated)
		c.conclude(m)
	})
}

func (c cluster) apply(ctx context.Context, m *member) error {
	if c.options.DryRun {
		return c.send(ctx, c.call, m)
	}
	if hasOutcome(c.roster.definitionOf(m), Created, Configured, Recreated) {
		return batch.AfterDefinition(ctx, func() error { return c.send(ctx, c.call, m) })
	}
	err := c.send(ctx, c.call, m)
	if _, isNeeded := c.roster.kinds[m.contains.Kind]; err != nil || !isNeeded {
		return err
	}
	err = batch.AwaitEstablished(ctx, func(ctx context.Context) (*unstructured.Unstructured, error) {
		live, err := c.client.Get(ctx, m.target())
		if err == nil && live.GetGeneration() == m.report.live.GetGeneration() {
			m.report.live, m.isUnproven = live, true
		}
		return live, err
	})
	if err != nil {
		return fmt.Errorf("%s was %s, but: %w", m.Key, m.report.Outcome, err)
	}
	return nil
}

func (c cluster) Delete(stage []*members.Object) {
	batch.Run(c.ctx, [][]*members.Object{stage}, c.options.workers(), func(ctx context.Context, o *members.Object) error {
		opts := metav1.DeleteOptions{
			// The version proves that the object still has the label, and is not exempt.
			Preconditions:     &metav1.Preconditions{UID: ptr.To(o.Live.GetUID()), ResourceVersion: ptr.To(o.Live.GetResourceVersion())},
			PropagationPolicy: ptr.To(metav1.DeletePropagationBackground),
		}
		if c.options.DryRun {
			opts.DryRun = []string{metav1.DryRunAll}
		}
		return c.client.Delete(ctx, targetOf(o), opts)
	}, func(o *members.Object, err error) { o.Err = err })
}

func (c cluster) recorder() string { return c.objects.Manager() + recorderSuffix }

func (c cluster) PatchParent(patch []byte) (metav1.Object, error) {
	return c.client.Patch(c.ctx, c.parent, "", types.MergePatchType, patch, metav1.PatchOptions{FieldManager: c.recorder()})
}

func (c cluster) ReadParent() (metav1.Object, error) {
	parent, err := c.client.Get(c.ctx, c.parent)
	switch {
	case !apierrors.IsNotFound(err) || c.set.Parent.GetUID() != "":
		return parent, err
	case c.options.DryRun:
		return c.set.Parent, nil
	}
	// This one member cannot wait for the record. Nor can it be orphaned, since the
	// parent's namespace is never pruned.
	if home := c.roster.namespace(c.parent.Namespace); home != nil {
		if c.Apply([]*members.Member{&home.Member}); home.Err != nil {
			return nil, home.Err
		}
	}
	if err := c.client.Create(c.ctx, c.parent, bare(c.parent), metav1.CreateOptions{FieldManager: c.recorder()}); err != nil && !apierrors.IsAlreadyExists(err) {
		return nil, fmt.Errorf("creating it: %w", err)
	}
	return c.client.Get(c.ctx, c.parent)
}

func bare(target applier.Target) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(target.Kind)
	object.SetNamespace(target.Namespace)
	object.SetName(target.Name)
	return object
}
