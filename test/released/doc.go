// Package released holds applygen to its promise that what a release generated
// and stored keeps working. Each folder of testdata was written by one release,
// and is never edited or regenerated:
//
//	v1  commit ada5a8e, with kube-apiserver 1.34.3
package released
