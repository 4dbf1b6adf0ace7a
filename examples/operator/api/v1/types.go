// Package v1 is the API of the example operator.
//
// +groupName=operator.example.com
// +kubebuilder:object:generate=true
package v1

//go:generate go tool applygen .

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	corev1ac "github.com/applygen/applygen/applyconfigurations/core/v1"
)

// AddToScheme registers the API's kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	version := schema.GroupVersion{Group: "operator.example.com", Version: "v1"}
	scheme.AddKnownTypes(version, &Website{}, &WebsiteList{})
	metav1.AddToGroupVersion(scheme, version)
	return nil
}

// Website is an image that serves HTTP on port 8080.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
type Website struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   WebsiteSpec   `json:"spec"`
	Status WebsiteStatus `json:"status,omitzero"`
}

// WebsiteSpec is what a Website's user asks for.
type WebsiteSpec struct {
	// Image is the container image to run.
	Image string `json:"image"`
	// Replicas is the number of pods, and may be zero.
	// +kubebuilder:validation:Minimum=0
	Replicas int32 `json:"replicas"`
	// Exclusive says that two versions must never run at once.
	Exclusive bool `json:"exclusive,omitempty"`
	// PodTemplate is laid over the operator's, whose container is named web.
	PodTemplate *corev1ac.PodTemplateSpecApplyConfiguration `json:"podTemplate,omitempty"`
	// Unset lists what the pod template must not have, as paths such as
	// spec.containers[name=web].readinessProbe.
	Unset []string `json:"unset,omitempty"`
}

// WebsiteStatus is what the operator reports.
type WebsiteStatus struct {
	// Conditions has the type Ready.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// WebsiteList is a list of Websites.
//
// +kubebuilder:object:root=true
type WebsiteList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Website `json:"items"`
}
