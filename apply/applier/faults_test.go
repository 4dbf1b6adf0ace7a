package applier_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/applygen/applygen/apply/applier"
)

// scenario is an apply by "m" that takes every request of the protocol.
type scenario struct {
	kind        kind
	subresource string
	setUp       func(*subject)
	config      string
	// doomed names the fields that the apply takes from other managers.
	doomed []string
}

const heldInEntries = `spec: {size: {UNSET}, entries: {held: {UNSET}}}`

var scenarios = map[string]scenario{
	"built-in": {
		kind: deployment,
		setUp: func(s *subject) {
			s.setAs("apply", `{metadata: {annotations: {x: x, z: z}}, spec: {template: {spec: {containers: [{name: sidecar, image: s}]}}}}`)
			s.update("updater", `{metadata: {labels: {x: x, z: z}}}`)
			s.mustApply("m", `{metadata: {labels: {mine: m, lifted: {UNSET}}}}`)
		},
		config: `{metadata: {annotations: {x: {UNSET}}, labels: {mine: changed, x: {UNSET}}},
			spec: {strategy: {type: Recreate, rollingUpdate: {UNSET}}, template: {spec: {containers: [{name: sidecar, UNSET}]}}}}`,
		doomed: []string{".metadata.annotations.x", ".metadata.labels.x", `.spec.template.spec.containers[name="sidecar"]`},
	},
	"unowned neighbours": {
		kind: gadget,
		setUp: func(s *subject) {
			s.setAs("none", `spec: {box: {left: x, right: z}, items: [{name: i, ports: [{port: 1}, {port: 2}]}]}`)
		},
		config: `spec: {text: t, box: {left: {UNSET}}, items: [{name: i, ports: [{port: 1, UNSET}]}]}`,
	},
	"another's hold in an emptied parent": {
		kind: gadget,
		setUp: func(s *subject) {
			s.setAs("apply", `spec: {text: t, entries: {x: x}}`)
			s.mustApply("n", heldInEntries)
		},
		config: `spec: {entries: {x: {UNSET}}}`,
		doomed: []string{".spec.entries"},
	},
	"status": {
		kind: gadget, subresource: "status",
		setUp:  func(s *subject) { s.setAs("update", `status: {text: x, tags: [x, z]}`) },
		config: `status: {count: 2, text: {UNSET}, tags: [{UNSET, value: x}]}`,
		doomed: []string{".status.text", `.status.tags[="x"]`},
	},
}

func (sc scenario) start(t *testing.T) *subject {
	s := existing(t, sc.kind).insisting().on(sc.subresource)
	sc.setUp(s)
	return s
}

// outcome is an object's state without what sets it apart from a twin.
func (s *subject) outcome() map[string]any {
	live := s.get()
	for _, name := range []string{"name", "uid", "creationTimestamp"} {
		unstructured.RemoveNestedField(live.Object, "metadata", name)
	}
	return s.state(live)
}

// fault breaks one request. A dying process sends no more after it.
type fault struct {
	request    int
	kind       string // "fail", "cancel" or "die"
	afterActed bool
}

var errInjected = errors.New("injected fault")

func (f fault) interceptor(cancel context.CancelFunc) interceptor {
	var seen int
	return func(r *http.Request, server http.RoundTripper) (*http.Response, error) {
		switch seen++; {
		case seen > f.request && f.kind == "die":
			return nil, errInjected
		case seen != f.request:
			return server.RoundTrip(r)
		case f.afterActed:
			response, err := server.RoundTrip(r)
			if err != nil {
				return nil, err
			}
			_ = response.Body.Close()
		}
		if f.kind == "cancel" {
			cancel()
			return nil, context.Canceled
		}
		return nil, errInjected
	}
}

