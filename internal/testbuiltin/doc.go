// Package testbuiltin has builders for the built-in kinds that this module's
// tests use. The shipped ones need a newer k8s.io/api than this module may ask for.
package testbuiltin

//go:generate go tool applygen --compat --output-dir applyconfigurations k8s.io/api/admissionregistration/v1 k8s.io/api/apps/v1 k8s.io/api/autoscaling/v1 k8s.io/api/autoscaling/v2 k8s.io/api/batch/v1 k8s.io/api/core/v1 k8s.io/api/discovery/v1 k8s.io/api/networking/v1 k8s.io/api/policy/v1 k8s.io/api/rbac/v1
