package simulation

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/applyset"
	corev1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/core/v1"
	rbacv1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/rbac/v1"
)

// process applies one set, from a cache that falls behind.
type process struct {
	world *world
	set   *set
	name  string
	sets  *applyset.Applier
	// cache is nil until it is first filled. Parent and wish are what it last showed.
	cache  state
	parent *unstructured.Unstructured
	wish   *wish
	call   *call
}

func (p *process) restart() {
	a := must(applier.New(connection{p.world.server, p}, "manager"))
	p.sets, p.cache = must(applyset.New(a, applyset.FromCache(p), applyset.Workers(1), applyset.Force, applyset.AllowEmpty)), nil
}

// catchUp brings the parent up to date more often than the members.
func (p *process) catchUp(fully bool) {
	if fully = fully || p.cache == nil; fully {
		p.cache = p.world.now.clone()
	}
	if fully || p.set.standalone || !p.world.oneIn(3) {
		p.parent, p.wish = p.world.now[p.set.parent], p.set.wish
	}
}

func (p *process) List(_ context.Context, kind schema.GroupVersionKind, namespace string, wanted map[string]string) (objects []metav1.Object, _ error) {
	for _, target := range p.world.targets {
		if obj := p.cache[target]; obj != nil && target.Kind == kind && target.Namespace == namespace && labels.SelectorFromSet(wanted).Matches(labels.Set(obj.GetLabels())) {
			objects = append(objects, obj)
		}
	}
	return objects, nil
}

// call is one Apply. It runs only between a step and its next request.
type call struct {
	*process
	wish             *wish
	parent           *unstructured.Unstructured
	dryRun, isFaulty bool
	// next is the object of the request that waits.
	next             applier.Target
	waiting, proceed chan struct{}

	requests, deletes int
	crashed           bool
	result            *applyset.Result
	err               error
}

func (p *process) newCall(dryRun bool) *call {
	p.call = &call{process: p, wish: p.wish, parent: p.parent.DeepCopy(), dryRun: dryRun, waiting: make(chan struct{}), proceed: make(chan struct{})}
	return p.call
}

func configurationOf(target applier.Target, value string) runtime.ApplyConfiguration {
	annotations := map[string]string{valueKey: value}
	switch target.Kind {
	case configMap:
		return corev1ac.ConfigMap(target.Name, target.Namespace).WithAnnotations(annotations)
	case secret:
		return corev1ac.Secret(target.Name, target.Namespace).WithAnnotations(annotations)
	default:
		return rbacv1ac.ClusterRole(target.Name).WithAnnotations(annotations)
	}
}

// start and step report whether the call has another request.
func (c *call) start(isFaulty bool) bool {
	var objects []runtime.ApplyConfiguration
	var opts []applyset.Option
	var wanted []string
	for _, target := range c.world.targets {
		if value, ok := c.wish.values[target]; ok {
			objects, wanted = append(objects, configurationOf(target, value)), append(wanted, target.Name+"="+value)
		}
	}
	if c.isFaulty = isFaulty; c.dryRun {
		opts = append(opts, applyset.DryRun)
	}
	if c.set.standalone {
		opts, c.parent = append(opts, applyset.Standalone), &unstructured.Unstructured{}
		c.parent.SetGroupVersionKind(c.set.parent.Kind)
		c.parent.SetNamespace(c.set.parent.Namespace)
		c.parent.SetName(c.set.parent.Name)
	}
	c.world.logf("%s wants %v, edition %d, dry run %t", c.name, wanted, c.wish.edition, c.dryRun)
	go func() {
		defer close(c.waiting)
		c.result, c.err = c.sets.Apply(context.Background(), c.parent, objects, opts...)
	}()
	return c.await()
}

func (c *call) step() bool {
	c.proceed <- struct{}{}
	return c.await()
}

func (c *call) await() bool {
	if _, isRunning := <-c.waiting; isRunning {
		return true
	}
	c.world.logf("%s ends, failed %t:\n%s", c.name, c.err != nil, c.result)
	c.world.counts["calls"]++
	if c.world.checkResult(c); c.crashed {
		c.restart()
	}
	return false
}

var errInjected = errors.New("injected")

// exchange waits for the request's turn, and then sends it or meets a fault.
func (c *call) exchange(verb string, target applier.Target, send func() error) error {
	if c.crashed {
		return errInjected
	}
	c.next = target
	c.waiting <- struct{}{}
	<-c.proceed
	w, fault := c.world, ""
	if c.requests++; c.isFaulty && w.oneIn(16) {
		fault = pick(w, "request lost", "answer lost", "crash before", "crash after")
		w.counts[fault]++
		c.crashed, c.set.harmed = fault == "crash before" || fault == "crash after", c.set.contested
	}
	var err error
	if fault != "request lost" && fault != "crash before" {
		err = send()
	}
	if w.logf("  %s %s %s: %s %s", c.name, verb, target, apierrors.ReasonForError(err), fault); fault != "" {
		return errInjected
	}
	return err
}

// connection is a process's client. It keeps the world's state, and has each write checked.
type connection struct {
	server
	process *process
}

func (c connection) Get(ctx context.Context, target applier.Target) (live *unstructured.Unstructured, err error) {
	err = c.process.call.exchange("get", target, func() error {
		live, err = c.server.Get(ctx, target)
		return err
	})
	return live, err
}

func (c connection) List(ctx context.Context, target applier.Target, opts metav1.ListOptions) (list *unstructured.UnstructuredList, err error) {
	err = c.process.call.exchange("list", target, func() error {
		list, err = c.server.List(ctx, target, opts)
		return err
	})
	return list, err
}

func (c connection) Patch(ctx context.Context, target applier.Target, _ string, patchType types.PatchType, patch []byte, opts metav1.PatchOptions) (live *unstructured.Unstructured, err error) {
	err = c.process.call.exchange(fmt.Sprint(patchType, opts.DryRun), target, func() error {
		if live, err = c.server.Patch(ctx, target, "", patchType, patch, opts); err == nil && !isDry(opts.DryRun) {
			c.process.world.observe(c.process.call, target, live.DeepCopy())
		}
		return err
	})
	return live, err
}

func (c connection) Create(ctx context.Context, target applier.Target, obj *unstructured.Unstructured, opts metav1.CreateOptions) error {
	return c.process.call.exchange(fmt.Sprint("create", opts.DryRun), target, func() error {
		err := c.server.Create(ctx, target, obj, opts)
		if err == nil && !isDry(opts.DryRun) {
			c.process.world.observe(c.process.call, target, must(c.server.Get(ctx, target)))
		}
		return err
	})
}

func (c connection) Delete(ctx context.Context, target applier.Target, opts metav1.DeleteOptions) error {
	return c.process.call.exchange(fmt.Sprint("delete", opts.DryRun), target, func() error {
		err := c.server.Delete(ctx, target, opts)
		if err == nil && !isDry(opts.DryRun) {
			c.process.world.observe(c.process.call, target, nil)
		}
		return err
	})
}

func isDry(dryRun []string) bool { return slices.Contains(dryRun, metav1.DryRunAll) }
