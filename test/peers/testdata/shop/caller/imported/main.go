// This caller was written against applyconfiguration-gen's output. It sets an
// imported struct and a named list, which that generator leaves as API types.
package main

import (
	"encoding/json"
	"os"

	corev1 "k8s.io/api/core/v1"

	shopv1 "example.com/shop/apis/shop/v1"
	shopv1ac "example.com/shop/generated/applyconfiguration/shop/v1"
)

func main() {
	spec := shopv1ac.StoreSpec().WithTill(corev1.SecretKeySelector{Key: "pin"}).WithAisles(shopv1.Aisles{{Name: "front"}})
	if err := json.NewEncoder(os.Stdout).Encode(shopv1ac.Store("corner", "town").WithSpec(spec)); err != nil {
		panic(err)
	}
}
