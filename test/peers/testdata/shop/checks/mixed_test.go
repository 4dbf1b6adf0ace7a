package checks

import (
	"encoding/json"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	theircore "k8s.io/client-go/applyconfigurations/core/v1"

	"github.com/applygen/applygen/apply"
	ourcore "github.com/applygen/applygen/applyconfigurations/core/v1"

	ourdepot "example.com/shop/generated/ours/depot/v1"
	theirdepot "example.com/shop/generated/theirs/depot/v1"
)

const depotManifest = `
apiVersion: depot.example.com/v1
kind: Depot
metadata: {name: north, namespace: default}
spec:
  exec: {command: [check]}
  size: 0
  main: {name: main}
  helpers: [{name: helper}]
  byName: {spare: {name: spare}}
  settings: {apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: default}, data: {a: b}}
`

func theirsHoldingOurs() *theirdepot.DepotApplyConfiguration {
	return theirdepot.Depot("north", "default").WithSpec(theirdepot.DepotSpec().
		WithExec(ourcore.ExecAction().WithCommand("check")).
		WithSize(0).
		WithMain(ourcore.Container().WithName("main")).
		WithHelpers(ourcore.Container().WithName("helper")).
		WithByName(map[string]ourcore.ContainerApplyConfiguration{"spare": *ourcore.Container().WithName("spare")}).
		WithSettings(ourcore.ConfigMap("settings", "default").WithData(map[string]string{"a": "b"})))
}

func oursHoldingTheirs() *ourdepot.DepotApplyConfiguration {
	return ourdepot.Depot("north", "default").WithSpec(ourdepot.DepotSpec().
		WithExec(theircore.ExecAction().WithCommand("check")).
		WithSize(0).
		WithMain(theircore.Container().WithName("main")).
		WithHelpers(theircore.Container().WithName("helper")).
		WithByName(map[string]theircore.ContainerApplyConfiguration{"spare": *theircore.Container().WithName("spare")}).
		WithSettings(theircore.ConfigMap("settings", "default").WithData(map[string]string{"a": "b"})))
}

func checkRoundTrips[B any](t *testing.T, b *B) {
	expect(t, depotManifest, b)
	text, err := apply.Marshal(b)
	check(t, err)
	expect(t, depotManifest, json.RawMessage(text))

	var strict, lenient, converted B
	check(t, apply.Unmarshal(text, &strict))
	expect(t, depotManifest, &strict)
	check(t, json.Unmarshal(text, &lenient))
	expect(t, depotManifest, &lenient)

	// applyconfiguration-gen's Extract fills builders with this converter.
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(b)
	check(t, err)
	expect(t, depotManifest, content)
	check(t, runtime.DefaultUnstructuredConverter.FromUnstructured(content, &converted))
	expect(t, depotManifest, &converted)
}

func TestTheirsHoldingOurs(t *testing.T) { checkRoundTrips(t, theirsHoldingOurs()) }
func TestOursHoldingTheirs(t *testing.T) { checkRoundTrips(t, oursHoldingTheirs()) }

// encoding/json cannot write these tombstones, and must not drop them silently.
func TestTombstonesUnderTheirRoot(t *testing.T) {
	const unset = "{k8s_io__value: unset}"
	for want, edit := range map[string]func(*theirdepot.DepotSpecApplyConfiguration){
		"{exec: " + unset + "}":          func(s *theirdepot.DepotSpecApplyConfiguration) { s.UnsetExec() },
		"{main: {image: " + unset + "}}": func(s *theirdepot.DepotSpecApplyConfiguration) { s.WithMain(ourcore.Container().UnsetImage()) },
	} {
		spec := theirdepot.DepotSpec()
		edit(spec)
		b := theirdepot.Depot("north", "default").WithSpec(spec)
		u, err := apply.ToUnstructured(b)
		check(t, err)
		expect(t, want, u.Object["spec"])
		if text, err := json.Marshal(b); err == nil {
			t.Errorf("json.Marshal gave %s, want an error", text)
		}
	}
}
