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
	F *Node `json:"f,omitempty"`
}

type Node struct {
	V    string `json:"v"`
	Kids []Node `json:"kids,omitempty"`
	Next *Node  `json:"next,omitempty"`
}
