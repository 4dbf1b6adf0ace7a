// Package v1 is a custom resource for the applier's tests. Its spec and status
// have the same fields, so that every form of tombstone can be tried in both.
//
// Keep ../../../testdata/gadgets.yaml in step with the types.
//
// +groupName=applier.example.com
package v1

//go:generate go tool applygen --output-dir ../applyconfiguration .

import (
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Namespaced
// +kubebuilder:subresource:status

type Gadget struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   *Content `json:"spec,omitempty"`
	Status *Content `json:"status,omitempty"`
}

type Content struct {
	Text string `json:"text,omitempty"`
	// Count loses its zero when a Gadget is encoded.
	Count   int32              `json:"count,omitempty"`
	Size    *resource.Quantity `json:"size,omitempty"`
	Box     *Box               `json:"box,omitempty"`
	Engine  *Engine            `json:"engine,omitempty"`
	Entries map[string]string  `json:"entries,omitempty"`
	Boxes   map[string]Box     `json:"boxes,omitempty"`
	// +listType=set
	Tags []string `json:"tags,omitempty"`
	// +listType=map
	// +listMapKey=name
	Items []Item `json:"items,omitempty"`
	// +listType=map
	// +listMapKey=port
	// +listMapKey=protocol
	Ports []Port `json:"ports,omitempty"`
	// +listType=atomic
	Engines []Engine `json:"engines,omitempty"`
	// +listType=atomic
	Shelves []Box `json:"shelves,omitempty"`
	// +listType=map
	// +listMapKey=id
	Rules []Rule `json:"rules,omitempty"`
	// +listType=atomic
	Grants []Grant `json:"grants,omitempty"`

	// The CRD disagrees on purpose: there Sealed is atomic, and Rekeyed has the
	// keys name and value.
	Sealed map[string]string `json:"sealed,omitempty"`
	// +listType=map
	// +listMapKey=name
	Rekeyed []Item `json:"rekeyed,omitempty"`
}

type Box struct {
	Left  string `json:"left,omitempty"`
	Right string `json:"right,omitempty"`
}

type Rule struct {
	ID   int64  `json:"id"`
	Note string `json:"note,omitempty"`
}

type Grant struct {
	User string `json:"user"`
	// Allow is false in Go whether or not the server has it.
	// +optional
	Allow bool `json:"allow"`
}

type Engine struct {
	Name string `json:"name"`
	// +kubebuilder:default=5
	Power int32 `json:"power,omitempty"`
}

type Item struct {
	Name  string `json:"name"`
	Value string `json:"value,omitempty"`
	// +listType=map
	// +listMapKey=port
	// +listMapKey=protocol
	Ports []Port `json:"ports,omitempty"`
}

type Port struct {
	Port int32 `json:"port"`
	// +kubebuilder:default=TCP
	Protocol string `json:"protocol,omitempty"`
	Label    string `json:"label,omitempty"`
}
