// +groupName=generic.example.com
// +kubebuilder:ac:generate=true
package v1
