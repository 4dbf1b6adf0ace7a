package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// +genclient
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Namespaced
type Widget struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec WidgetSpec `json:"spec,omitempty"`
}

type WidgetSpec struct {
	F Box[Item]   `json:"f,omitempty"`
	G Box[string] `json:"g,omitempty"`
}

type Item struct {
	Name string `json:"name"`
	N    int32  `json:"n,omitempty"`
}
type Box[T any] struct {
	V T `json:"v"`
}
