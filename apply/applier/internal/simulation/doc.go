// Package simulation has seeded runs of package decide against the fake server, in
// which managers write to one object while requests race, fail and crash.
package simulation
