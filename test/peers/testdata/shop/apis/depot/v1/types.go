package v1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var SchemeGroupVersion = schema.GroupVersion{Group: "depot.example.com", Version: "v1"}

// +genclient
type Depot struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec DepotSpec `json:"spec"`
}

type DepotSpec struct {
	corev1.ProbeHandler `json:",inline"`

	Size     int32                       `json:"size"`
	Main     *corev1.Container           `json:"main,omitempty"`
	Helpers  []corev1.Container          `json:"helpers,omitempty"`
	ByName   map[string]corev1.Container `json:"byName,omitempty"`
	Settings *corev1.ConfigMap           `json:"settings,omitempty"`
}
