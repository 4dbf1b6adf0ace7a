package recipes

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"

	"github.com/applygen/applygen/apply"
	"github.com/applygen/applygen/apply/applier"
	appsv1ac "github.com/applygen/applygen/applyconfigurations/apps/v1"
	corev1ac "github.com/applygen/applygen/applyconfigurations/core/v1"
	"github.com/applygen/applygen/internal/testserver"
)

var (
	ctx     = context.Background()
	server  *testserver.Server
	cluster client.Client
	a       *applier.Applier
)

func TestMain(m *testing.M) {
	var err error
	server, err = testserver.Start()
	must(err)
	defer func() { must(server.Stop()) }()
	must(server.InstallCRDs("../crd/backups.yaml"))
	cluster, err = client.New(server.Config, client.Options{})
	must(err)
	a = as("my-controller")
	m.Run()
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func as(manager string) *applier.Applier {
	other, err := applier.NewForConfig(server.Config, manager)
	must(err)
	return other
}

// deployment stands for all that a controller applies.
func deployment(name string) *appsv1ac.DeploymentApplyConfiguration {
	labels := map[string]string{"app": name}
	return appsv1ac.Deployment(name, "default").WithSpec(appsv1ac.DeploymentSpec().
		WithSelector(metav1ac.LabelSelector().WithMatchLabels(labels)).
		WithTemplate(corev1ac.PodTemplateSpec().WithLabels(labels).WithSpec(corev1ac.PodSpec().
			WithContainers(corev1ac.Container().WithName("app").WithImage("app:1")))))
}

// create stores a Deployment as a client that does not use server-side apply.
func create(manager string, cfg *appsv1ac.DeploymentApplyConfiguration) {
	var obj appsv1.Deployment
	must(apply.ToObject(cfg, &obj))
	must(cluster.Create(ctx, &obj, client.FieldOwner(manager)))
}

func read(name string) *appsv1.Deployment {
	var obj appsv1.Deployment
	must(cluster.Get(ctx, client.ObjectKey{Namespace: "default", Name: name}, &obj))
	return &obj
}

func names(containers []corev1.Container) (all []string) {
	for _, container := range containers {
		all = append(all, container.Name)
	}
	return all
}

func show(v any) {
	text, err := json.Marshal(v)
	must(err)
	fmt.Println(string(text))
}
