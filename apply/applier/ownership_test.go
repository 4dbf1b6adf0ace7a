package applier_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	upstreamcorev1 "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"k8s.io/client-go/util/flowcontrol"

	"github.com/applygen/applygen/apply"
	"github.com/applygen/applygen/apply/applier"
	gadgetac "github.com/applygen/applygen/apply/applier/internal/gadget/applyconfiguration/gadget/v1"
	gadgetv1 "github.com/applygen/applygen/apply/applier/internal/gadget/v1"
)

func TestHoldNeverBreaksABystander(t *testing.T) {
	t.Parallel()
	const app = `.spec.template.spec.containers[name="app"]`
	for name, tc := range map[string]struct {
		kind kind
		// The bystander applies first and then second, and the tombstone comes in between.
		first, tombstone, second, path string
		held                           bool
	}{
		"in a probe":           {deployment, inApp(`livenessProbe: {tcpSocket: {port: 1}, initialDelaySeconds: 5}`), inApp(`livenessProbe: {initialDelaySeconds: {UNSET}}`), inApp(`tty: true`), app + ".livenessProbe.initialDelaySeconds", false},
		"in a volume's source": {deployment, `spec: {template: {spec: {volumes: [{name: v, configMap: {name: c, optional: true}}]}}}`, `spec: {template: {spec: {volumes: [{name: v, configMap: {optional: {UNSET}}}]}}}`, `spec: {template: {spec: {volumes: [{name: v, emptyDir: {}}]}}}`, `.spec.template.spec.volumes[name="v"].configMap.optional`, false},
		"in a custom map":      {gadget, `spec: {entries: {x: x, z: z}}`, `spec: {entries: {x: {UNSET}}}`, `spec: {text: t}`, ".spec.entries.x", false},
		"in a custom struct":   {gadget, `spec: {box: {left: x, right: z}}`, `spec: {box: {left: {UNSET}}}`, `spec: {text: t}`, ".spec.box.left", false},
		"in a custom list":     {gadget, `spec: {items: [{name: x}, {name: z}]}`, `spec: {items: [{name: x, UNSET}]}`, `spec: {text: t}`, `.spec.items[name="x"]`, false},
		"in a custom item":     {gadget, `spec: {items: [{name: z, value: x}]}`, `spec: {items: [{name: z, value: {UNSET}}]}`, `spec: {text: t}`, `.spec.items[name="z"].value`, false},
		"beside an empty set":  {gadget, `spec: {items: [{name: z, value: x}]}`, `spec: {tags: [], items: [{name: z, value: {UNSET}}]}`, `spec: {text: t}`, `.spec.items[name="z"].value`, false},

		"beside a value":     {gadget, `spec: {entries: {x: x, z: z}}`, `spec: {entries: {x: {UNSET}, mine: m}}`, `spec: {text: t}`, ".spec.entries.x", true},
		"in the spec":        {gadget, `spec: {text: x, tags: [z]}`, `spec: {text: {UNSET}}`, ``, ".spec.text", true},
		"a label":            {gadget, `metadata: {labels: {x: x, z: z}}`, `metadata: {labels: {x: {UNSET}}}`, ``, ".metadata.labels.x", true},
		"a built-in item":    {deployment, inApp(`env: [{name: X}, {name: Z}]`), inApp(`env: [{name: X, UNSET}]`), inApp(`tty: true`), app + `.env[name="X"]`, true},
		"a built-in entry":   {deployment, inApp(`resources: {limits: {cpu: "1", memory: 1Gi}}`), inApp(`resources: {limits: {cpu: {UNSET}}}`), inApp(`tty: true`), app + ".resources.limits.cpu", true},
		"in a dropped item":  {deployment, `spec: {template: {spec: {initContainers: [{name: i, image: i, tty: true}]}}}`, `spec: {template: {spec: {initContainers: [{name: i, tty: {UNSET}}]}}}`, ``, `.spec.template.spec.initContainers[name="i"].tty`, true},
		"in a pod's context": {deployment, `spec: {template: {spec: {securityContext: {runAsUser: 1, fsGroup: 2}}}}`, `spec: {template: {spec: {securityContext: {fsGroup: {UNSET}}}}}`, ``, ".spec.template.spec.securityContext.fsGroup", true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, twin := existing(t, tc.kind), existing(t, tc.kind)
			s.check(errors.Join(s.plainApply("other", tc.first), twin.plainApply("other", tc.first)))
			plan := s.plan(tc.tombstone, applier.Force)
			var result applier.Result
			live := s.mustApply("m", tc.tombstone, applier.Force, applier.Report(&result))
			twin.mustApply("m", tc.tombstone, applier.Force, applier.NoHold)
			held, unheld := []string{tc.path}, []string(nil)
			if !tc.held {
				held, unheld = nil, held
			}
			s.wantOwned("m:unset", held...)
			s.wantEqual("the result", applier.Result{Outcome: applier.Configured, Unheld: unheld}, result)
			s.wantEqual("the saved plan", unheld, s.saved(plan).Unheld())
			s.wantEqual("whether the plan says so", !tc.held, strings.Contains(plan.String(), "! "+tc.path+": not held"))
			s.wantEqual("whether it is settled", true, s.judged(live, tc.tombstone)[0])

			s.check(errors.Join(s.plainApply("other", tc.second), twin.plainApply("other", tc.second)))
			s.wantEqual("the spec beside one that had no hold", twin.get().Object["spec"], s.get().Object["spec"])
		})
	}
}

