package apply_test

import (
	"fmt"
	"log"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/applygen/applygen/apply"
	corev1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/core/v1"
)

func ExampleMarshalYAML() {
	pod := corev1ac.Pod("web", "prod").
		UnsetAnnotationsKey("example.com/deprecated").
		UnsetFinalizersItem("example.com/old").
		WithSpec(corev1ac.PodSpec().
			WithHostNetwork(false).
			ReplaceTolerations().
			UnsetHostname().
			UnsetContainersItem("sidecar"))
	manifest, err := apply.MarshalYAML(pod)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(manifest))
	// Output:
	// kind: Pod
	// apiVersion: v1
	// metadata:
	//   name: web
	//   namespace: prod
	//   annotations:
	//     example.com/deprecated:
	//       k8s_io__value: unset
	//   finalizers:
	//   - k8s_io__value: unset
	//     value: example.com/old
	// spec:
	//   containers:
	//   - name: sidecar
	//     k8s_io__value: unset
	//   hostNetwork: false
	//   hostname:
	//     k8s_io__value: unset
	//   tolerations: []
}

func ExampleUnmarshal() {
	var cfg corev1ac.ConfigMapApplyConfiguration
	err := apply.Unmarshal([]byte(`{kind: ConfigMap, data: {version: 1.10}}`), &cfg)
	fmt.Println(err)
	// Output: .data.version: expected a string, got a number; put 1.10 in quotes
}

func ExampleToObject() {
	cfg := corev1ac.ServiceFrom(&corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Name: "web", ResourceVersion: "7"},
		Spec:       corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 80}}},
	})
	manifest, err := apply.Marshal(cfg)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(manifest))

	var service corev1.Service
	if err := apply.ToObject(cfg, &service); err != nil {
		log.Fatal(err)
	}
	fmt.Println(service.Spec.Ports[0].Port)
	// Output:
	// {"kind":"Service","apiVersion":"v1","metadata":{"name":"web"},"spec":{"ports":[{"port":80}]}}
	// 80
}
