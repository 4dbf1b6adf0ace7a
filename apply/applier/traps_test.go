package applier_test

import (
	"fmt"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/applygen/applygen/apply/applier"
)

func strategy(text string) string {
	return strings.Replace(deploymentBase, "spec: {", "spec: {strategy: {"+text+"}, ", 1)
}

func TestSwitchToRecreate(t *testing.T) {
	t.Parallel()
	s := absent(t, deployment)
	created := s.mustApply("m", deploymentBase)
	if err := s.plainApply("m", strategy(`type: Recreate`)); !apierrors.IsInvalid(err) {
		t.Fatalf("without a tombstone the switch gave %v, want Invalid", err)
	}
	recreate := strategy(`type: Recreate, rollingUpdate: {UNSET}`)
	rehearsed := s.mustApply("m", recreate, applier.DryRun)
	result, requests := s.counted("m", recreate)
	s.wantRequests(requests, "get", "patch", "apply", "patch")
	s.want("spec.strategy", `type: Recreate`)
	s.wantEqual("generation", created.GetGeneration()+1, result.GetGeneration())
	s.wantEqual("dry run", s.state(result), s.state(rehearsed))
}

func TestRejectedApplyGivesOwnershipBack(t *testing.T) {
	t.Parallel()
	for _, ownership := range []string{"apply", "update", "none"} {
		t.Run(ownership, func(t *testing.T) {
			t.Parallel()
			s := existing(t, gadget).insisting()
			s.setAs(ownership, `spec: {entries: {x: x}, box: {left: l, right: r}}`)
			s.update("old", `spec: {tags: [t]}`)
			s.mustApply("m", `spec: {text: short, size: {UNSET}}`)
			s.mustApply("n", `spec: {entries: {held: {UNSET}}}`)
			before := s.get()
			_, err := s.apply("m", `spec: {text: far too long to be valid, entries: {x: {UNSET}}, box: {left: {UNSET}}}`, applier.Force, applier.Adopt("old"))
			if !apierrors.IsInvalid(err) {
				t.Fatalf("got %v, want Invalid", err)
			}
			s.wantEqual("state", s.state(before), s.state(s.get()))
		})
	}
}

func TestRepeatedRejectionWritesNothing(t *testing.T) {
	t.Parallel()
	s, a := existing(t, gadget), newApplier(t, "m")
	s.setAs("apply", `spec: {tags: [x, z]}`)
	for attempt := range 3 {
		before := s.get()
		if _, err := s.applyWith(a, `spec: {text: far too long to be valid, tags: [{UNSET, value: x}]}`, applier.Force); !apierrors.IsInvalid(err) {
			t.Fatalf("got %v, want Invalid", err)
		}
		if attempt > 0 {
			s.wantUnwritten(before)
		}
	}
	_, err := s.applyWith(a, `spec: {tags: [{UNSET, value: x}]}`, applier.Force)
	s.check(err)
	s.want("spec.tags", `[z]`)
}

func TestParentWithOnlyTombstonesIsNotSent(t *testing.T) {
	t.Parallel()
	s := existing(t, gadget).insisting()
	s.mustApply("m", `spec: {text: t, entries: {x: {UNSET}}, box: {left: {UNSET}}, items: [{name: i, value: {UNSET}}]}`)
	s.want("spec", `{count: 1, text: t}`)
	s.wantOwned("m:unset", ".spec.box.left", ".spec.entries.x", `.spec.items[name="i"].value`)
}

func TestEmptiedParentGoesToo(t *testing.T) {
	t.Parallel()
	for _, ownership := range []string{"apply", "update", "none"} {
		t.Run(ownership, func(t *testing.T) {
			t.Parallel()
			s := existing(t, gadget).insisting()
			s.setAs(ownership, `spec: {entries: {x: x}, tags: [x], boxes: {k: {left: x}}, items: [{name: i, ports: [{port: 1}]}]}`)
			s.mustApply("n", `spec: {entries: {held: {UNSET}}}`)
			const tombstones = `spec: {entries: {x: {UNSET}}, tags: [{UNSET, value: x}], boxes: {k: {left: {UNSET}}}, items: [{name: i, ports: [{port: 1, UNSET}]}]}`
			rehearsed := s.mustApply("m", tombstones, applier.Force, applier.DryRun)
			result := s.mustApply("m", tombstones, applier.Force)
			s.want("spec", `{count: 1, items: [{name: i}]}`)
			s.wantOwned("n:unset", ".spec.entries.held")
			s.wantEqual("dry run", s.state(result), s.state(rehearsed))
		})
	}
}

