package main

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/applygen/applygen/apply"
	appsv1ac "github.com/applygen/applygen/applyconfigurations/apps/v1"
	corev1ac "github.com/applygen/applygen/applyconfigurations/core/v1"
	websitev1 "github.com/applygen/applygen/examples/operator/api/v1"
	websitev1ac "github.com/applygen/applygen/examples/operator/api/v1/applyconfiguration/api/v1"
	"github.com/applygen/applygen/internal/testserver"
)

var (
	key        = client.ObjectKey{Namespace: "default", Name: "blog"}
	listingKey = client.ObjectKey{Namespace: directory, Name: "website.default.blog"}
)

// cluster is an API server with the operator running against it.
type cluster struct {
	*testing.T
	client client.Client
	// requests counts the operator's requests other than watches.
	requests atomic.Int64
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func start(t *testing.T) *cluster {
	c := &cluster{T: t}
	server, err := testserver.Start()
	c.check(err)
	t.Cleanup(func() { c.check(server.Stop()) })
	c.check(server.InstallCRDs("config/crd.yaml"))

	counted := rest.CopyConfig(server.Config)
	counted.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			if r.URL.Query().Get("watch") != "true" {
				c.requests.Add(1)
			}
			return next.RoundTrip(r)
		})
	})
	manager, err := newManager(counted)
	c.check(err)
	c.client, err = client.New(server.Config, client.Options{Scheme: manager.GetScheme()})
	c.check(err)
	stopped := make(chan error)
	go func() { stopped <- manager.Start(t.Context()) }()
	t.Cleanup(func() { c.check(<-stopped) })
	return c
}

func (c *cluster) check(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c *cluster) await(what string, condition func() bool) {
	c.Helper()
	if err := wait.PollUntilContextTimeout(c.Context(), 20*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		return condition(), nil
	}); err != nil {
		c.Fatalf("waiting for %s: %v", what, err)
	}
}

// awaitObject waits until obj, read afresh, meets the condition.
func awaitObject[T any, P interface {
	*T
	client.Object
}](c *cluster, what string, condition func(P) bool) (obj P) {
	c.Helper()
	c.await(what, func() bool {
		obj = new(T)
		return c.client.Get(c.Context(), key, obj) == nil && condition(obj)
	})
	return obj
}

func (c *cluster) isGone(key client.ObjectKey, obj client.Object) bool {
	return apierrors.IsNotFound(c.client.Get(c.Context(), key, obj))
}

func (c *cluster) awaitReady(status metav1.ConditionStatus) *websitev1.Website {
	c.Helper()
	return awaitObject(c, "Ready="+string(status), func(site *websitev1.Website) bool {
		ready := meta.FindStatusCondition(site.Status.Conditions, "Ready")
		return ready != nil && ready.Status == status && ready.ObservedGeneration == site.Generation
	})
}

func (c *cluster) applySite(replicas int32, exclusive bool) {
	c.Helper()
	c.check(c.client.Apply(c.Context(), websitev1ac.Website(key.Name, key.Namespace).
		WithSpec(websitev1ac.WebsiteSpec().WithImage("blog:1").WithReplicas(replicas).WithExclusive(exclusive)), client.FieldOwner("user")))
}

func (c *cluster) reconciles() (total int) {
	c.Helper()
	families, err := metrics.Registry.Gather()
	c.check(err)
	for _, family := range families {
		if family.GetName() == "controller_runtime_reconcile_total" {
			for _, metric := range family.GetMetric() {
				total += int(metric.GetCounter().GetValue())
			}
		}
	}
	return total
}

// wantSteady checks that the operator comes to rest, and that it then sends
// nothing however often it is woken.
func (c *cluster) wantSteady() {
	c.Helper()
	c.await("the operator to rest", func() bool {
		before := c.reconciles()
		time.Sleep(time.Second)
		return c.reconciles() == before
	})
	requests := c.requests.Load()
	for range 5 {
		before := c.reconciles()
		poke := websitev1ac.Website(key.Name, key.Namespace).WithAnnotations(map[string]string{"poke": fmt.Sprint(before)})
		c.check(c.client.Apply(c.Context(), poke, client.FieldOwner("poker")))
		c.await("a reconcile", func() bool { return c.reconciles() > before })
	}
	if extra := c.requests.Load() - requests; extra > 0 {
		c.Errorf("the operator sent %d requests in its steady state", extra)
	}
}

