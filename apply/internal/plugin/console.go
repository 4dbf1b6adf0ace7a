package plugin

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"

	"github.com/applygen/applygen/apply/internal/paths"
)

// console writes for people. It is safe for concurrent use.
type console struct {
	out, errOut io.Writer
	colour      choice

	mu sync.Mutex
	// meter says that the cursor is at the end of a line of progress.
	meter    bool
	warned   map[string]bool
	writeErr error
}

type colour string

const (
	bold   colour = "1"
	red    colour = "31"
	green  colour = "32"
	yellow colour = "33"
	cyan   colour = "36"
)

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func (c *console) paint(with colour, text string) string { return c.paintFor(c.out, with, text) }

func (c *console) paintFor(w io.Writer, with colour, text string) string {
	if with != "" && (c.colour.value == "always" || c.colour.value == "auto" && os.Getenv("NO_COLOR") == "" && isTerminal(w)) {
		return "\x1b[" + string(with) + "m" + text + "\x1b[0m"
	}
	return text
}

// legible escapes what could drive a terminal or hide text, except line ends and tabs.
func legible(text string) string {
	parts := strings.Split(text, "\t")
	for i, part := range parts {
		parts[i] = paths.Legible(errors.New(part)).Error()
	}
	return strings.Join(parts, "\t")
}

func (c *console) print(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.clearMeter()
	if _, err := io.WriteString(c.out, text); err != nil {
		c.writeErr = err
	}
}

func (c *console) remark(with colour, label, text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.clearMeter()
	fmt.Fprintf(c.errOut, "%s %s\n", c.paintFor(c.errOut, with, label), strings.ReplaceAll(legible(strings.TrimSpace(text)), "\n", "\n  "))
}

func (c *console) clearMeter() {
	if c.meter {
		fmt.Fprint(c.errOut, "\r\x1b[K")
		c.meter = false
	}
}

// warn says each thing once.
func (c *console) warn(text string) {
	c.mu.Lock()
	repeated := c.warned[text]
	if c.warned == nil {
		c.warned = map[string]bool{}
	}
	c.warned[text] = true
	c.mu.Unlock()
	if !repeated {
		c.remark(yellow, "Warning:", text)
	}
}

// HandleWarningHeader passes on a server's warnings.
func (c *console) HandleWarningHeader(_ int, _, text string) { c.warn(text) }

// fail reports each of some joined errors on its own.
func (c *console) fail(err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok && strings.Contains(err.Error(), "\n") {
		for _, err := range joined.Unwrap() {
			c.fail(err)
		}
		return
	}
	c.remark(red, "error:", err.Error())
}

// progress counts the objects of a run, and shows the count if the run is long.
type progress struct {
	done atomic.Int64
	stop func()
}

func (c *console) startProgress(doing string, total int) *progress {
	p := &progress{}
	p.stop = c.startMeter(func() string { return fmt.Sprintf("%s: %d of %d", doing, p.done.Load(), total) })
	return p
}

// startMeter shows a text now and then: in place on a terminal, and seldom in a log.
func (c *console) startMeter(text func() string) (stop func()) {
	live, period := isTerminal(c.errOut), 10*time.Second
	if live {
		period = 500 * time.Millisecond
	}
	ticker, stopped := time.NewTicker(period), make(chan struct{})
	go func() {
		for {
			select {
			case <-stopped:
				return
			case <-ticker.C:
			}
			c.mu.Lock()
			c.clearMeter()
			if fmt.Fprint(c.errOut, text()); !live {
				fmt.Fprintln(c.errOut)
			}
			c.meter = live
			c.mu.Unlock()
		}
	}()
	return func() {
		stopped <- struct{}{}
		ticker.Stop()
		c.print("")
	}
}
