package plugin

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/applygen/applygen/apply/applyset"
)

// waiting is the flags that wait for objects to be ready.
type waiting struct {
	wait    bool
	timeout time.Duration
}

// bind takes what the command does with the flags, which all three have so that one
// command line serves them.
func (w *waiting) bind(command *cobra.Command, usage string) {
	command.Flags().BoolVar(&w.wait, "wait", false, usage)
	command.Flags().DurationVar(&w.timeout, "timeout", 5*time.Minute, "How long --wait waits, or 0 for no limit")
}

func (w *waiting) check(command *cobra.Command) error {
	switch {
	case w.timeout < 0:
		return errors.New("--timeout cannot be negative")
	case command.Flags().Changed("timeout") && !w.wait:
		return errors.New("--timeout needs --wait; to limit each request, use --request-timeout")
	}
	return nil
}

// await gives a line to each object that does not become ready.
func (c *console) await(ctx context.Context, written change, timeout time.Duration) error {
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, timeout, fmt.Errorf("timed out after %s", timeout))
		defer cancel()
	}
	start := time.Now()
	stop := c.startMeter(func() string { return "waiting for readiness: " + time.Since(start).Round(time.Second).String() })
	err := written.await(ctx)
	var unready *applyset.NotReadyError
	if stop(); !errors.As(err, &unready) {
		return err
	}
	for _, m := range unready.Members {
		c.fail(fmt.Errorf("%s is not ready: %s", &object{Target: m.Target}, m.Message))
	}
	return fmt.Errorf("%w, with %s not ready", unready.Cause, plural(len(unready.Members), "object"))
}
