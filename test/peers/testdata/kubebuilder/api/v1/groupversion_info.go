// Package v1 leaves the output folder to the default.
// +kubebuilder:ac:generate=true
// +groupName=operator.example.com
package v1

import "k8s.io/apimachinery/pkg/runtime/schema"

var SchemeGroupVersion = schema.GroupVersion{Group: "operator.example.com", Version: "v1"}
