package checks

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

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

// kube-apiserver 1.34.3 answers even a hand-written apply to a custom resource's
// scale with an internal error, so this test looks only at the request.
func TestClientsetSendsScale(t *testing.T) {
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		expect(t, "/apis/shop.example.com/v1/namespaces/default/stores/scaled/scale", r.URL.Path)
		body, err := io.ReadAll(r.Body)
		if err != nil {
			t.Error(err)
		}
		expect(t, "{apiVersion: autoscaling/v1, kind: Scale, spec: {replicas: 0}}", json.RawMessage(body))
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(body)
	}))
	defer echo.Close()
	scale := autoscalingv1ac.Scale().WithSpec(autoscalingv1ac.ScaleSpec().WithReplicas(0))
	stores := versioned.NewForConfigOrDie(&rest.Config{Host: echo.URL}).ShopV1().Stores("default")
	_, err := stores.ApplyScale(t.Context(), "scaled", scale, metav1.ApplyOptions{FieldManager: "scaler"})
	check(t, err)
}
