package main

import (
	"cmp"
	"context"
	"slices"
)

// comparison is one piece of work, done by applygen and by its peers.
type comparison struct {
	group, name string
	rounds      int
	prepare     preparer
	rows        []row
}

// preparer returns the sides of a comparison, with applygen's first.
type preparer func(context.Context, *workspace) ([]side, error)

// side does the work once, in a process of its own.
type side func() (sample, error)

// sample holds what one run cost, in seconds, bytes or counts.
type sample map[metric]float64

type metric string

const (
	cpu                metric = "CPU time"
	elapsed            metric = "time"
	peak               metric = "peak memory"
	allocated          metric = "allocated"
	size               metric = "size"
	ownInitAllocations metric = "allocations"
)

func (m metric) isTime() bool { return m == cpu || m == elapsed }

// measure returns the rounds of each side. The sides take turns, so that a
// machine whose speed drifts affects them alike.
func (c comparison) measure(ctx context.Context, w *workspace) ([][]sample, error) {
	sides, err := c.prepare(ctx, w)
	if err != nil {
		return nil, err
	}
	samples := make([][]sample, len(sides))
	for range c.rounds {
		for i, work := range sides {
			s, err := work()
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], s)
		}
	}
	return samples, nil
}

// typical returns the two costs in the round whose ratio is the median. The sides of one
// round ran moments apart, so they met the machine at much the same speed.
func typical(m metric, ours, theirs []sample) (float64, float64) {
	rounds := make([][2]float64, len(ours))
	for i := range rounds {
		rounds[i] = [2]float64{ours[i][m], theirs[i][m]}
	}
	slices.SortFunc(rounds, func(a, b [2]float64) int { return cmp.Compare(a[0]/a[1], b[0]/b[1]) })
	median := rounds[len(rounds)/2]
	return median[0], median[1]
}