func TestEmptiedParentThatAnotherApplied(t *testing.T) {
	t.Parallel()
	s := existing(t, gadget)
	s.check(s.plainApply("other", `spec: {box: {}}`))
	before := s.mustApply("m", `spec: {box: {left: l}}`)
	_, err := s.apply("m", `spec: {box: {left: {UNSET}}}`)
	s.wantConflicts(err, `.spec.box "other"`)
	s.wantUnwritten(before)
}

func TestEmptyListIsRemoved(t *testing.T) {
	t.Parallel()
	s := existing(t, gadget)
	s.update("other", `spec: {tags: [], items: []}`)
	s.on("status").update("other", `status: {text: t, tags: []}`)
	s.mustApply("m", `spec: {tags: {UNSET}, items: {UNSET}}`, applier.Force)
	s.on("status").mustApply("m", `status: {tags: {UNSET}}`, applier.Force)
	s.want("spec", `count: 1`)
	s.want("status", `text: t`)
}

func TestHoldKeepsItsParentAlive(t *testing.T) {
	t.Parallel()
	setUp := func(t *testing.T, opts ...applier.Option) *subject {
		s := existing(t, gadget).insisting()
		s.check(s.plainApply("other", `spec: {text: t, entries: {x: x, z: z}}`))
		s.mustApply("m", `spec: {entries: {x: {UNSET}}}`, append(opts, applier.Force)...)
		return s
	}
	t.Run("and blocks a plain client", func(t *testing.T) {
		if err := setUp(t).plainApply("other", `spec: {text: t}`); !apierrors.IsInvalid(err) {
			t.Errorf("got %v, want Invalid", err)
		}
	})
	t.Run("but not with NoHold", func(t *testing.T) {
		s := setUp(t, applier.NoHold)
		s.check(s.plainApply("other", `spec: {text: t}`))
		s.want("spec", `{count: 1, text: t}`)
	})
	t.Run("nor another applier", func(t *testing.T) {
		s := setUp(t)
		s.mustApply("other", `spec: {text: t}`)
		s.want("spec", `{count: 1, text: t}`)
		s.wantOwned("m:unset", ".spec.entries.x")
	})
	t.Run("also if that is a list", func(t *testing.T) {
		s := existing(t, gadget).insisting()
		s.check(s.plainApply("other", `spec: {items: [{name: last}]}`))
		s.mustApply("m", `spec: {items: [{name: x, UNSET}]}`)
		if err := s.plainApply("other", `spec: {text: t}`); !apierrors.IsInvalid(err) {
			t.Errorf("got %v, want Invalid", err)
		}
	})
	t.Run("unless that is annotations or a list item", func(t *testing.T) {
		s := existing(t, gadget).insisting()
		s.check(s.plainApply("other", `{metadata: {annotations: {z: z}}, spec: {items: [{name: i}, {name: stays}]}}`))
		s.mustApply("m", `{metadata: {annotations: {x: {UNSET}}}, spec: {items: [{name: i, value: {UNSET}}]}}`)
		s.check(s.plainApply("other", `spec: {items: [{name: stays}]}`))
		s.want("spec.items", `[{name: stays}]`)
	})
}

func TestOwnHoldNeverBlocks(t *testing.T) {
	t.Parallel()
	probe := func(text string) string {
		return `spec: {template: {spec: {containers: [{name: app, image: app` + text + `}]}}}`
	}
	for name, tc := range map[string]struct {
		kind          kind
		first, second string
		held          []string
	}{
		"last entry dropped":            {gadget, `spec: {entries: {a: a, x: {UNSET}}}`, `spec: {entries: {x: {UNSET}}}`, []string{".spec.entries.x"}},
		"dropped with the tombstone":    {gadget, `spec: {entries: {a: a, x: {UNSET}}}`, ``, nil},
		"dropped for another tombstone": {gadget, `spec: {entries: {a: a, x: {UNSET}}}`, `spec: {text: {UNSET}}`, []string{".spec.text"}},
		"probe dropped":                 {deployment, probe(`, livenessProbe: {tcpSocket: {port: 1}, initialDelaySeconds: {UNSET}}`), probe(``), nil},
		"probe dropped, hold kept": {deployment, probe(`, livenessProbe: {tcpSocket: {port: 1}, periodSeconds: {UNSET}}`), probe(`, livenessProbe: {periodSeconds: {UNSET}}`),
			[]string{`.spec.template.spec.containers[name="app"].livenessProbe.periodSeconds`}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := existing(t, tc.kind).insisting()
			before := s.get()
			s.mustApply("m", tc.first)
			rehearsed := s.mustApply("m", tc.second, applier.DryRun)
			result := s.mustApply("m", tc.second)
			s.wantEqual("spec", before.Object["spec"], result.Object["spec"])
			s.wantOwned("m:unset", tc.held...)
			s.wantEqual("dry run", s.state(result), s.state(rehearsed))
		})
	}
}

