// Command kubectl-applygen applies manifests with tombstones. On the PATH it is also
// the kubectl plugin "kubectl applygen". docs/kubectl.md describes it.
package main

import "github.com/applygen/applygen/apply/kubectl"

func main() { kubectl.Main() }
