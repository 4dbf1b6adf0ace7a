package plugin

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// tally reports what becomes of each object in a run.
type tally struct {
	*console
	// show gets each object that succeeds, and each that failed but has a plan.
	show func(*object)

	succeeded        []*object
	failed           []string
	total, abandoned int
}

func (t *tally) add(ctx context.Context, o *object) {
	switch t.total++; {
	case o.err == nil:
		t.show(o)
		t.succeeded = append(t.succeeded, o)
	case ctx.Err() != nil && errors.Is(o.err, ctx.Err()):
		t.abandoned++
	default:
		if o.plan != nil {
			t.show(o) // what force would do
		}
		t.fail(advise(o.err, o.Target))
		t.failed = append(t.failed, o.String())
	}
}

// mostNamed bounds the names in a summary, since each failure has had its own lines.
const mostNamed = 20

// summary is nil if all went well.
func (t *tally) summary() error {
	var lines []error
	if names := t.failed; len(names) > 0 {
		if len(names) > mostNamed {
			names = append(names[:mostNamed:mostNamed], "and the others above")
		}
		lines = append(lines, fmt.Errorf("%d of %s failed: %s", len(t.failed), plural(t.total, "object"), strings.Join(names, ", ")))
	}
	if t.abandoned > 0 {
		lines = append(lines, fmt.Errorf("interrupted, with %s unfinished", plural(t.abandoned, "object")))
	}
	return errors.Join(lines...)
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
