// +groupName=unions.example.com
package v1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// +kubebuilder:object:root=true
type Sample struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Counted  *Counted  `json:"counted,omitempty"`
	Legacy   *Legacy   `json:"legacy,omitempty"`
	Marked   *Marked   `json:"marked,omitempty"`
	Numbered *Numbered `json:"numbered,omitempty"`
	Tagged   *Tagged   `json:"tagged,omitempty"`
	Inlining *Inlining `json:"inlining,omitempty"`
	Sealed   *Sealed   `json:"sealed,omitempty"`
	// +listType=map
	// +listMapKey=name
	Keyed []Keyed `json:"keyed,omitempty"`
	Free  any     `json:"free,omitempty"`
}

// +kubebuilder:validation:ExactlyOneOf=text;list; entries
// +kubebuilder:validation:AtMostOneOf={text,"size",Wrong}
// +kubebuilder:validation:AtLeastOneOf=size;onlySize
type Counted struct {
	Text    string            `json:"text,omitempty"`
	List    []string          `json:"list,omitempty"`
	Entries map[string]string `json:"entries,omitempty"`
	Size    *int32            `json:"size,omitempty"`
	// These two keep their names.
	OnlySize     bool `json:"onlySize,omitempty"`
	DeepCopyInto bool `json:"deepCopyInto,omitempty"`
}

// +union
type Legacy struct {
	// +unionDiscriminator
	// +kubebuilder:validation:Enum=None;S3;gcs
	Type   string `json:"type"`
	Region string `json:"region"`
	S3     *int32 `json:"s3,omitempty"`
	// +optional
	GCS   *int32 `json:"gcs"`
	Stray *int32 `json:"stray,omitempty"`
}

type Mode string

// +union
type Marked struct {
	// +unionDiscriminator
	Mode *Mode `json:"mode,omitempty"`
	// +unionMember=Quick,optional
	Fast *int32 `json:"fast,omitempty"`
	// +unionMember,optional
	Slow   *int32 `json:"slow,omitempty"`
	Shared *int32 `json:"shared,omitempty"`
}

// +union
type Numbered struct {
	// +unionDiscriminator
	Type int32  `json:"type"`
	A    *int32 `json:"a,omitempty"`
}

type Tagged struct {
	// +k8s:unionDiscriminator(union: "first")
	Type string `json:"type"`
	// +k8s:unionMember(union: "first", memberName: "a=1")
	A *int32 `json:"a,omitempty"`
	// +k8s:beta(since: "1.37")=+k8s:unionMember(union: "first")
	B *int32 `json:"b,omitempty"`
	// +k8s:unionMember
	C *int32 `json:"c,omitempty"`
	// +k8s:unionMember={"union": ""}
	D *int32 `json:"d,omitempty"`
	// +k8s:zeroOrOneOfMember
	E *int32 `json:"e,omitempty"`
	// +k8s:zeroOrOneOfMember
	F *int32 `json:"f,omitempty"`
}

type Inlining struct {
	corev1.ProbeHandler `json:",inline"`
	Marked              `json:",inline"`
}

// +structType=atomic
// +kubebuilder:validation:ExactlyOneOf=a;b
type Sealed struct {
	A *int32 `json:"a,omitempty"`
	B *int32 `json:"b,omitempty"`
}

// +kubebuilder:validation:AtMostOneOf=name;id
type Keyed struct {
	// +kubebuilder:default=""
	Name string `json:"name,omitempty"`
	ID   *int32 `json:"id,omitempty"`
}
