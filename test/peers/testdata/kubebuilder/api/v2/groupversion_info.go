// Package v2 names its output folder.
// +kubebuilder:ac:generate=true
// +kubebuilder:ac:output:package="../../client"
// +groupName=operator.example.com
package v2

import "k8s.io/apimachinery/pkg/runtime/schema"

var SchemeGroupVersion = schema.GroupVersion{Group: "operator.example.com", Version: "v2"}
