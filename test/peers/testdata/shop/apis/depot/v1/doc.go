// +groupName=depot.example.com

// Package v1 is an API whose builders hold those of another generator.
package v1
