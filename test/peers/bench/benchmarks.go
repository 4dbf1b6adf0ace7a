package main

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strconv"
)

// briefly is short enough that the machine's speed changes little within a round, and
// long enough to include many collections.
const briefly = "200ms"

// versus compares the two halves of a benchmark in test/peers.
func versus(benchmark, duration string) preparer {
	return subBenchmarks(benchmark, duration, "ours", "theirs")
}

// tenfold compares a benchmark's large input with its small one.
func tenfold(benchmark string) preparer { return subBenchmarks(benchmark, "500ms", "10000", "1000") }

func subBenchmarks(benchmark, duration string, names ...string) preparer {
	return func(ctx context.Context, w *workspace) (sides []side, err error) {
		program := w.path("peers.test")
		if _, err := os.Stat(program); err != nil {
			if _, err := goOutput(ctx, w.peers, "test", "-vet=off", "-c", "-o", program, "."); err != nil {
				return nil, err
			}
		}
		for _, name := range names {
			sides = append(sides, func() (sample, error) {
				output, _, err := execute(measured(ctx, w.peers, program,
					"-test.run=^$", "-test.bench=^Benchmark"+benchmark+"$/^"+name+"$", "-test.benchtime="+duration))
				if err != nil {
					return nil, err
				}
				return parseBenchmark(output)
			})
		}
		return sides, nil
	}
}

var (
	benchmarkTime   = regexp.MustCompile(`([\d.]+) ns/op\s+(\d+) B/op`)
	benchmarkOwnCPU = regexp.MustCompile(`([\d.]+) cpu-ns/op`)
)

// parseBenchmark reads a benchmark's time and allocation, or the CPU time that it took itself.
func parseBenchmark(output string) (sample, error) {
	if results := benchmarkOwnCPU.FindAllStringSubmatch(output, -1); len(results) == 1 {
		return sample{cpu: number(results[0][1]) / 1e9}, nil
	}
	results := benchmarkTime.FindAllStringSubmatch(output, -1)
	if len(results) != 1 {
		return nil, fmt.Errorf("want one benchmark result, but got:\n%s", output)
	}
	return sample{elapsed: number(results[0][1]) / 1e9, allocated: number(results[0][2])}, nil
}

// number reads digits that a regular expression has matched.
func number(text string) float64 {
	value, _ := strconv.ParseFloat(text, 64)
	return value
}
