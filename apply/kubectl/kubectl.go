// Package kubectl is the entry point of cmd/kubectl-applygen, which Go does not let
// import apply/internal. Programs should use packages applier and applyset.
package kubectl

import "github.com/applygen/applygen/apply/internal/plugin"

// Main runs the command line of the process, and exits.
func Main() { plugin.Main() }
