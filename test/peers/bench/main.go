// Command bench measures applygen beside its peers, and prints a Markdown
// table. hack/bench.sh runs it, and docs/performance.md explains the method.
//
// It imports only the standard library, because on Linux a process's peak
// memory is never less than that of the process that started it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"time"
)

func main() {
	log.SetFlags(0)
	rounds := flag.Int("rounds", 0, "run each side `N` times, in place of each comparison's own number")
	flag.Usage = func() {
		log.Print("Usage: hack/bench.sh [-rounds N] [GROUP | NAME]...\n\n")
		flag.PrintDefaults()
		log.Printf("\n  %-10s %s", "GROUP", "NAME")
		for _, c := range comparisons {
			log.Printf("  %-10s %s", c.group, c.name)
		}
	}
	flag.Parse()
	if err := run(flag.Args(), *rounds); err != nil {
		log.Fatal(err)
	}
}

func run(names []string, rounds int) (err error) {
	chosen, err := choose(names)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	w, err := newWorkspace(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.remove()) }()

	// The table is printed last, so that progress does not break it up.
	table := tableHeader
	var failures []error
	for _, c := range chosen {
		if rounds > 0 {
			c.rounds = rounds
		}
		start := time.Now()
		results, err := c.measure(ctx, w)
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", c.name, err))
			continue
		}
		log.Printf("measured %s in %v", c.name, time.Since(start).Round(time.Second))
		for _, r := range c.rows {
			table += r.format(results[0], results[r.against+1])
		}
	}
	fmt.Print(table)
	return errors.Join(failures...)
}

// choose returns the comparisons that the names select, or all of them.
func choose(names []string) ([]comparison, error) {
	for _, name := range names {
		if !slices.ContainsFunc(comparisons, func(c comparison) bool { return name == c.name || name == c.group }) {
			return nil, fmt.Errorf("nothing is named %q; -h lists the names", name)
		}
	}
	return slices.DeleteFunc(slices.Clone(comparisons), func(c comparison) bool {
		return len(names) > 0 && !slices.Contains(names, c.name) && !slices.Contains(names, c.group)
	}), nil
}