func TestFaults(t *testing.T) {
	t.Parallel()
	for name, sc := range scenarios {
		twin := sc.start(t)
		_, requests := twin.counted("m", sc.config, applier.Force)
		twin.wantRequests(requests, "get", "patch", "apply", "patch")
		done := twin.outcome()
		for n, request := range requests {
			for _, kind := range []string{"fail", "cancel", "die"} {
				for when, afterActed := range map[string]bool{"before": false, "after": true} {
					t.Run(fmt.Sprintf("%s/%s %s %d-%s", name, kind, when, n+1, request), func(t *testing.T) {
						t.Parallel()
						testFault(sc.start(t), sc, fault{n + 1, kind, afterActed}, done)
					})
				}
			}
		}
	}
}

func testFault(s *subject, sc scenario, f fault, done map[string]any) {
	before := s.outcome()
	ctx, cancel := context.WithCancel(s.Context())
	defer cancel()
	a := intercepted(s, "m", f.interceptor(cancel))
	call := a.Apply
	if sc.subresource != "" {
		call = a.ApplyStatus
	}
	if _, err := call(ctx, s.config(sc.config), applier.Force, applier.AlwaysHold); !errors.Is(err, errInjected) && !errors.Is(err, context.Canceled) {
		s.Fatalf("got %v, want the fault", err)
	}

	// The apply is the third request, and the only one that changes values.
	interrupted := s.outcome()
	if applied := f.request > 3 || f.request == 3 && f.afterActed; applied {
		s.wantEqual("values", done["values"], interrupted["values"])
	} else if f.kind == "die" {
		s.wantEqual("values", before["values"], interrupted["values"])
	} else {
		s.wantEqual("state", before, interrupted)
	}
	s.wantEqual("others' ownership", othersOwnership(before, sc.doomed), othersOwnership(interrupted, sc.doomed))

	s.mustApply("m", sc.config, applier.Force)
	s.wantEqual("state after the next call", done, s.outcome())
}

func othersOwnership(state map[string]any, except []string) map[string][]string {
	rest := map[string][]string{}
	for entry, paths := range state["ownership"].(map[string][]string) {
		if entry == "m" || strings.HasPrefix(entry, "m:") || strings.HasPrefix(entry, "m/") {
			continue
		}
	paths:
		for _, path := range paths {
			for _, doomed := range except {
				if strings.HasPrefix(path, doomed) {
					continue paths
				}
			}
			rest[entry] = append(rest[entry], path)
		}
	}
	return rest
}

func TestRaceBeforeEachRequest(t *testing.T) {
	t.Parallel()
	for name, race := range map[string]string{"unrelated": `data: {r: r}`, "on the field": `data: {r: r, x: again}`} {
		for n := 2; n <= 4; n++ {
			t.Run(fmt.Sprint(name, "/", n), func(t *testing.T) {
				t.Parallel()
				s := existing(t, configMap)
				s.setAs("apply", `data: {x: x, z: z}`)
				_, err := s.applyWith(racing(t, "m", n, func() { s.update("racer", race) }), `data: {a: a, x: {UNSET}}`, applier.Force)
				s.check(err)
				s.want("data", `{base: b, a: a, r: r, z: z}`)
				s.wantEqual("ownership", map[string][]string{
					"base": {".data.base"}, "other": {".data.z"}, "racer/update": {".data.r"}, "m": {".data.a"}, "m:unset": {".data.x"},
				}, s.ownership(s.get()))
			})
		}
	}
}

func TestRacesAreBounded(t *testing.T) {
	t.Parallel()
	s := existing(t, configMap)
	s.setAs("apply", `data: {x: x}`)
	var attempts int
	a := intercepted(t, "m", func(r *http.Request, server http.RoundTripper) (*http.Response, error) {
		if r.Method == http.MethodPatch {
			attempts++
			s.update("racer", fmt.Sprintf(`data: {r: "%d"}`, attempts))
		}
		return server.RoundTrip(r)
	})
	_, err := s.applyWith(a, `data: {x: {UNSET}}`, applier.Force)
	if !apierrors.IsConflict(err) || errors.As(err, new(*applier.ConflictError)) {
		t.Errorf("got %v, want a Conflict that is not about fields", err)
	}
	s.wantError(err, "gave up after 12 attempts")
	s.wantEqual("attempts", 12, attempts)
	s.wantOwned("other", ".data.x")
}
