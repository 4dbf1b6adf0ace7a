// +groupName=holder.example.com
// +kubebuilder:object:generate=true
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientgoac "k8s.io/client-go/applyconfigurations/core/v1"

	corev1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/core/v1"
	unionsac "github.com/applygen/applygen/mergingtest/ac/unions/v1"
)

// +kubebuilder:object:root=true
type Holder struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Ours     *corev1ac.PodTemplateSpecApplyConfiguration        `json:"ours,omitempty"`
	Theirs   *clientgoac.PodTemplateSpecApplyConfiguration      `json:"theirs,omitempty"`
	Claims   []corev1ac.PersistentVolumeClaimApplyConfiguration `json:"claims,omitempty"`
	Probes   map[string]corev1ac.ProbeApplyConfiguration        `json:"probes,omitempty"`
	Marked   unionsac.MarkedApplyConfiguration                  `json:"marked,omitzero"`
	Embedder *Embedder                                          `json:"embedder,omitempty"`
}

type Embedder struct {
	corev1ac.EnvVarApplyConfiguration `json:",inline"`

	Extra string `json:"extra,omitempty"`
}
