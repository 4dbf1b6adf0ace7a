// +groupName=shop.example.com

// Package v1 is an API as a project that uses kube_codegen.sh writes it.
package v1
