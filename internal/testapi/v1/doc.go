// Package v1 is a custom resource for the runtime's tests. It has a field of
// every merge topology, and the Go shapes that other libraries misread.
//
// Keep ../widgets.yaml in step with the types.
//
// +groupName=test.applygen.example.com
package v1

//go:generate go tool applygen --output-dir ../applyconfiguration .
