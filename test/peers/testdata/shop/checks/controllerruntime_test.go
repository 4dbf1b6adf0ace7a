package checks

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	builtin "github.com/applygen/applygen/applyconfigurations"
	corev1ac "github.com/applygen/applygen/applyconfigurations/core/v1"

	shopv1 "example.com/shop/apis/shop/v1"
	"example.com/shop/generated/applyconfiguration"
	shopv1ac "example.com/shop/generated/applyconfiguration/shop/v1"
)

func forEachClient(t *testing.T, test func(*testing.T, client.Client)) {
	scheme := runtime.NewScheme()
	check(t, shopv1.AddToScheme(scheme))
	check(t, corev1.AddToScheme(scheme))
	real, err := client.New(serverConfig(t), client.Options{Scheme: scheme})
	check(t, err)
	c := fake.NewClientBuilder().WithScheme(scheme).
		WithTypeConverters(applyconfiguration.NewTypeConverter(scheme), builtin.NewTypeConverter(scheme)).
		WithStatusSubresource(&shopv1.Store{}).
		Build()
	t.Run("real", func(t *testing.T) { test(t, real) })
	t.Run("fake", func(t *testing.T) { test(t, c) })
}

func TestControllerRuntime(t *testing.T) {
	forEachClient(t, func(t *testing.T, c client.Client) {
		ctx := t.Context()
		check(t, c.Apply(ctx, storeWithShelf("managed", "bread", 1), client.FieldOwner("baker")))
		reply := storeWithShelf("managed", "milk", 2)
		check(t, c.Apply(ctx, reply, client.FieldOwner("dairy")))
		expect(t, "shelves: [{name: bread, stock: 1}, {name: milk, stock: 2}]", reply.Spec)
		if reply.ResourceVersion == nil || *reply.GetName() != "managed" {
			t.Errorf("the reply's metadata is %+v", reply.ObjectMetaApplyConfiguration)
		}
		if err := c.Apply(ctx, storeWithShelf("managed", "bread", 5), client.FieldOwner("dairy")); !apierrors.IsConflict(err) {
			t.Errorf("taking another manager's field: got %v, want a conflict", err)
		}

		// The server would refuse a builder that had kept the reply's managedFields.
		reply.Spec.WithCity("Oslo")
		check(t, c.Apply(ctx, reply, client.FieldOwner("dairy")))

		status := shopv1ac.Store("managed", "default").WithStatus(shopv1ac.StoreStatus().WithReplicas(3))
		check(t, c.Status().Apply(ctx, status, client.FieldOwner("reporter")))
		expect(t, "replicas: 3", status.Status)
		expect(t, "Oslo", status.Spec.City)

		var live shopv1.Store
		check(t, c.Get(ctx, client.ObjectKey{Namespace: "default", Name: "managed"}, &live))
		expect(t, "{city: Oslo, shelves: [{name: bread, stock: 1}, {name: milk, stock: 2}]}", live.Spec)
		expect(t, "replicas: 3", live.Status)
	})
}

func TestControllerRuntimeWithBuiltInKind(t *testing.T) {
	forEachClient(t, func(t *testing.T, c client.Client) {
		first := corev1ac.ConfigMap("shared", "default").WithData(map[string]string{"a": "1"})
		check(t, c.Apply(t.Context(), first, client.FieldOwner("first")))
		second := corev1ac.ConfigMap("shared", "default").WithData(map[string]string{"b": "2"})
		check(t, c.Apply(t.Context(), second, client.FieldOwner("second")))
		expect(t, `{a: "1", b: "2"}`, second.Data)

		if err := c.Apply(t.Context(), corev1ac.ConfigMap("shared", "default").UnsetDataKey("a"), client.FieldOwner("second")); err == nil {
			t.Error("a plain client took a tombstone without an error")
		}
	})
}

// The namespaced client finds WithNamespace by reflection.
func TestNamespacedClient(t *testing.T) {
	c, err := client.New(serverConfig(t), client.Options{})
	check(t, err)
	b := corev1ac.ConfigMap("placed", "")
	check(t, client.NewNamespacedClient(c, "default").Apply(t.Context(), b, client.FieldOwner("first")))
	expect(t, "default", b.GetNamespace())
}
