// This test runs in a module where controller-gen and applygen have run on api/v1.
package overrides

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/applygen/applygen/apply"
	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/internal/testserver"
	ac "github.com/applygen/applygen/overridestest/ac/api/v1"
	v1 "github.com/applygen/applygen/overridestest/api/v1"
	crdac "github.com/applygen/applygen/overridestest/fromcrd/overrides/v1"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestZerosSurviveAServer(t *testing.T) {
	server := must(testserver.Start())
	defer func() { must(0, server.Stop()) }()
	must(0, server.InstallCRDs("crd"))
	scheme, version := runtime.NewScheme(), schema.GroupVersion{Group: "overrides.example.com", Version: "v1"}
	scheme.AddKnownTypes(version, &v1.Override{})
	metav1.AddToGroupVersion(scheme, version)
	c := must(client.New(server.Config, client.Options{Scheme: scheme}))

	const pod = `{hostNetwork: false, priority: 0, hostname: "", securityContext: {},
		containers: [{name: a, ports: [{containerPort: 53, protocol: TCP}, {containerPort: 53, protocol: UDP}]}]}`
	cfg := &ac.OverrideApplyConfiguration{}
	must(0, apply.Unmarshal([]byte(`{apiVersion: overrides.example.com/v1, kind: Override, metadata: {name: o, namespace: default}, spec: {
		ours: {metadata: {labels: {a: ""}}, spec: `+pod+`}, theirs: `+pod+`,
		probes: {p: {periodSeconds: 0}}, claims: [{metadata: {name: c}, spec: {storageClassName: ""}}]}}`), cfg))
	a := must(applier.NewForConfig(server.Config, "me"))
	must(a.Apply(t.Context(), cfg))

	var stored v1.Override
	must(0, c.Get(t.Context(), client.ObjectKey{Namespace: "default", Name: "o"}, &stored))
	for name, got := range map[string]any{"copied": ac.OverrideFrom(stored.DeepCopy()), "extracted": must(ac.ExtractOverride(&stored, "me"))} {
		if diff := cmp.Diff(string(must(apply.MarshalYAML(cfg))), string(must(apply.MarshalYAML(got)))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}

	must(0, apply.Unset(cfg, "spec.ours.spec.priority", "spec.theirs.hostNetwork"))
	must(a.Apply(t.Context(), cfg))
	var after v1.Override
	must(0, c.Get(t.Context(), client.ObjectKeyFromObject(&stored), &after))
	stored.Spec.Ours.Spec.Priority, stored.Spec.Theirs.HostNetwork = nil, nil
	if diff := cmp.Diff(stored.Spec, after.Spec); diff != "" {
		t.Errorf("after two tombstones (-want +got):\n%s", diff)
	}
}

func TestTheCRDHasTheOneOfOfTheMarker(t *testing.T) {
	for _, cfg := range []any{ac.OverrideSpec().OnlyURL("u"), crdac.OverrideSpec().OnlyURL("u")} {
		if got := must(apply.Tombstones(cfg)).String(); got != ".path" {
			t.Errorf("%T has the tombstones %q, want .path", cfg, got)
		}
	}
}
