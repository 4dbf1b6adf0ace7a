package main

import (
	"errors"
	"slices"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/applygen/applygen/apply/applier/fake"
	"github.com/applygen/applygen/apply/applier/fake/fakeclient"
	"github.com/applygen/applygen/apply/applyset"
	"github.com/applygen/applygen/apply/applyset/ctrlset"
	websitev1 "github.com/applygen/applygen/examples/operator/api/v1"
	websitev1ac "github.com/applygen/applygen/examples/operator/api/v1/applyconfiguration/api/v1"
)

// fixture is a reconciler and a fake server that has a Website.
type fixture struct {
	*testing.T
	client     *fakeclient.Client
	reconciler *reconciler
}

func newFixture(t *testing.T, spec websitev1.WebsiteSpec, others ...runtime.Object) *fixture {
	t.Helper()
	f := &fixture{T: t}
	scheme, err := newScheme()
	f.check(err)
	f.client, err = fakeclient.New(scheme, fake.WithKinds(websitev1ac.Website("", "")), fake.WithObjects(others...))
	f.check(err)
	f.check(f.client.Create(t.Context(), &websitev1.Website{ObjectMeta: metav1.ObjectMeta{Name: key.Name, Namespace: key.Namespace}, Spec: spec}))
	sets, err := ctrlset.ForClient(f.client, fieldManager)
	f.check(err)
	f.reconciler = &reconciler{cache: f.client, sets: sets}
	return f
}

func (f *fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) reconcile() error {
	_, err := f.reconciler.Reconcile(f.Context(), ctrl.Request{NamespacedName: key})
	return err
}

// has reads the object if it exists.
func (f *fixture) has(key client.ObjectKey, obj client.Object) bool {
	f.Helper()
	err := f.client.Get(f.Context(), key, obj)
	f.check(client.IgnoreNotFound(err))
	return !apierrors.IsNotFound(err)
}

func (f *fixture) site() *websitev1.Website {
	f.Helper()
	site := &websitev1.Website{}
	f.check(f.client.Get(f.Context(), key, site))
	return site
}

func (f *fixture) wantReason(reason string) {
	f.Helper()
	if ready := meta.FindStatusCondition(f.site().Status.Conditions, "Ready"); ready == nil || ready.Reason != reason {
		f.Errorf("got the condition %v, want the reason %s", ready, reason)
	}
}

// available returns the status of a Deployment whose pods all run.
func available(d *appsv1.Deployment) appsv1.DeploymentStatus {
	n := *d.Spec.Replicas
	return appsv1.DeploymentStatus{
		ObservedGeneration: d.Generation, Replicas: n, UpdatedReplicas: n, ReadyReplicas: n, AvailableReplicas: n,
		Conditions: []appsv1.DeploymentCondition{
			{Type: appsv1.DeploymentAvailable, Status: corev1.ConditionTrue},
			{Type: appsv1.DeploymentProgressing, Status: corev1.ConditionTrue, Reason: "NewReplicaSetAvailable"},
		},
	}
}

func TestReadyFollowsTheDeployment(t *testing.T) {
	f := newFixture(t, websitev1.WebsiteSpec{Image: "blog:1", Replicas: 1})
	f.check(f.reconcile())
	f.wantReason("Progressing")

	var d appsv1.Deployment
	f.check(f.client.Get(t.Context(), key, &d))
	d.Status = available(&d)
	f.check(f.client.Status().Update(t.Context(), &d))
	f.check(f.reconcile())
	f.wantReason("Ready")

	f.client.Server.TakeRequests()
	f.check(f.reconcile())
	for _, request := range f.client.Server.TakeRequests() {
		if request.Verb != "get" && request.Verb != "list" {
			t.Errorf("nothing has changed, but it sent: %s", request)
		}
	}
}

func TestBudgetIsPruned(t *testing.T) {
	f := newFixture(t, websitev1.WebsiteSpec{Image: "blog:1", Replicas: 2})
	if f.check(f.reconcile()); !f.has(key, &policyv1.PodDisruptionBudget{}) {
		t.Fatal("two pods have no budget")
	}
	site := f.site()
	site.Spec.Replicas = 1
	f.check(f.client.Update(t.Context(), site))
	if f.check(f.reconcile()); f.has(key, &policyv1.PodDisruptionBudget{}) {
		t.Error("one pod still has a budget")
	}
}

func TestFinalizerRemovesTheListing(t *testing.T) {
	f := newFixture(t, websitev1.WebsiteSpec{Image: "blog:1", Replicas: 1})
	if f.check(f.reconcile()); !f.has(listingKey, &corev1.ConfigMap{}) || !slices.Contains(f.site().Finalizers, finalizer) {
		t.Fatal("the listing or the finalizer is missing")
	}
	f.check(f.client.Delete(t.Context(), f.site()))
	if f.check(f.reconcile()); f.has(listingKey, &corev1.ConfigMap{}) || f.has(key, &websitev1.Website{}) {
		t.Error("the listing or the Website is still there")
	}
	f.check(f.reconcile())
}

func TestAnothersServiceIsLeftAlone(t *testing.T) {
	theirs := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: key.Name, Namespace: key.Namespace, Labels: map[string]string{applyset.PartOfLabel: "theirs"}}}
	f := newFixture(t, websitev1.WebsiteSpec{Image: "blog:1", Replicas: 1}, theirs)
	if err := f.reconcile(); !errors.As(err, new(*applyset.ForeignError)) {
		t.Errorf("got %v, want a refusal", err)
	}
	f.wantReason("ApplyFailed")
}

func TestBadOverrideIsNotRetried(t *testing.T) {
	f := newFixture(t, websitev1.WebsiteSpec{Image: "blog:1", Replicas: 1, Unset: []string{"spec.nonsense"}})
	if err := f.reconcile(); !errors.Is(err, reconcile.TerminalError(nil)) || f.has(key, &appsv1.Deployment{}) {
		t.Errorf("got %v, want a terminal error and no Deployment", err)
	}
}
