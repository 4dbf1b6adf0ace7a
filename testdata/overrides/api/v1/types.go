// +groupName=overrides.example.com
// +kubebuilder:object:generate=true
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientgoac "k8s.io/client-go/applyconfigurations/core/v1"

	"github.com/applygen/applygen/apply"
	corev1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/core/v1"
)

// +kubebuilder:object:root=true
type Override struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec OverrideSpec `json:"spec"`
}

// +kubebuilder:validation:AtMostOneOf=url;path
type OverrideSpec struct {
	URL  *string `json:"url,omitempty"`
	Path *string `json:"path,omitempty"`

	Ours   *corev1ac.PodTemplateSpecApplyConfiguration        `json:"ours,omitempty"`
	Probes map[string]corev1ac.ProbeApplyConfiguration        `json:"probes,omitempty"`
	Claims []corev1ac.PersistentVolumeClaimApplyConfiguration `json:"claims,omitempty"`
	Theirs *Theirs                                            `json:"theirs,omitempty"`
}

// Theirs gives client-go's builder the method that controller-gen's deep copies call.
type Theirs clientgoac.PodSpecApplyConfiguration

func (in *Theirs) DeepCopyInto(out *Theirs) {
	copied, err := apply.Merge(clientgoac.PodSpecApplyConfiguration(*in))
	if err != nil {
		panic(err)
	}
	*out = Theirs(copied)
}
