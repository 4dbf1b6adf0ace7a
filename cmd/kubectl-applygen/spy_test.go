package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
)

// spy is a proxy that records requests, and can refuse writes as a busy server does.
type spy struct {
	*httptest.Server
	next    http.Handler
	latency time.Duration

	mu       sync.Mutex
	log      []string
	refusals int
	// retryAt has, for each path that was refused, when it may be tried again.
	retryAt map[string]time.Time
}

type spyKey struct{}

func newSpy(latency time.Duration) (*spy, error) {
	target, err := url.Parse(server.Config.Host)
	if err != nil {
		return nil, err
	}
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorLog, proxy.FlushInterval = log.New(io.Discard, "", 0), -1
	if proxy.Transport, err = rest.TransportFor(server.Config); err != nil {
		return nil, err
	}
	s := &spy{next: proxy, latency: latency, retryAt: map[string]time.Time{}}
	s.Server = httptest.NewServer(s)
	return s, nil
}

func (s *spy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if time.Sleep(s.latency); s.admit(r) {
		s.next.ServeHTTP(w, r)
		return
	}
	w.Header().Set("Retry-After", "1")
	w.WriteHeader(http.StatusTooManyRequests)
}

func (s *spy) admit(r *http.Request) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	verb := "write"
	switch {
	case r.URL.Query().Has("watch"):
		verb = "watch"
	case r.Method == http.MethodGet:
		verb = "read"
	case r.URL.Query().Has("dryRun"):
		verb = "dry-run"
	case time.Now().Before(s.retryAt[r.URL.Path]):
		verb = "early"
	case s.refusals > 0:
		verb, s.refusals, s.retryAt[r.URL.Path] = "refused", s.refusals-1, time.Now().Add(time.Second)
	}
	s.log = append(s.log, verb+" "+r.URL.Path)
	return verb != "refused"
}

// requests prints what the spy has seen since the last time.
func requests(ts *testscript.TestScript, _ bool, _ []string) {
	fmt.Fprintln(ts.Stdout(), ts.Value(spyKey{}).(*spy).take())
}

func (s *spy) take() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer func() { s.log = nil }()
	return strings.Join(s.log, "\n")
}

// throttle N makes the spy answer the next N writes with 429.
func throttle(ts *testscript.TestScript, _ bool, args []string) {
	s := ts.Value(spyKey{}).(*spy)
	s.mu.Lock()
	defer s.mu.Unlock()
	var err error
	s.refusals, err = strconv.Atoi(args[0])
	ts.Check(err)
}

// watched returns once the spy has seen a watch.
func watched(ts *testscript.TestScript, _ bool, _ []string) {
	s := ts.Value(spyKey{}).(*spy)
	ts.Check(wait.PollUntilContextTimeout(context.Background(), 20*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		return strings.Contains(s.take(), "watch /"), nil
	}))
}
