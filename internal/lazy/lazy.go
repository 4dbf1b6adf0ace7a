// Package lazy builds package-level values on first use, so that importing builders
// does no work at start-up. Even sync.OnceValue would allocate.
package lazy

import "sync"

// Value holds what Build returns.
type Value[T any] struct {
	Build func() T

	once  sync.Once
	value T
}

// Get calls Build the first time.
func (v *Value[T]) Get() T {
	v.once.Do(func() { v.value = v.Build() })
	return v.value
}
