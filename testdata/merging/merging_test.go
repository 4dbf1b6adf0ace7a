// These tests run in a module that has builders for the types and the CRD beside them.
package merging

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	clientgoac "k8s.io/client-go/applyconfigurations/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/applygen/applygen/apply"
	corev1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/core/v1"
	localcore "github.com/applygen/applygen/mergingtest/ac/core/v1"
	ac "github.com/applygen/applygen/mergingtest/ac/unions/v1"
	holderv1 "github.com/applygen/applygen/mergingtest/api/holder/v1"
	crdac "github.com/applygen/applygen/mergingtest/fromcrd/crd/v1"
	holderac "github.com/applygen/applygen/mergingtest/holderac/holder/v1"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func want(t *testing.T, cfg any, manifest string) {
	t.Helper()
	var wanted, got any
	must(0, yaml.Unmarshal([]byte(strings.ReplaceAll(manifest, "UNSET", "{k8s_io__value: unset}")), &wanted))
	must(0, json.Unmarshal(must(apply.Marshal(cfg)), &got))
	if diff := cmp.Diff(wanted, got); diff != "" {
		t.Errorf("%T (-want +got):\n%s", cfg, diff)
	}
}

func wantNoOnly(t *testing.T, cfg any, fields ...string) {
	t.Helper()
	for _, field := range fields {
		if _, ok := reflect.TypeOf(cfg).MethodByName("Only" + field); ok {
			t.Errorf("%T has Only%s", cfg, field)
		}
	}
}

func TestOneOfsFromTags(t *testing.T) {
	want(t, ac.Counted().WithOnlySize(true).OnlyText(""), `{text: "", onlySize: true, list: UNSET, entries: UNSET, size: UNSET}`)
	want(t, ac.Counted().WithList("a").OnlyList(), `{list: [], text: UNSET, entries: UNSET}`)
	want(t, ac.Counted().OnlyText("t").OnlyEntries(map[string]string{"a": "b"}), `{entries: {a: b}, text: UNSET, list: UNSET, size: UNSET}`)
	want(t, ac.Counted().OnlySize_(1), `{size: 1, text: UNSET}`)
	want(t, &ac.CountedApplyConfiguration{OnlySize: new(bool), DeepCopyInto: new(bool)}, `{onlySize: false, deepCopyInto: false}`)
	want(t, ac.Legacy().OnlyGCS(1), `{type: gcs, gcs: 1, s3: UNSET}`)
	want(t, ac.Marked().OnlyFast(1), `{mode: Quick, fast: 1, slow: UNSET}`)
	want(t, ac.Marked().UnsetMode().OnlySlow(1), `{mode: Slow, slow: 1, fast: UNSET}`)
	want(t, ac.Tagged().OnlyA(1).OnlyD(2), `{type: a=1, a: 1, b: UNSET, c: UNSET, d: 2}`)
	want(t, ac.Tagged().OnlyB(1).OnlyE(2), `{type: B, b: 1, a: UNSET, e: 2, f: UNSET}`)
	want(t, ac.Inlining().OnlyExec(localcore.ExecAction()).OnlySlow(1), `{exec: {}, grpc: UNSET, httpGet: UNSET, tcpSocket: UNSET, mode: Slow, slow: 1, fast: UNSET}`)
	want(t, ac.Sealed().WithB(1).OnlyA(2), `{a: 2}`)
	want(t, new(ac.SampleApplyConfiguration).WithKeyed(ac.Keyed().OnlyID(1), ac.Keyed().OnlyName("n")), `{keyed: [{id: 1}, {name: "n", id: UNSET}]}`)
	wantNoOnly(t, ac.Legacy(), "Type", "Region", "Stray")
	wantNoOnly(t, ac.Marked(), "Shared")
	wantNoOnly(t, ac.Numbered(), "A")

	want(t, must(apply.Merge(ac.Legacy().WithType("S3").WithS3(1).WithRegion("r"), ac.Legacy().WithGCS(2))), `{type: gcs, gcs: 2, region: r}`)
	want(t, must(apply.Merge(ac.Legacy().WithType("S3").WithS3(1), ac.Legacy().WithType("None"))), `{type: None}`)
	want(t, must(apply.Merge(ac.Inlining().WithGRPC(localcore.GRPCAction()), ac.Inlining().WithExec(localcore.ExecAction()))), `{exec: {}}`)
}

// A server finds nothing in null to merge into an object.
func TestMergeNullOverAnInterface(t *testing.T) {
	free := func(value any) *ac.SampleApplyConfiguration { return new(ac.SampleApplyConfiguration).WithFree(value) }
	want(t, must(apply.Merge(free(map[string]any{"a": 1}), free(nil))), `{free: {a: 1}}`)
	want(t, must(apply.Merge(free("a"), free(nil))), `{free: null}`)
}

func TestOneOfsFromACRD(t *testing.T) {
	want(t, crdac.SourceRequired().OnlyA(1), `{a: 1, b: UNSET}`)
	want(t, crdac.SourceOptional().OnlyB(1), `{b: 1, c: UNSET}`)
	want(t, crdac.SourceFiltered().OnlyC(1), `{c: 1, a: UNSET}`)
	want(t, crdac.SourceSummed().OnlyNamespace(1), `{namespace: 1, a-b: UNSET}`)
	wantNoOnly(t, crdac.SourceFree(), "A", "B", "C")
}

func TestBuildersAsFields(t *testing.T) {
	const manifest = `{apiVersion: holder.example.com/v1, kind: Holder, metadata: {name: h, namespace: ns},
		ours: {metadata: {labels: {a: b}}, spec: {hostNetwork: false, tolerations: [], containers: [{name: a, livenessProbe: {exec: {}}}]}},
		theirs: {spec: {priority: 0}},
		claims: [{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: c, namespace: ""}}],
		probes: {p: {periodSeconds: 0}}, marked: {fast: 0}, embedder: {name: A, value: "", extra: e}}`
	holder := holderac.Holder("h", "ns").
		WithOurs(corev1ac.PodTemplateSpec().WithLabels(map[string]string{"a": "b"}).WithSpec(corev1ac.PodSpec().WithHostNetwork(false).ReplaceTolerations().
			WithContainers(corev1ac.Container().WithName("a").WithLivenessProbe(corev1ac.Probe().OnlyExec(corev1ac.ExecAction()))))).
		WithTheirs(clientgoac.PodTemplateSpec().WithSpec(clientgoac.PodSpec().WithPriority(0))).
		WithClaims(corev1ac.PersistentVolumeClaim("c", "")).
		WithProbes(map[string]corev1ac.ProbeApplyConfiguration{"p": *corev1ac.Probe().WithPeriodSeconds(0)}).
		WithMarked(ac.Marked().WithFast(0)).
		WithEmbedder(holderac.Embedder().WithName("A").WithValue("").WithExtra("e"))
	want(t, holder, manifest)

	var object, again holderv1.Holder
	must(0, apply.ToObject(holder, &object))
	must(0, json.Unmarshal(must(json.Marshal(&object)), &again))
	want(t, holderac.HolderFrom(&again), manifest)

	// An API object cannot say what a tombstone does.
	object.Ours.UnsetSpec()
	if _, err := json.Marshal(&object); err == nil || !strings.Contains(err.Error(), "holds a tombstone") {
		t.Errorf("got the error %v, want one about a tombstone", err)
	}
}
