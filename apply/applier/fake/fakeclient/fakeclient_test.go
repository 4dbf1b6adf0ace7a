package fakeclient_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/applier/controllerruntime"
	"github.com/applygen/applygen/apply/applier/fake"
	"github.com/applygen/applygen/apply/applier/fake/fakeclient"
	gadgetac "github.com/applygen/applygen/apply/applier/internal/gadget/applyconfiguration/gadget/v1"
	appsv1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/apps/v1"
	corev1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/core/v1"
)

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func Example() {
	ctx := context.Background()
	settings := &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: "settings", Namespace: "default"},
		Data:       map[string]string{"mode": "fast", "debug": "true"},
	}
	c, err := fakeclient.New(scheme.Scheme, fake.WithKinds(gadgetac.Gadget("", "")), fake.WithObjects(settings))
	must(err)
	a, err := controllerruntime.NewApplier(c, c, "my-controller")
	must(err)

	cfg := corev1ac.ConfigMap("settings", "default").UnsetDataKey("debug")
	_, err = a.Apply(ctx, cfg, applier.Force)
	must(err)
	must(c.Get(ctx, client.ObjectKeyFromObject(settings), settings))
	fmt.Println(settings.Data)

	c.Server.TakeRequests()
	_, err = a.Apply(ctx, cfg, applier.Force, applier.Live(settings))
	must(err)
	fmt.Println(len(c.Server.TakeRequests()), "requests")
	// Output:
	// map[mode:fast]
	// 0 requests
}

// The fake fills in no defaults, which must not make an apply look needed.
func TestASettledDeploymentCostsNoRequest(t *testing.T) {
	c, err := fakeclient.New(nil)
	must(err)
	a, err := controllerruntime.NewApplier(c, c, "m")
	must(err)
	cfg := appsv1ac.Deployment("web", "default").WithSpec(appsv1ac.DeploymentSpec().WithTemplate(corev1ac.PodTemplateSpec().WithSpec(
		corev1ac.PodSpec().WithContainers(corev1ac.Container().WithName("app").WithPorts(corev1ac.ContainerPort().WithContainerPort(80))))))
	var web appsv1.Deployment
	for _, want := range []int{1, 0} {
		_, err = a.Apply(t.Context(), cfg, applier.Live(&web), applier.Into(&web))
		must(err)
		if got := c.Server.TakeRequests(); len(got) != want {
			t.Errorf("got %v, want %d requests", got, want)
		}
	}
}

func TestACacheFollowsTheServer(t *testing.T) {
	ctx, key := t.Context(), client.ObjectKey{Name: "x", Namespace: "default"}
	c, err := fakeclient.New(nil, fake.WithKinds(gadgetac.Gadget("", "")))
	must(err)
	a, err := applier.New(c.Server, "m")
	must(err)
	informers, err := cache.New(c.Server.Config(), cache.Options{})
	must(err)
	go func() { must(informers.Start(ctx)) }()
	informers.WaitForCacheSync(ctx)

	gadget, partial := &unstructured.Unstructured{}, &metav1.PartialObjectMetadata{}
	gadget.SetAPIVersion("applier.example.com/v1")
	gadget.SetKind("Gadget")
	partial.SetGroupVersionKind(gadget.GroupVersionKind())
	expect := func(want string) {
		t.Helper()
		for _, obj := range []client.Object{&corev1.ConfigMap{}, gadget.DeepCopy(), partial.DeepCopy()} {
			err := wait.PollUntilContextTimeout(ctx, time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
				obj.SetLabels(nil)
				err := informers.Get(ctx, key, obj)
				return obj.GetLabels()["step"] == want, client.IgnoreNotFound(err)
			})
			if err != nil {
				t.Fatalf("the cached %T did not reach %q: %v", obj, want, err)
			}
		}
	}
	for _, step := range []string{"listed", "watched"} {
		labels := map[string]string{"step": step}
		must(c.Apply(ctx, corev1ac.ConfigMap(key.Name, key.Namespace).WithLabels(labels), client.FieldOwner("m")))
		_, err := a.Apply(ctx, gadgetac.Gadget(key.Name, key.Namespace).WithLabels(labels))
		must(err)
		expect(step)
	}
	must(c.DeleteAllOf(ctx, &corev1.ConfigMap{}, client.InNamespace(key.Namespace)))
	partial.Name, partial.Namespace = key.Name, key.Namespace
	must(c.Delete(ctx, partial))
	expect("")
}
