package checks

import (
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	autoscalingv1ac "example.com/shop/generated/applyconfiguration/autoscaling/v1"
	shopv1ac "example.com/shop/generated/applyconfiguration/shop/v1"
	"example.com/shop/generated/clientset/versioned"
	"example.com/shop/generated/clientset/versioned/fake"
)

func storeWithShelf(name, shelf string, stock int32) *shopv1ac.StoreApplyConfiguration {
	return shopv1ac.Store(name, "default").
		WithSpec(shopv1ac.StoreSpec().WithShelves(shopv1ac.Shelf().WithName(shelf).WithStock(stock)))
}

func TestClientset(t *testing.T) {
	for name, clientset := range map[string]versioned.Interface{
		"real": versioned.NewForConfigOrDie(serverConfig(t)),
		"fake": fake.NewClientset(),
	} {
		t.Run(name, func(t *testing.T) {
			ctx, stores := t.Context(), clientset.ShopV1().Stores("default")
			baker, dairy := metav1.ApplyOptions{FieldManager: "baker"}, metav1.ApplyOptions{FieldManager: "dairy"}

			// Two managers can share the list only if the schema says that it is keyed.
			_, err := stores.Apply(ctx, storeWithShelf("typed", "bread", 1), baker)
			check(t, err)
			live, err := stores.Apply(ctx, storeWithShelf("typed", "milk", 2), dairy)
			check(t, err)
			expect(t, "shelves: [{name: bread, stock: 1}, {name: milk, stock: 2}]", live.Spec)
			if _, err := stores.Apply(ctx, storeWithShelf("typed", "bread", 5), dairy); !apierrors.IsConflict(err) {
				t.Errorf("taking another manager's field: got %v, want a conflict", err)
			}

			extracted, err := shopv1ac.ExtractStore(live, "baker")
			check(t, err)
			expect(t, "shelves: [{name: bread, stock: 1}]", extracted.Spec)
			live, err = stores.Apply(ctx, extracted.WithSpec(shopv1ac.StoreSpec().WithCity("Oslo")), baker)
			check(t, err)
			expect(t, "{city: Oslo, shelves: [{name: milk, stock: 2}]}", live.Spec)

			status := shopv1ac.Store("typed", "default").WithStatus(shopv1ac.StoreStatus().WithReplicas(3))
			live, err = stores.ApplyStatus(ctx, status, metav1.ApplyOptions{FieldManager: "reporter"})
			check(t, err)
			expect(t, "replicas: 3", live.Status)

			tombstone := shopv1ac.Store("typed", "default").WithSpec(shopv1ac.StoreSpec().UnsetCity())
			if _, err := stores.Apply(ctx, tombstone, baker); err == nil {
				t.Error("a plain client took a tombstone without an error")
			}
		})
	}
}

func TestClientsetAppliesScale(t *testing.T) {
	stores, options := versioned.NewForConfigOrDie(serverConfig(t)).ShopV1().Stores("default"), metav1.ApplyOptions{FieldManager: "scaler", Force: true}
	_, err := stores.Apply(t.Context(), shopv1ac.Store("scaled", "default").WithSpec(shopv1ac.StoreSpec().WithReplicas(1)), options)
	check(t, err)
	scale, err := stores.ApplyScale(t.Context(), "scaled", autoscalingv1ac.Scale().WithName("scaled").WithNamespace("default").WithSpec(autoscalingv1ac.ScaleSpec().WithReplicas(4)), options)
	check(t, err)
	expect(t, "replicas: 4", scale.Spec)
}
