// +groupName=demo.example.com
package v1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Cache is a set of cache servers.
//
// +kubebuilder:object:root=true
type Cache struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec CacheSpec `json:"spec,omitempty"`
}

// CacheSpec says how the servers run.
type CacheSpec struct {
	// Replicas is the number of servers.
	Replicas int32 `json:"replicas,omitempty"`

	// Password selects the key of a Secret that clients must present.
	Password *corev1.SecretKeySelector `json:"password,omitempty"`

	// Env is passed to every server.
	//
	// +listType=map
	// +listMapKey=name
	Env []corev1.EnvVar `json:"env,omitempty"`
}
