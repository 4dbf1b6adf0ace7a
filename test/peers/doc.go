// Package peers compares applygen with the tools that it replaces: client-go's
// builders, applyconfiguration-gen and controller-gen. It holds only tests and
// benchmarks, and is a module of its own so that users do not inherit the peers.
//
// In these tests "ours" is applygen's and "theirs" is the peer's.
package peers
