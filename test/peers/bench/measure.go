package main

import (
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

// measure returns one summary for each side. The sides take turns, so that a
// machine whose speed drifts affects them alike.
func (c comparison) measure(ctx context.Context, w *workspace) ([]sample, error) {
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
	var summaries []sample
	for _, runs := range samples {
		summaries = append(summaries, summarize(runs))
	}
	return summaries, nil
}

// summarize takes the least of the times, because noise only adds to them, and
// the median of everything else.
func summarize(runs []sample) sample {
	summary := sample{}
	for m := range runs[0] {
		var values []float64
		for _, run := range runs {
			values = append(values, run[m])
		}
		slices.Sort(values)
		if summary[m] = values[len(values)/2]; m.isTime() {
			summary[m] = values[0]
		}
	}
	return summary
}
