// +groupName=test.applygen.example.com
package v1
