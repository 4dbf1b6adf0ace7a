package v1

import "k8s.io/apimachinery/pkg/runtime/schema"

// SchemeGroupVersion is what applyconfiguration-gen's output expects of an API package.
var SchemeGroupVersion = schema.GroupVersion{Group: "bench.example.com", Version: "v1"}
