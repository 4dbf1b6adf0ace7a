package main

import (
	"fmt"
	"strconv"
)

const tableHeader = `| Work | Measure | applygen | Against | Ratio | Target | Met |
| --- | --- | --- | --- | --- | --- | --- |
`

type row struct {
	work   string
	metric metric
	peer   string
	// against counts from the first peer.
	against int
	target  target
}

// target returns the last three cells of a row.
type target func(ours, theirs float64) (ratio, wanted, met string)

// better wants the peer to cost at least factor times as much.
func better(factor float64) target {
	return func(ours, theirs float64) (string, string, string) {
		return advantage(ours, theirs), fmt.Sprintf("at least %gx", factor), verdict(theirs >= factor*ours)
	}
}

// within wants applygen to cost at most factor times as much.
func within(factor float64) target {
	return func(ours, theirs float64) (string, string, string) {
		return times(ours, theirs) + " the cost", fmt.Sprintf("at most %gx", factor), verdict(ours <= factor*theirs)
	}
}

// below wants applygen to allocate at most that many bytes.
func below(limit float64) target {
	return func(ours, theirs float64) (string, string, string) {
		return advantage(ours, theirs), "at most " + allocated.format(limit), verdict(ours <= limit)
	}
}

func nothing(ours, _ float64) (string, string, string) { return "", "0", verdict(ours == 0) }

func untargeted(ours, theirs float64) (string, string, string) {
	return advantage(ours, theirs), "", ""
}

func advantage(ours, theirs float64) string { return times(theirs, ours) + " as good" }

func times(a, b float64) string { return digits(a/b) + "x" }

func verdict(met bool) string {
	if met {
		return "yes"
	}
	return "**no**"
}

func (r row) format(ours, theirs []sample) string {
	a, b := typical(r.metric, ours, theirs)
	ratio, wanted, met := r.target(a, b)
	return fmt.Sprintf("| %s | %s | %s | %s, %s | %s | %s | %s |\n",
		r.work, r.metric, r.metric.format(a), r.metric.format(b), r.peer, ratio, wanted, met)
}

func (m metric) format(value float64) string {
	switch {
	case m == ownInitAllocations:
		return fmt.Sprintf("%.0f", value)
	case m.isTime():
		return scaled(value*1e6, 1000, "µs", "ms", "s")
	default:
		return scaled(value, 1024, "B", "KiB", "MiB", "GiB")
	}
}

func scaled(value, step float64, units ...string) string {
	for ; value >= step && len(units) > 1; units = units[1:] {
		value /= step
	}
	return digits(value) + " " + units[0]
}

// digits keeps about three significant digits, without an exponent.
func digits(value float64) string {
	decimals := 0
	for limit := 100.0; value < limit && decimals < 2; limit /= 10 {
		decimals++
	}
	return strconv.FormatFloat(value, 'f', decimals, 64)
}