// overrideTemplate takes a builder through a custom resource into the Deployment.
func (c *cluster) overrideTemplate() {
	override := corev1ac.PodTemplateSpec().WithLabels(map[string]string{"team": "a"}).WithSpec(corev1ac.PodSpec().
		WithAutomountServiceAccountToken(false).
		WithPriorityClassName("").
		ReplaceTolerations().
		WithContainers(corev1ac.Container().WithName("web").
			WithEnv(corev1ac.EnvVar().WithName("ID").WithValue("$(POD_NAME)")).
			WithReadinessProbe(corev1ac.Probe().OnlyExec(corev1ac.ExecAction().WithCommand("true")))))
	applyOverride := func(unset ...string) {
		c.check(c.client.Apply(c.Context(), websitev1ac.Website(key.Name, key.Namespace).
			WithSpec(websitev1ac.WebsiteSpec().WithPodTemplate(override).WithUnset(unset...)), client.FieldOwner("tuner")))
	}
	web := func(d *appsv1.Deployment) corev1.Container {
		containers := d.Spec.Template.Spec.Containers
		return containers[slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == "web" })]
	}

	applyOverride()
	site := awaitObject(c, "the override", func(site *websitev1.Website) bool { return site.Spec.PodTemplate != nil })
	extracted, err := websitev1ac.ExtractWebsite(site, "tuner")
	c.check(err)
	for _, got := range []*corev1ac.PodTemplateSpecApplyConfiguration{site.DeepCopy().Spec.PodTemplate, extracted.Spec.PodTemplate} {
		want, err := apply.Marshal(websitev1ac.WebsiteSpec().WithPodTemplate(override))
		c.check(err)
		text, err := apply.Marshal(websitev1ac.WebsiteSpec().WithPodTemplate(got))
		if c.check(err); string(text) != string(want) {
			c.Errorf("the override came back as\n%s\nwant its zeros and nothing more:\n%s", text, want)
		}
	}
	d := awaitObject(c, "the switch of the probe", func(d *appsv1.Deployment) bool { return web(d).ReadinessProbe.Exec != nil })
	if env := web(d).Env; len(env) != 2 || env[1].Name != "ID" || len(d.Spec.Template.Labels) != 2 || ptr.Deref(d.Spec.Template.Spec.AutomountServiceAccountToken, true) {
		c.Errorf("the template is not the operator's with the override on top: %+v", d.Spec.Template)
	}
	c.wantSteady()

	applyOverride("spec.containers[name=web].readinessProbe")
	awaitObject(c, "the removal of the probe", func(d *appsv1.Deployment) bool { return web(d).ReadinessProbe == nil })
	c.wantSteady()
}

func TestOperator(t *testing.T) {
	c := start(t)
	c.applySite(2, false)
	site := c.awaitReady(metav1.ConditionFalse)
	awaitObject(c, "an owned Service", func(s *corev1.Service) bool { return metav1.IsControlledBy(s, site) })
	awaitObject(c, "an owned, rolling Deployment", func(d *appsv1.Deployment) bool {
		return metav1.IsControlledBy(d, site) && d.Spec.Strategy.RollingUpdate != nil
	})
	c.wantSteady()

	c.applySite(2, true)
	awaitObject(c, "the switch to Recreate", func(d *appsv1.Deployment) bool {
		return cmp.Equal(d.Spec.Strategy, appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType})
	})
	c.wantSteady()

	injected := func() *appsv1ac.DeploymentApplyConfiguration {
		return appsv1ac.Deployment(key.Name, key.Namespace).
			WithAnnotations(map[string]string{deprecatedAnnotation: "on", "other": "stays"}).
			WithSpec(appsv1ac.DeploymentSpec().WithTemplate(corev1ac.PodTemplateSpec().WithSpec(corev1ac.PodSpec().WithContainers(
				corev1ac.Container().WithName(bannedSidecar).WithImage("proxy"), corev1ac.Container().WithName("logger").WithImage("logger")))))
	}
	if err := c.client.Apply(t.Context(), injected(), client.FieldOwner("injector")); !apierrors.IsConflict(err) {
		t.Errorf("got %v, want a conflict with the tombstones", err)
	}
	c.check(c.client.Apply(t.Context(), injected(), client.FieldOwner("injector"), client.ForceOwnership))
	awaitObject(c, "the removal of the sidecar and the annotation alone", func(d *appsv1.Deployment) bool {
		containers := d.Spec.Template.Spec.Containers
		return cmp.Equal(d.Annotations, map[string]string{"other": "stays"}) && len(containers) == 2 &&
			containers[0].Name != bannedSidecar && containers[1].Name != bannedSidecar
	})
	c.wantSteady()

	c.overrideTemplate()

	awaitObject(c, "an owned budget", func(b *policyv1.PodDisruptionBudget) bool { return metav1.IsControlledBy(b, site) })
	c.applySite(1, true)
	c.await("the pruning of the budget", func() bool { return c.isGone(key, &policyv1.PodDisruptionBudget{}) })
	d := awaitObject(c, "one replica", func(d *appsv1.Deployment) bool { return *d.Spec.Replicas == 1 })
	d.Status = available(d)
	c.check(c.client.Status().Update(t.Context(), d))
	c.awaitReady(metav1.ConditionTrue)
	c.wantSteady()

	listing := &corev1.ConfigMap{}
	c.check(c.client.Get(t.Context(), listingKey, listing))
	c.check(c.client.Delete(t.Context(), listing))
	c.await("a new listing", func() bool { return c.client.Get(t.Context(), listingKey, listing) == nil })

	c.check(c.client.Delete(t.Context(), site))
	c.await("the end of the Website", func() bool { return c.isGone(key, &websitev1.Website{}) })
	if !c.isGone(listingKey, listing) {
		t.Error("the listing has outlived its Website")
	}
}