func TestHoldThatWasSetAside(t *testing.T) {
	t.Parallel()
	crash := func(t *testing.T) *subject {
		s := scenarios["another's hold in an emptied parent"].start(t)
		_, err := s.applyWith(intercepted(t, "m", fault{request: 4, kind: "die"}.interceptor(nil)), `spec: {entries: {x: {UNSET}}}`, applier.Force)
		s.wantError(err, errInjected.Error())
		s.wantOwned("n:unset", ".spec.size")
		return s
	}
	t.Run("comes back with any apply", func(t *testing.T) {
		s := crash(t)
		s.mustApply("m", `spec: {tags: [t]}`)
		s.wantOwned("n:unset", ".spec.entries.held", ".spec.size")
		s.wantOwned("m:keep")
	})
	t.Run("is still extracted", func(t *testing.T) {
		s := crash(t)
		cfg, err := gadgetac.ExtractGadget(s.typedCopy(s.get()).(*gadgetv1.Gadget), "n")
		s.check(err)
		tombstones, err := apply.Tombstones(cfg)
		s.check(err)
		s.wantEqual("tombstones", ".spec.size\n.spec.entries.held", tombstones.String())
	})
	t.Run("stays lifted", func(t *testing.T) {
		s := crash(t)
		s.mustApply("n", `spec: {tags: [t]}`)
		s.mustApply("m", `spec: {tags: [t]}`)
		s.wantOwned("n:unset")
	})
}

func TestClaimOfADeadProcessIsUndone(t *testing.T) {
	t.Parallel()
	s := existing(t, configMap)
	s.setAs("apply", `data: {x: x, z: z}`)
	_, err := s.applyWith(intercepted(t, "m", fault{request: 3, kind: "die"}.interceptor(nil)), `data: {x: {UNSET}}`, applier.Force)
	s.wantError(err, errInjected.Error())
	s.mustApply("m", `data: {a: a}`, applier.Live(s.get()))
	s.want("data", `{base: b, a: a, x: x, z: z}`)
	s.wantEqual("ownership", map[string][]string{"base": {".data.base"}, "other": {".data.x", ".data.z"}, "m": {".data.a"}}, s.ownership(s.get()))
}

func TestFailedGiveBackLosesNothing(t *testing.T) {
	t.Parallel()
	s := existing(t, configMap)
	s.setAs("apply", `data: {x: x}`)
	var seen int
	a := intercepted(t, "m", func(r *http.Request, server http.RoundTripper) (*http.Response, error) {
		if seen++; seen == 3 || seen == 4 {
			return nil, errInjected
		}
		return server.RoundTrip(r)
	})
	_, err := s.applyWith(a, `data: {x: {UNSET}}`, applier.Force)
	s.wantError(err, "giving back ownership failed")
	_, err = s.applyWith(a, `data: {a: a}`)
	s.check(err)
	s.want("data", `{base: b, a: a, x: x}`)
	s.wantOwned("other", ".data.x")
}

