package v1

import (
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Namespaced
// +kubebuilder:subresource:status
// +kubebuilder:subresource:scale:specpath=.spec.replicas,statuspath=.status.replicas

type Widget struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   WidgetSpec   `json:"spec,omitempty"`
	Status WidgetStatus `json:"status,omitempty"`
}

type WidgetSpec struct {
	Replicas *int32 `json:"replicas,omitempty"`
	// Paused, Weight and Title lose their zero values when a Widget is encoded.
	Paused bool   `json:"paused,omitempty"`
	Weight int64  `json:"weight,omitempty"`
	Title  string `json:"title,omitempty"`

	Ratio  *float64           `json:"ratio,omitempty"`
	Serial int64              `json:"serial,omitempty,string"`
	Target intstr.IntOrString `json:"target,omitempty"`
	Since  metav1.Time        `json:"since,omitempty"`
	Blob   []byte             `json:"blob,omitempty"`
	Corner *[2]int32          `json:"corner,omitempty"`
	Quota  *Quota             `json:"quota,omitempty"`

	// +nullable
	Note *string `json:"note,omitempty"`
	// +nullable
	Fallback *Limits `json:"fallback,omitempty"`

	// +listType=map
	// +listMapKey=name
	Parts []Part `json:"parts,omitempty"`
	// +listType=map
	// +listMapKey=protocol
	// +listMapKey=port
	Ports []Port `json:"ports,omitempty"`
	// +listType=set
	Tags []string `json:"tags,omitempty"`
	// +listType=set
	Codes []int32 `json:"codes,omitempty"`
	// +listType=atomic
	Args []string `json:"args,omitempty"`
	// +listType=atomic
	Steps []Part `json:"steps,omitempty"`

	Settings map[string]string            `json:"settings,omitempty"`
	Zones    map[string]Limits            `json:"zones,omitempty"`
	Sizes    map[string]resource.Quantity `json:"sizes,omitempty"`
	// +mapType=atomic
	Selector map[string]string `json:"selector,omitempty"`

	Limits Limits `json:"limits,omitempty"`
	// Frozen is atomic here, though its type is granular elsewhere.
	// +structType=atomic
	Frozen *Limits    `json:"frozen,omitempty"`
	Owner  *Reference `json:"owner,omitempty"`

	// +kubebuilder:pruning:PreserveUnknownFields
	Config *runtime.RawExtension `json:"config,omitempty"`
	Tree   *Node                 `json:"tree,omitempty"`

	Outer `json:",inline"`
}

// Quota has required fields, whose zero values are always encoded.
type Quota struct {
	Count   int32  `json:"count"`
	Enforce bool   `json:"enforce"`
	Scope   string `json:"scope"`
}

type Limits struct {
	Min *int32 `json:"min,omitempty"`
	Max *int32 `json:"max,omitempty"`
}

// +structType=atomic
type Reference struct {
	Kind string `json:"kind,omitempty"`
	Name string `json:"name,omitempty"`
}

type Part struct {
	Name   string            `json:"name"`
	Image  string            `json:"image,omitempty"`
	Env    map[string]string `json:"env,omitempty"`
	Limits *Limits           `json:"limits,omitempty"`
	// +listType=map
	// +listMapKey=protocol
	// +listMapKey=port
	Ports []Port `json:"ports,omitempty"`
}

type Protocol string

type Port struct {
	Port int32 `json:"port"`
	// +kubebuilder:default=TCP
	Protocol Protocol `json:"protocol,omitempty"`
	Label    string   `json:"label,omitempty"`
}

// Node is recursive, which a CRD can only say by dropping the schema.
type Node struct {
	Value string `json:"value,omitempty"`
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	Left *Node `json:"left,omitempty"`
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	Right *Node `json:"right,omitempty"`
}

// Outer, Middle and Inner are inlined three deep.
type Outer struct {
	Middle `json:",inline"`
	Shell  string `json:"shell,omitempty"`
}

type Middle struct {
	Inner  `json:",inline"`
	Mantle string `json:"mantle,omitempty"`
}

type Inner struct {
	First  string `json:"first,omitempty"`
	Second string `json:"second,omitempty"`
	// +listType=set
	Third []string `json:"third,omitempty"`
}

type WidgetStatus struct {
	Replicas int32  `json:"replicas,omitempty"`
	Phase    string `json:"phase,omitempty"`
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
