// This caller was written against applyconfiguration-gen's output. It uses only
// fields whose types that generator makes builders for.
package main

import (
	"encoding/json"
	"fmt"
	"os"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/managedfields"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"

	shopv1 "example.com/shop/apis/shop/v1"
	"example.com/shop/generated/applyconfiguration"
	shopv1ac "example.com/shop/generated/applyconfiguration/shop/v1"
)

var (
	_ runtime.ApplyConfiguration                        = shopv1ac.StoreApplyConfiguration{}
	_ func(*runtime.Scheme) managedfields.TypeConverter = applyconfiguration.NewTypeConverter
)

func main() {
	store := shopv1ac.Store("corner", "town").
		WithLabels(map[string]string{"size": "small"}).
		WithFinalizers("example.com/stocktake").
		WithOwnerReferences(metav1ac.OwnerReference().WithName("acme").WithUID("1")).
		WithSpec(shopv1ac.StoreSpec().
			WithCity("Oslo").WithReplicas(0).WithOpen(false).WithLogo(1, 2).WithTags("food").
			WithShelves(shopv1ac.Shelf().WithName("bread"), shopv1ac.Shelf().WithName("milk").WithStock(3)).
			WithReserve(map[string]shopv1ac.ShelfApplyConfiguration{"cellar": *shopv1ac.Shelf().WithStock(9)}).
			WithSelector(metav1ac.LabelSelector().WithMatchLabels(map[string]string{"a": "b"}))).
		WithStatus(shopv1ac.StoreStatus().WithConditions(metav1ac.Condition().WithType("Ready")))
	store.Spec.Shelves[0].Stock = new(int32(7))
	store.Spec.AddressApplyConfiguration.City = new("Bergen")
	store.Annotations = map[string]string{"note": "set through the field"}
	literal := shopv1ac.BrandApplyConfiguration{Motto: new("cheap")}
	var decoded shopv1ac.StoreApplyConfiguration
	check(json.Unmarshal([]byte(`{"kind":"Store","spec":{"shelves":[{"name":"tea","stock":0}],"unknown":1}}`), &decoded))

	for _, value := range []any{store, literal, &decoded, shopv1ac.Brand("acme"), store.GetName(), store.GetKind()} {
		check(json.NewEncoder(os.Stdout).Encode(value))
	}
	fmt.Printf("%T\n", applyconfiguration.ForKind(shopv1.SchemeGroupVersion.WithKind("Shelf")))
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
