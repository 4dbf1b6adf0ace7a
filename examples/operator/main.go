// Command operator runs a Deployment and a Service for each Website. It shows
// generated builders, tombstones and no-op skipping in a controller-runtime
// controller.
//
// To try it on the cluster of your current kubeconfig context:
//
//	kubectl apply -f examples/operator/config/crd.yaml
//	go run -C examples ./operator
package main

import (
	"errors"
	"log"
	"log/slog"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/applygen/applygen/apply/applier/controllerruntime"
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

func newManager(config *rest.Config) (ctrl.Manager, error) {
	scheme := runtime.NewScheme()
	if err := errors.Join(appsv1.AddToScheme(scheme), corev1.AddToScheme(scheme), websitev1.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	manager, err := ctrl.NewManager(config, ctrl.Options{Scheme: scheme, Metrics: metrics.Options{BindAddress: "0"}})
	if err != nil {
		return nil, err
	}
	a, err := controllerruntime.NewApplier(manager.GetClient(), manager.GetAPIReader(), fieldManager)
	if err != nil {
		return nil, err
	}
	return manager, ctrl.NewControllerManagedBy(manager).
		For(&websitev1.Website{}).
		Owns(&appsv1.Deployment{}).
		Owns(&corev1.Service{}).
		Complete(&reconciler{cache: manager.GetClient(), scheme: scheme, applier: a})
}
