package main

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestRows(t *testing.T) {
	for _, c := range []struct {
		metric       metric
		target       target
		ours, theirs float64
		want         string
	}{
		{cpu, better(3), 0.5, 17, "CPU time | 500 ms | 17.0 s, peer | 34.0x as good | at least 3x | yes"},
		{elapsed, better(0.8), 60e-6, 45e-6, "time | 60.0 µs | 45.0 µs, peer | 0.75x as good | at least 0.8x | **no**"},
		{size, within(1.2), 11 << 20, 10 << 20, "size | 11.0 MiB | 10.0 MiB, peer | 1.10x the cost | at most 1.2x | yes"},
		{allocated, within(12), 13 << 10, 1 << 10, "allocated | 13.0 KiB | 1.00 KiB, peer | 13.0x the cost | at most 12x | **no**"},
		{ownInitAllocations, nothing, 1, 2, "allocations | 1 | 2, peer |  | 0 | **no**"},
	} {
		got := row{work: "work", metric: c.metric, peer: "peer", target: c.target}.format([]sample{{c.metric: c.ours}}, []sample{{c.metric: c.theirs}})
		if diff := cmp.Diff("| work | "+c.want+" |\n", got); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
}

func TestTypicalRoundHasTheMedianRatio(t *testing.T) {
	ours, theirs := typical(cpu, []sample{{cpu: 1}, {cpu: 2}, {cpu: 9}}, []sample{{cpu: 10}, {cpu: 2}, {cpu: 18}})
	if ours != 9 || theirs != 18 {
		t.Errorf("got %g and %g, want 9 and 18", ours, theirs)
	}
}

func TestParsers(t *testing.T) {
	got, err := parseBenchmark("BenchmarkX/ours-2 \t 100\t 500000000 ns/op\t 64 B/op\t 2 allocs/op\nPASS\n")
	if diff := cmp.Diff(sample{elapsed: 0.5, allocated: 64}, got); diff != "" || err != nil {
		t.Errorf("benchmark: %v (-want +got):\n%s", err, diff)
	}
	got, err = parseBenchmark("BenchmarkX/ours-2 \t 1\t 9000000000 ns/op\t 250000000 cpu-ns/op\nPASS\n")
	if diff := cmp.Diff(sample{cpu: 0.25}, got); diff != "" || err != nil {
		t.Errorf("benchmark of CPU time: %v (-want +got):\n%s", err, diff)
	}
	got, err = parseInitTrace("init own/a @1.0 ms, 250 ms clock, 8 bytes, 3 allocs\ninit owner @2 ms, 500 ms clock, 8 bytes, 4 allocs\n", "own")
	if diff := cmp.Diff(sample{elapsed: 0.75, ownInitAllocations: 3}, got); diff != "" || err != nil {
		t.Errorf("trace: %v (-want +got):\n%s", err, diff)
	}

	if _, err := parseBenchmark("PASS\n"); err == nil {
		t.Error("a run without a benchmark gave no error")
	}
	if _, err := parseInitTrace("", "own"); err == nil {
		t.Error("an empty trace gave no error")
	}
}

func TestSyntheticAPIHasTheStatedSize(t *testing.T) {
	if got := strings.Count(syntheticAPI(1200/structsPerKind), " struct {"); got != 1200 {
		t.Errorf("got %d structs, want 1200", got)
	}
}

func TestChoose(t *testing.T) {
	chosen, err := choose([]string{"build", "noop"})
	var names []string
	for _, c := range chosen {
		names = append(names, c.name)
	}
	if diff := cmp.Diff([]string{"noop", "compile", "size", "startup"}, names); diff != "" || err != nil {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
	if _, err := choose([]string{"unknown"}); err == nil {
		t.Error("an unknown name gave no error")
	}
}
