package applymeta_test

import (
	"fmt"
	"log"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/applygen/applygen/apply"
	"github.com/applygen/applygen/apply/applymeta"
	corev1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/core/v1"
)

func printYAML(cfg any) {
	manifest, err := apply.MarshalYAML(cfg)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(manifest))
}

func ExampleControllerReference() {
	scheme := runtime.NewScheme()
	scheme.AddKnownTypes(corev1.SchemeGroupVersion, &corev1.Service{})
	service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: "web", Namespace: "prod", UID: "d9607e19"}}

	owner, err := applymeta.ControllerReference(service, scheme)
	if err != nil {
		log.Fatal(err)
	}
	printYAML(corev1ac.ConfigMap("web", "prod").WithOwnerReferences(owner))
	// Output:
	// kind: ConfigMap
	// apiVersion: v1
	// metadata:
	//   name: web
	//   namespace: prod
	//   ownerReferences:
	//   - apiVersion: v1
	//     kind: Service
	//     name: web
	//     uid: d9607e19
	//     controller: true
	//     blockOwnerDeletion: true
}

func ExampleCondition() {
	var service corev1.Service
	service.Status.Conditions = []metav1.Condition{
		{Type: "Ready", Status: metav1.ConditionTrue, Reason: "Started", LastTransitionTime: metav1.Date(2024, time.May, 1, 12, 0, 0, 0, time.UTC)},
	}

	printYAML(corev1ac.ServiceStatus().WithConditions(applymeta.Condition(service.Status.Conditions,
		metav1.Condition{Type: "Ready", Status: metav1.ConditionTrue, Reason: "Scaled", Message: "3 endpoints"})))
	// Output:
	// conditions:
	// - type: Ready
	//   status: "True"
	//   lastTransitionTime: "2024-05-01T12:00:00Z"
	//   reason: Scaled
	//   message: 3 endpoints
}
