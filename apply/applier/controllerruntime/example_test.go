package controllerruntime_test

import (
	"context"
	"fmt"
	"log"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/applier/controllerruntime"
	"github.com/applygen/applygen/apply/applier/fake/fakeclient"
	corev1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/core/v1"
)

func ExampleNewApplier() {
	// In a controller, the two clients are the manager's GetClient and GetAPIReader.
	c, err := fakeclient.New(scheme.Scheme)
	if err != nil {
		log.Fatal(err)
	}
	a, err := controllerruntime.NewApplier(c, c, "my-controller")
	if err != nil {
		log.Fatal(err)
	}

	var live corev1.ConfigMap
	var result applier.Result
	for range 2 {
		cfg := corev1ac.ConfigMap("settings", "default").WithData(map[string]string{"mode": "fast"})
		_, err := a.Apply(context.Background(), cfg, applier.Live(&live), applier.Into(&live), applier.Report(&result))
		fmt.Println(result.Outcome, live.Data, err)
	}
	// Output:
	// created map[mode:fast] <nil>
	// unchanged map[mode:fast] <nil>
}