func TestGiveBackWaitsForTheRateLimiter(t *testing.T) {
	t.Parallel()
	s := existing(t, gadget)
	s.setAs("apply", `spec: {tags: [x]}`)
	before, config := s.get(), rest.CopyConfig(restConfig)
	config.RateLimiter = flowcontrol.NewTokenBucketRateLimiter(50, 1)
	config.Wrap(func(server http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			if describe(r) == "apply" {
				for range 350 { // other callers, who fill the next seven seconds
					go config.RateLimiter.Accept()
				}
				time.Sleep(100 * time.Millisecond)
			}
			return server.RoundTrip(r)
		})
	})
	a, err := applier.NewForDynamic(dynamic.NewForConfigOrDie(config), mapper, "m")
	s.check(err)
	if _, err := s.applyWith(a, `spec: {text: far too long to be valid, tags: {UNSET}}`, applier.Force); !apierrors.IsInvalid(err) {
		t.Errorf("got %v, want Invalid", err)
	}
	s.wantEqual("state", s.state(before), s.state(s.get()))
}

// client-go sends a patch again after such an answer, and the second gets 409.
func TestClaimThatWasStoredAndRetried(t *testing.T) {
	t.Parallel()
	s := existing(t, configMap)
	s.setAs("apply", `data: {x: x}`)
	before := s.get()
	ctx, cancel := context.WithCancel(t.Context())
	var seen int
	a := intercepted(t, "m", func(r *http.Request, server http.RoundTripper) (*http.Response, error) {
		response, err := server.RoundTrip(r)
		if seen++; seen == 2 && err == nil {
			_ = response.Body.Close()
			return &http.Response{StatusCode: http.StatusServiceUnavailable, Header: http.Header{"Retry-After": {"0"}}, Body: io.NopCloser(strings.NewReader(""))}, nil
		} else if seen == 4 {
			cancel()
		}
		return response, err
	})
	if _, err := a.Apply(ctx, s.config(`data: {x: {UNSET}}`), applier.Force); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	s.wantEqual("state", s.state(before), s.state(s.get()))
}

func TestOwnerInAVersionThatIsGone(t *testing.T) {
	t.Parallel()
	v := newVariant(t)
	setUp := func() *subject {
		s := absent(t, v.kind)
		s.check(s.inVersion("v2").plainApply("old", `spec: {text: t}`))
		s.check(errors.Join(s.plainApply("p", `spec: {count: 1}`), s.plainApply("q", `spec: {entries: {a: a, b: b}}`)))
		return s
	}
	discovered, cached, plain, planned := setUp(), setUp(), setUp(), setUp()
	outdated := restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(discovery.NewDiscoveryClientForConfigOrDie(restConfig)))
	_, err := outdated.RESTMapping(v.gvk.GroupKind(), "v2")
	cached.check(err)
	v.install(false)

	const tombstone = `spec: {entries: {b: {UNSET}}}`
	want := map[string][]string{"old": {".spec.text"}, "p": {".spec.count"}, "q": {".spec.entries.a"}}
	current, err := applier.NewForConfig(restConfig, "m")
	cached.check(err)
	behind, err := applier.NewForDynamic(admin, outdated, "m")
	cached.check(err)
	for s, a := range map[*subject]*applier.Applier{discovered: current, cached: behind} {
		_, err := s.applyWith(a, tombstone, applier.Force)
		s.check(err)
		s.want("spec.entries", `a: a`)
		s.wantEqual("ownership", want, s.ownership(s.get()))
	}

	_, err = plain.applyWith(current, `spec: {tags: [t]}`)
	plain.check(err)
	plain.wantOwned("q", ".spec.entries.a", ".spec.entries.b")

	plan, err := current.Plan(t.Context(), planned.config(tombstone), applier.Force, applier.NoHold)
	planned.check(err)
	planned.wantPrinted(plan, "update Gadget default/NAME as \"m\"\n- .spec.entries.b: \"b\"\n    displaces \"q\"\n")
	_, err = current.ApplyPlan(t.Context(), plan)
	planned.check(err)
	planned.wantEqual("ownership", want, planned.ownership(planned.get()))
}

