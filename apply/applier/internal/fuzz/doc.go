// Package fuzz holds only tests. They are apart from the applier's own, so that each
// worker of the fuzzer need not start a server.
package fuzz
