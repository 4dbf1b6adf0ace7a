package v1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// +genclient
// +genclient:method=ApplyScale,verb=apply,subresource=scale,input=k8s.io/api/autoscaling/v1.Scale,result=k8s.io/api/autoscaling/v1.Scale

// Store is namespaced, and has subresources.
type Store struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   StoreSpec   `json:"spec,omitempty"`
	Status StoreStatus `json:"status,omitempty"`
}

type StoreSpec struct {
	Address `json:",inline"`

	Replicas *int32 `json:"replicas,omitempty"`
	Open     bool   `json:"open,omitempty"`
	Logo     []byte `json:"logo,omitempty"`
	// +listType=map
	// +listMapKey=name
	Shelves []Shelf `json:"shelves,omitempty"`
	// +listType=set
	Tags     []string              `json:"tags,omitempty"`
	Reserve  map[string]Shelf      `json:"reserve,omitempty"`
	Selector *metav1.LabelSelector `json:"selector,omitempty"`

	// applyconfiguration-gen makes no builders for these two.
	Till   *corev1.SecretKeySelector `json:"till,omitempty"`
	Aisles Aisles                    `json:"aisles,omitempty"`
}

type Address struct {
	City string `json:"city,omitempty"`
}

type Shelf struct {
	Name  string `json:"name"`
	Stock int32  `json:"stock,omitempty"`
}

type Aisles []Shelf

type StoreStatus struct {
	Replicas int32 `json:"replicas,omitempty"`
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

type StoreList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Store `json:"items"`
}

// +genclient
// +genclient:nonNamespaced
// +genclient:noStatus

// Brand is cluster-scoped.
type Brand struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Motto string `json:"motto,omitempty"`
}

type BrandList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Brand `json:"items"`
}
