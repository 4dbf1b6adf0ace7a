// +groupName=small.example.com

// Package v1 is an API of three structs, marked for every generator.
package v1
