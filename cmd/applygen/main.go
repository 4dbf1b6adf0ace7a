// Command applygen generates builders for Kubernetes server-side apply.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/term"
	_ "k8s.io/api" // so that a module which has only this tool can generate built-in builders

	"github.com/applygen/applygen/generators"
)

const (
	exitFailure = 1
	exitUsage   = 2
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	code := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(code)
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	c, err := parseFlags(args)
	switch {
	case errors.Is(err, pflag.ErrHelp):
		fmt.Fprint(stdout, c.usage())
		return 0
	case err != nil:
		fmt.Fprintf(stderr, "applygen: %v\nRun applygen --help for usage.\n", err)
		return exitUsage
	case c.version:
		fmt.Fprintln(stdout, "applygen", version())
		return 0
	}
	if err := c.generate(ctx, stdout, stderr); err != nil {
		fmt.Fprintln(stderr, err)
		return exitFailure
	}
	return 0
}

func (c *command) generate(ctx context.Context, stdout, stderr io.Writer) error {
	if os.Getenv("GOGC") == "" {
		// A run is short, and at the default the collector would take a quarter of it or more.
		debug.SetGCPercent(400)
	}
	var clearProgress func()
	c.options.Progress, clearProgress = progress(stderr, c.verbosity)
	result, err := generators.Generate(ctx, c.options)
	clearProgress()
	if err != nil {
		return err
	}
	for _, warning := range result.Warnings {
		fmt.Fprintln(stderr, warning)
	}
	kinds := count(result.Kinds, "kind")
	switch {
	case !c.verify:
		if err := result.Write(ctx); err != nil {
			return fmt.Errorf("applygen: nothing was written: %w", err)
		}
		fmt.Fprintf(stdout, "applygen: %s, %s changed\n", kinds, count(result.Changes(), "file"))
	case result.Changes() > 0:
		return errors.Join(result.Diff(stdout), fmt.Errorf("applygen: %s out of date; run it again without --verify", count(result.Changes(), "file")))
	default:
		fmt.Fprintf(stdout, "applygen: %s, up to date\n", kinds)
	}
	return nil
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// progress shows the state of a run on a terminal, once it has taken a while.
func progress(stderr io.Writer, verbosity int) (report func(string), done func()) {
	if verbosity > 0 {
		return func(message string) { fmt.Fprintln(stderr, "applygen:", message) }, func() {}
	}
	if file, ok := stderr.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		return nil, func() {}
	}
	const eraseLine = "\r\x1b[K"
	messages, finished := make(chan string), make(chan struct{})
	go func() {
		defer close(finished)
		ticker := time.NewTicker(250 * time.Millisecond)
		defer ticker.Stop()
		var latest string
		for open := true; open; {
			select {
			case latest, open = <-messages:
			case <-ticker.C:
				fmt.Fprint(stderr, eraseLine, "applygen: ", latest)
			}
		}
		fmt.Fprint(stderr, eraseLine)
	}()
	return func(message string) { messages <- message }, func() { close(messages); <-finished }
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