// An apply without tombstones is sent unread, so it cannot know of a hold that
// leaves a valid parent behind. With Live it does.
func TestLiveRevealsAHoldBeforeTheApply(t *testing.T) {
	t.Parallel()
	for _, withLive := range []bool{false, true} {
		s := existing(t, deployment)
		live := s.mustApply("m", `spec: {template: {spec: {securityContext: {runAsUser: 1, runAsGroup: {UNSET}}}}}`)
		s.update("other", `spec: {template: {spec: {securityContext: {fsGroup: 2}}}}`)
		s.disown("other")
		if withLive {
			s.mustApply("m", ``, applier.Live(live))
			s.want("spec.template.spec.securityContext", `{}`)
		} else {
			s.mustApply("m", ``)
			s.want("spec.template.spec.securityContext", `{fsGroup: 2}`)
		}
		s.wantOwned("m:unset")
	}
}

func TestDefaultingWins(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		kind                  kind
		set, tombstone, field string
		defaulted             string
	}{
		"built-in": {deployment, strategy(`rollingUpdate: {maxSurge: 3}`), strategy(`rollingUpdate: {UNSET}`), "spec.strategy.rollingUpdate", `{maxSurge: 25%, maxUnavailable: 25%}`},
		"custom":   {gadget, `spec: {engine: {name: e, power: 9}}`, `spec: {engine: {name: e, power: {UNSET}}}`, "spec.engine.power", `5`},
	} {
		for mode, opts := range map[string][]applier.Option{"held": {applier.Force}, "not held": {applier.Force, applier.NoHold}} {
			t.Run(name+"/"+mode, func(t *testing.T) {
				t.Parallel()
				s := absent(t, tc.kind)
				s.mustApply("other", tc.set)
				result, requests := s.counted("m", tc.tombstone, opts...)
				if len(requests) > 4 {
					t.Errorf("the first call took %v", requests)
				}
				s.want(tc.field, tc.defaulted)
				_, requests = s.counted("m", tc.tombstone, opts...)
				s.wantRequests(requests, "get", "dry-patch")
				s.wantUnwritten(result)
			})
		}
	}
}

func TestHeldDefaultGoesLater(t *testing.T) {
	t.Parallel()
	s := absent(t, deployment)
	s.mustApply("m", strategy(`type: RollingUpdate, rollingUpdate: {UNSET}`))
	s.mustApply("n", `spec: {strategy: {rollingUpdate: {UNSET}}}`)
	s.want("spec.strategy.rollingUpdate.maxSurge", `25%`)
	_, requests := s.counted("m", strategy(`type: Recreate, rollingUpdate: {UNSET}`))
	s.wantRequests(requests, "get", "dry-patch", "patch", "apply", "patch")
	s.want("spec.strategy", `type: Recreate`)
	s.wantOwned("m:unset", ".spec.strategy.rollingUpdate")
	s.wantOwned("n:unset", ".spec.strategy.rollingUpdate")
}

func TestUpdateTakesTheFieldBack(t *testing.T) {
	t.Parallel()
	s := existing(t, configMap)
	s.mustApply("m", `data: {x: {UNSET}}`)
	s.update("other", `data: {x: back}`)
	s.wantOwned("m:unset")
	_, err := s.apply("m", `data: {x: {UNSET}}`)
	s.wantConflicts(err, `.data.x "other" (update)`)
	s.mustApply("m", `data: {x: {UNSET}}`, applier.Force)
	s.want("data", `base: b`)
	s.wantOwned("m:unset", ".data.x")
}

