// +groupName=odd.example.com

// Package v1 has the shapes that structured-merge-diff misreads in Go structs.
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// +genclient
type Nest struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec NestSpec `json:"spec"`
}

type NestSpec struct {
	Outer `json:",inline"`
}

type Outer struct {
	Middle `json:",inline"`
}

type Middle struct {
	Inner `json:",inline"`
}

type Inner struct {
	First  string `json:"first,omitempty"`
	Second string `json:"second,omitempty"`
}

// +genclient
type Point struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Position [2]int32 `json:"position"`
}

func (n *Nest) DeepCopyObject() runtime.Object {
	c := *n
	c.ObjectMeta = *n.ObjectMeta.DeepCopy()
	return &c
}
func (p *Point) DeepCopyObject() runtime.Object {
	c := *p
	c.ObjectMeta = *p.ObjectMeta.DeepCopy()
	return &c
}
