// Command operator runs a Deployment and a Service for each Website, with a disruption
// budget if it has several pods, and lists it in the namespace kube-public. It shows
// generated builders, tombstones and sets in a controller-runtime controller.
//
// To try it on the cluster of your current kubeconfig context:
//
//	kubectl apply -f examples/operator/config/crd.yaml
//	go run -C examples ./operator
package main

import (
	"context"
	"errors"
	"log"
	"log/slog"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/applygen/applygen/apply/applyset"
	"github.com/applygen/applygen/apply/applyset/ctrlset"
	websitev1 "github.com/applygen/applygen/examples/operator/api/v1"
)

const fieldManager = "website-operator"

func main() {
	ctrl.SetLogger(logr.FromSlogHandler(slog.Default().Handler()))
	manager, err := newManager(ctrl.GetConfigOrDie())
	if err != nil {
		log.Fatal(err)
	}
	if err := manager.Start(ctrl.SetupSignalHandler()); err != nil {
		log.Fatal(err)
	}
}

func newScheme() (*runtime.Scheme, error) {
	scheme := runtime.NewScheme()
	return scheme, errors.Join(appsv1.AddToScheme(scheme), corev1.AddToScheme(scheme), policyv1.AddToScheme(scheme), websitev1.AddToScheme(scheme))
}

func newManager(config *rest.Config) (ctrl.Manager, error) {
	scheme, err := newScheme()
	if err != nil {
		return nil, err
	}
	inAnySet, err := labels.Parse(applyset.PartOfLabel)
	if err != nil {
		return nil, err
	}
	manager, err := ctrl.NewManager(config, ctrl.Options{
		Scheme:  scheme,
		Metrics: metrics.Options{BindAddress: "0"},
		Cache:   cache.Options{ByObject: map[client.Object]cache.ByObject{&corev1.ConfigMap{}: {Label: inAnySet}}},
	})
	if err != nil {
		return nil, err
	}
	sets, err := ctrlset.ForManager(manager, fieldManager)
	if err != nil {
		return nil, err
	}
	return manager, ctrl.NewControllerManagedBy(manager).
		For(&websitev1.Website{}).
		Owns(&appsv1.Deployment{}).
		Owns(&corev1.Service{}).
		Owns(&policyv1.PodDisruptionBudget{}).
		Watches(&corev1.ConfigMap{}, handler.EnqueueRequestsFromMapFunc(listedWebsite)).
		Complete(&reconciler{cache: manager.GetClient(), sets: sets})
}

// listedWebsite stands in for the owner that a listing cannot have.
func listedWebsite(_ context.Context, obj client.Object) []ctrl.Request {
	listing, ok := obj.(*corev1.ConfigMap)
	if !ok || listing.Namespace != directory || listing.Data["name"] == "" {
		return nil
	}
	return []ctrl.Request{{NamespacedName: client.ObjectKey{Namespace: listing.Data["namespace"], Name: listing.Data["name"]}}}
}