func TestServerSchemaDiffersFromTheBuilders(t *testing.T) {
	t.Parallel()
	for _, ownership := range []string{"apply", "none"} {
		t.Run("atomic/"+ownership, func(t *testing.T) {
			s := existing(t, gadget).insisting()
			s.setAs(ownership, `spec: {sealed: {x: x, z: z}}`)
			before := s.get()
			for _, key := range []string{"x", "absent"} {
				_, err := s.apply("m", `spec: {sealed: {`+key+`: {UNSET}}}`, applier.Force)
				s.wantError(err, "did not record the ownership of [.spec.sealed."+key+"]")
				s.wantEqual("state", s.state(before), s.state(s.get()))
			}
		})
	}
	t.Run("other keys", func(t *testing.T) {
		s := existing(t, gadget).insisting()
		s.setAs("apply", `spec: {rekeyed: [{name: x, value: v}, {name: z, value: v}]}`)
		before := s.get()
		_, err := s.apply("m", `spec: {rekeyed: [{name: x, UNSET}]}`, applier.Force)
		s.wantError(err, `did not remove [.spec.rekeyed[name="x"]]`)
		s.wantEqual("state", s.state(before), s.state(s.get()))
	})
	t.Run("newer fields", func(t *testing.T) {
		s := existing(t, gadget).insisting()
		s.setAs("apply", `spec: {text: x, newer: [{name: n1}]}`)
		rehearsed := s.mustApply("m", `spec: {text: {UNSET}}`, applier.Force, applier.DryRun)
		result := s.mustApply("m", `spec: {text: {UNSET}}`, applier.Force)
		s.want("spec", `{count: 1, newer: [{name: n1}]}`)
		s.wantEqual("dry run", s.state(result), s.state(rehearsed))
	})
}

func TestLastEntryIsCleared(t *testing.T) {
	t.Parallel()
	s := absent(t, configMap)
	s.mustApply("m", `data: {a: a, x: {UNSET}}`)
	if entries := s.mustApply("m", ``).GetManagedFields(); len(entries) > 0 {
		t.Errorf("left %v", entries)
	}
}

func TestObjectWithoutManagedFields(t *testing.T) {
	t.Parallel()
	s := absent(t, configMap)
	s.mustApply("other", `data: {x: x, z: z}`)
	s.disown("other")
	before := s.get()
	_, err := s.apply("m", `data: {x: {UNSET}, z: changed}`)
	s.wantConflicts(err, `.data.z "before-first-apply" (update)`)
	s.wantUnwritten(before)
	_, requests := s.counted("m", `data: {x: {UNSET}, a: a}`)
	s.wantRequests(requests, "get", "patch", "apply", "patch")
	s.want("data", `{a: a, z: z}`)
	s.mustApply("m", `data: {x: {UNSET}}`)
	s.want("data", `z: z`)
}

func TestLiftedTombstoneIsReleased(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		next     string
		opts     []applier.Option
		data     string
		held     []string
		requests []string
	}{
		"one of two":      {`data: {z: {UNSET}}`, nil, `{base: b}`, []string{".data.z"}, []string{"get", "patch", "apply"}},
		"all":             {`data: {a: a}`, nil, `{base: b, a: a}`, nil, []string{"apply", "patch"}},
		"now set":         {`data: {x: x}`, nil, `{base: b, x: x}`, nil, []string{"apply", "get", "patch", "apply"}},
		"set with force":  {`data: {x: x}`, []applier.Option{applier.Force}, `{base: b, x: x}`, nil, []string{"apply", "patch"}},
		"set, other kept": {`data: {x: x, z: {UNSET}}`, nil, `{base: b, x: x}`, []string{".data.z"}, []string{"get", "patch", "apply"}},
		"no longer held":  {`data: {x: {UNSET}}`, []applier.Option{applier.NoHold}, `{base: b}`, nil, []string{"get", "patch", "apply"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := existing(t, configMap)
			before := s.mustApply("m", `data: {x: {UNSET}, z: {UNSET}}`)
			rehearsed := s.mustApply("m", tc.next, append(tc.opts, applier.DryRun)...)
			s.wantUnwritten(before)
			result, requests := s.counted("m", tc.next, tc.opts...)
			s.wantRequests(requests, tc.requests...)
			s.want("data", tc.data)
			s.wantOwned("m:unset", tc.held...)
			s.wantEqual("dry run", s.state(result), s.state(rehearsed))
		})
	}
}

