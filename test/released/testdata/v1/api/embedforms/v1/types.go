// +groupName=embedforms.example.com
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// +kubebuilder:object:root=true
type Widget struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec WidgetSpec `json:"spec,omitempty"`
}

type WidgetSpec struct {
	*Left
	Right
	Level
	Names
	Any
	*Self
	Named  `json:"named,omitempty"`
	Hidden `json:"-"`
	Shadow int `json:"shadow,omitempty"`
}

type Left struct {
	Shadow string `json:"shadow,omitempty"`
	Tagged string `json:"Winner,omitempty"`
	Same   string `json:"left,omitempty"`
}

type Right struct {
	Winner int
	Same   int `json:"right,omitempty"`
}

type Self struct {
	*Self
	Depth int `json:"depth,omitempty"`
}

type Named struct {
	Same  bool `json:"same,omitempty"`
	*Named `json:"next,omitempty"`
}

type Hidden struct{ Gone int }

type (
	Level int
	Names []string
	Any   interface{}
)