func TestClaimPastTheStorageLimit(t *testing.T) {
	t.Parallel()
	entries := func(format string, n int) string {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, format, strings.Repeat("k", 200), i)
		}
		return text.String()
	}
	for name, tc := range map[string]struct {
		kind        kind
		set, config string
	}{
		"foreseen": {gadget, `spec: {entries: {a: ` + strings.Repeat("v", 1500<<10) + `}}`, `spec: {entries: {mine: m, ` + entries("%s%d: {UNSET}, ", 300) + `}}`},
		"mended":   {configMap, `data: {a: ` + strings.Repeat("v", 1000<<10) + `}`, `data: {` + entries("%s%d: {UNSET}, ", 3000) + `}`},
	} {
		t.Run(name, func(t *testing.T) {
			s := existing(t, tc.kind)
			s.setAs("apply", tc.set)
			before := s.ownership(s.get())
			_, err := s.apply("m", tc.config)
			s.wantError(err, "size of")
			after := s.ownership(s.get())
			delete(after, "m")
			s.wantEqual("ownership", before, after)
			s.delete()
		})
	}
}

func TestAdoptWithAnotherGeneratorsBuilder(t *testing.T) {
	t.Parallel()
	s := absent(t, service)
	s.setAs("none", `spec: {ports: [{name: a, port: 1}, {name: b, port: 2}]}`)
	cfg := upstreamcorev1.Service(s.name, namespace).WithSpec(upstreamcorev1.ServiceSpec().WithPorts(upstreamcorev1.ServicePort().WithName("changed").WithPort(1)))
	_, err := newApplier(t, "m").Apply(t.Context(), cfg, applier.Adopt("before-first-apply"))
	s.check(err)
	s.want("spec.ports", `[{name: changed, port: 1, protocol: TCP, targetPort: 1}]`)
}

func TestAdoptWhateverTheOwner(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		kind                         kind
		setUp                        func(*subject)
		adopted, config, field, want string
	}{
		"no managedFields": {configMap, func(s *subject) { s.setAs("none", `data: {a: a, b: b}`) }, "before-first-apply", `data: {a: a}`, "data", `a: a`},
		"an applier":       {configMap, func(s *subject) { s.mustApply("old", `data: {a: a, b: b, h: {UNSET}}`) }, "old", `data: {a: changed, h: h}`, "data", `{a: changed, h: h}`},
		"its own updates":  {configMap, func(s *subject) { s.mustApply("m", `data: {a: a}`); s.update("m", `data: {b: b}`) }, "m", `data: {a: a}`, "data", `a: a`},
		"stringData":       {secret, func(s *subject) { s.check(s.plainApply("old", `stringData: {a: a, b: b}`)) }, "old", `stringData: {a: a}`, "data", `a: YQ==`},
		"another version": {autoscaler, func(s *subject) {
			s.mustApply("m", autoscaler.base)
			s.inVersion("v1").update("old", `metadata: {labels: {l: l}}`)
		}, "old", autoscaler.base, "metadata.labels", `null`},
		"another name": {autoscaler, func(s *subject) {
			s.mustApply("m", autoscaler.base)
			s.inVersion("v1").update("old", `metadata: {annotations: {autoscaling.alpha.kubernetes.io/behavior: '{"ScaleUp":{"StabilizationWindowSeconds":7,"Policies":[{"Type":"Pods","Value":1,"PeriodSeconds":1}]}}'}}`)
			s.want("spec.behavior.scaleUp.stabilizationWindowSeconds", `7`)
		}, "old", autoscaler.base, "spec.behavior", `null`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := absent(t, tc.kind)
			tc.setUp(s)
			s.wantEqual("verdicts before", []bool{false, false}, s.judged(s.get(), tc.config, applier.Adopt(tc.adopted)))
			rehearsed := s.mustApply("m", tc.config, applier.Adopt(tc.adopted), applier.DryRun)
			result := s.mustApply("m", tc.config, applier.Adopt(tc.adopted))
			s.want(tc.field, tc.want)
			s.wantEqual("the number of entries", 1, len(result.GetManagedFields()))
			s.wantEqual("dry run", s.state(result), s.state(rehearsed))
			s.wantEqual("verdicts after", []bool{true, true}, s.judged(result, tc.config, applier.Adopt(tc.adopted)))
		})
	}
}
