package fake_test

import (
	"context"
	"fmt"
	"log"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/applier/fake"
	corev1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/core/v1"
)

func Example() {
	server, err := fake.New(fake.WithManifests([]byte(`
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, namespace: default}
data: {debug: "true", region: eu}
`)))
	if err != nil {
		log.Fatal(err)
	}
	a, err := applier.New(server, "my-controller")
	if err != nil {
		log.Fatal(err)
	}

	cfg := corev1ac.ConfigMap("settings", "default").UnsetDataKey("debug")
	_, err = a.Apply(context.Background(), cfg)
	fmt.Println(err)
	live, err := a.Apply(context.Background(), cfg, applier.Force)
	fmt.Println(live.Object["data"], err)
	// Output:
	// ConfigMap default/settings: conflict: .data.debug is owned by "seed" (update)
	// map[region:eu] <nil>
}
