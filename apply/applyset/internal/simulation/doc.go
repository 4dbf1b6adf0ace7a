// Package simulation holds only tests. They apply sets under seeded faults, request by
// request, and check that nothing outside a set is deleted and no member is orphaned.
package simulation
