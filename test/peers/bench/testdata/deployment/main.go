// This program builds one Deployment and prints it.
package main

import (
	"encoding/json"
	"log"
	"os"

	appsv1ac "k8s.io/client-go/applyconfigurations/apps/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"
)

func main() {
	labels := map[string]string{"app": "web"}
	app := corev1ac.Container().WithName("app").WithImage("registry.example.com/web:1.2.3").
		WithPorts(corev1ac.ContainerPort().WithContainerPort(8080)).
		WithEnv(corev1ac.EnvVar().WithName("LOG_LEVEL").WithValue("info"))
	deployment := appsv1ac.Deployment("web", "default").WithLabels(labels).
		WithSpec(appsv1ac.DeploymentSpec().WithReplicas(3).
			WithSelector(metav1ac.LabelSelector().WithMatchLabels(labels)).
			WithTemplate(corev1ac.PodTemplateSpec().WithLabels(labels).WithSpec(corev1ac.PodSpec().WithContainers(app))))
	if err := json.NewEncoder(os.Stdout).Encode(deployment); err != nil {
		log.Fatal(err)
	}
}