func TestTwoManagersHoldOneAbsence(t *testing.T) {
	t.Parallel()
	s := existing(t, configMap)
	s.mustApply("m", `data: {x: {UNSET}}`)
	s.mustApply("n", `data: {x: {UNSET}}`)
	_, err := s.apply("other", `data: {x: x}`)
	s.wantConflicts(err, `.data.x "m" (tombstone)`, `.data.x "n" (tombstone)`)
	before := s.get()
	_, err = s.apply("m", `data: {x: x}`)
	s.wantConflicts(err, `.data.x "n" (tombstone)`)
	s.wantUnwritten(before)
}

func TestRemovalDoesNotResurrect(t *testing.T) {
	t.Parallel()
	const onlyRemoves = `data: {x: {UNSET}}`
	s := absent(t, configMap)
	if _, err := s.apply("m", onlyRemoves); !apierrors.IsNotFound(err) {
		t.Errorf("got %v, want NotFound", err)
	}
	s.wantAbsent()
	for n := 2; n <= 4; n++ {
		t.Run(fmt.Sprint("deleted before request ", n), func(t *testing.T) {
			s := existing(t, configMap)
			s.setAs("apply", `data: {x: x}`)
			// Before the hold, the work is done.
			if _, err := s.applyWith(racing(t, "m", n, s.delete), onlyRemoves, applier.Force); apierrors.IsNotFound(err) != (n < 4) || n == 4 && err != nil {
				t.Errorf("got %v", err)
			}
			s.wantAbsent()
		})
	}
}

func TestLastFinalizer(t *testing.T) {
	t.Parallel()
	for _, k := range []kind{configMap, gadget} {
		s := existing(t, k)
		s.setAs("update", `metadata: {finalizers: [a.io/x]}`)
		s.delete()
		s.mustApply("m", `metadata: {finalizers: [{UNSET, value: a.io/x}]}`, applier.Force)
		s.wantAbsent()
	}
}

func TestCallersPreconditions(t *testing.T) {
	t.Parallel()
	with := func(field, value string) string {
		return fmt.Sprintf(`{metadata: {%s: %q}, data: {x: {UNSET}, a: a}}`, field, value)
	}
	setUp := func() *subject {
		s := existing(t, configMap)
		s.setAs("apply", `data: {x: x}`)
		return s
	}
	s := setUp()
	before := s.get()
	for _, text := range []string{with("resourceVersion", "2"), with("uid", "another")} {
		if _, err := s.apply("m", text, applier.Force); !apierrors.IsConflict(err) {
			t.Errorf("%s gave %v, want Conflict", text, err)
		}
		s.wantUnwritten(before)
	}
	s.mustApply("m", with("resourceVersion", before.GetResourceVersion()), applier.Force)
	s.want("data", `{base: b, a: a}`)
	s.delete()
	if _, err := s.apply("m", with("uid", string(before.GetUID()))); !apierrors.IsNotFound(err) {
		t.Errorf("got %v, want NotFound", err)
	}
	s.wantAbsent()

	for n := 2; n <= 4; n++ {
		s := setUp()
		a := racing(t, "m", n, func() { s.update("racer", `data: {r: r}`) })
		_, err := s.applyWith(a, with("resourceVersion", s.get().GetResourceVersion()), applier.Force)
		if n == 4 { // the apply met its precondition
			s.check(err)
			s.wantOwned("m:unset", ".data.x")
			continue
		}
		if !apierrors.IsConflict(err) {
			t.Errorf("a write before request %d gave %v, want Conflict", n, err)
		}
		s.want("data", `{base: b, x: x, r: r}`)
		s.wantOwned("other", ".data.x")
		s.wantOwned("m")
	}
}

