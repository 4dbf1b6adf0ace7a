package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// +genclient
// +genclient:noStatus
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

type Route struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec RouteSpec `json:"spec,omitempty"`
}

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

type RouteList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Route `json:"items"`
}

type RouteSpec struct {
	// +listType=set
	Hosts []string `json:"hosts,omitempty" patchStrategy:"merge"`
	// +listType=map
	// +listMapKey=name
	Rules []Rule `json:"rules,omitempty" patchStrategy:"merge" patchMergeKey:"name"`
}

type Rule struct {
	Name    string            `json:"name"`
	Prefix  string            `json:"prefix,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	Retry   *Retry            `json:"retry,omitempty"`
	// +listType=map
	// +listMapKey=name
	Backends []Backend `json:"backends,omitempty" patchStrategy:"merge" patchMergeKey:"name"`
}

type Retry struct {
	Attempts *int32 `json:"attempts,omitempty"`
	OnReset  bool   `json:"onReset,omitempty"`
}

type Backend struct {
	Name   string `json:"name"`
	Port   int32  `json:"port,omitempty"`
	Weight *int32 `json:"weight,omitempty"`
}
