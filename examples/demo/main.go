// Command demo prints a manifest with a zero and two tombstones.
package main

import (
	"fmt"
	"log"

	"github.com/applygen/applygen/apply"
	corev1ac "github.com/applygen/applygen/applyconfigurations/core/v1"
	demov1ac "github.com/applygen/applygen/examples/demo/api/v1/applyconfiguration/api/v1"
)

func main() {
	cache := demov1ac.Cache("sessions", "prod").
		WithSpec(demov1ac.CacheSpec().
			WithReplicas(0).
			UnsetPassword().
			WithEnv(corev1ac.EnvVar().WithName("MODE").WithValue("lru")).
			UnsetEnvItem("DEBUG"))
	manifest, err := apply.MarshalYAML(cache)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(manifest))
}