func TestOwnerInAnotherVersion(t *testing.T) {
	t.Parallel()
	t.Run("with the same paths", func(t *testing.T) {
		s := existing(t, gadget).insisting()
		s.check(s.inVersion("v2").plainApply("other", `spec: {entries: {x: x, z: z}}`))
		_, err := s.apply("m", `spec: {entries: {x: {UNSET}}}`)
		s.wantConflicts(err, `.spec.entries.x "other"`)
		_, requests := s.counted("m", `spec: {entries: {x: {UNSET}}}`, applier.Force)
		s.wantRequests(requests, "get", "patch", "apply", "patch")
		s.want("spec.entries", `z: z`)
		s.wantError(s.inVersion("v2").plainApply("other", `spec: {entries: {x: x}}`), "m:unset")
	})
	t.Run("under another name", func(t *testing.T) {
		const inV1, tombstone = "autoscaling.alpha.kubernetes.io/behavior", `spec: {behavior: {UNSET}}`
		s := existing(t, autoscaler)
		s.update("base", `spec: {behavior: {scaleUp: {stabilizationWindowSeconds: 7}}}`)
		s.check(s.inVersion("v1").plainApply("other", fmt.Sprintf(`{metadata: {annotations: {%s: %q}}, spec: {minReplicas: 2}}`, inV1, s.inVersion("v1").get().GetAnnotations()[inV1])))
		s.disown("base")
		before := s.get()
		_, err := s.apply("m", tombstone)
		s.wantConflicts(err, `.metadata.annotations["`+inV1+`"] "other"`)
		s.wantUnwritten(before)
		s.mustApply("m", tombstone, applier.Force)
		s.want("spec.behavior", `null`)
		s.wantOwned("other", ".spec.minReplicas")
	})
	t.Run("that conflicts with a value", func(t *testing.T) {
		s := existing(t, autoscaler)
		s.check(s.inVersion("v1").plainApply("other", `spec: {targetCPUUtilizationPercentage: 50}`))
		before := s.mustApply("m", `metadata: {labels: {x: {UNSET}, z: {UNSET}}}`)
		_, err := s.apply("m", `{metadata: {labels: {x: {UNSET}}}, spec: {metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}]}}`)
		s.wantConflicts(err, `.spec.targetCPUUtilizationPercentage "other"`)
		s.wantUnwritten(before)
	})
	// The conversion from v1 fills in a default metric, so the server never sees
	// the field go and keeps the old value.
	t.Run("that keeps the server from pruning", func(t *testing.T) {
		s := existing(t, autoscaler)
		s.check(s.inVersion("v1").plainApply("other", `spec: {minReplicas: 2, targetCPUUtilizationPercentage: 50}`))
		before := s.get()
		_, err := s.apply("m", `spec: {metrics: {UNSET}}`, applier.Force)
		s.wantError(err, "did not remove [.spec.metrics]")
		s.wantEqual("values", values(before), values(s.get()))
		s.wantOwned("m:unset")
	})
	t.Run("that is the manager itself", func(t *testing.T) {
		s := existing(t, autoscaler)
		s.check(s.inVersion("v1").plainApply("m", `metadata: {labels: {a: a}}`))
		s.update("other", `spec: {behavior: {scaleUp: {stabilizationWindowSeconds: 7}}}`)
		s.mustApply("m", `spec: {behavior: {UNSET}}`, applier.Force)
		s.want("spec.behavior", `null`)
		s.wantOwned("m:unset", ".spec.behavior")
	})
}

func TestStatusTombstoneOnTheMainResource(t *testing.T) {
	t.Parallel()
	s := existing(t, gadget)
	s.on("status").mustApply("other", `status: {text: x, count: 1}`)
	before := s.get()
	_, err := s.apply("m", `status: {text: {UNSET}}`, applier.Force)
	s.wantError(err, "use ApplyStatus")
	s.wantUnwritten(before)
}

func TestManagerNames(t *testing.T) {
	t.Parallel()
	longest := strings.Repeat("m", 122)
	s := existing(t, gadget).insisting()
	s.setAs("none", `spec: {entries: {x: x, z: z}}`)
	s.mustApply(longest, `spec: {entries: {x: {UNSET}}}`)
	s.wantOwned(longest+":unset", ".spec.entries.x")
	s.mustApply(`a "b" \c`, `spec: {text: t}`)
	_, err := s.apply("m", `spec: {text: u}`)
	s.wantConflicts(err, `.spec.text "a \"b\" \\c"`)
	for name, want := range map[string]string{longest + "m": "limit is 122", "": "empty", "m:unset": "reserved", "m:keep": "reserved", "m\n": "invalid character"} {
		_, err := applier.NewForConfig(restConfig, name)
		s.wantError(err, want)
	}
}
