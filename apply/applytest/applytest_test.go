package applytest_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime"
	upstreamcorev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"

	"github.com/applygen/applygen/apply/applytest"
	widgetac "github.com/applygen/applygen/internal/testapi/applyconfiguration/testapi/v1"
	corev1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/core/v1"
)

var spec = widgetac.WidgetSpec

func part(name string) *widgetac.PartApplyConfiguration { return widgetac.Part().WithName(name) }

func config(text string) *widgetac.WidgetSpecApplyConfiguration {
	return spec().WithConfig(runtime.RawExtension{Raw: []byte(text)})
}

func upstreamPodSpec(containers ...string) *upstreamcorev1ac.PodSpecApplyConfiguration {
	s := upstreamcorev1ac.PodSpec()
	for _, name := range containers {
		s.WithContainers(upstreamcorev1ac.Container().WithName(name))
	}
	return s
}

// ForeignApplyConfiguration is what another generator writes for a custom resource.
type ForeignApplyConfiguration struct {
	*metav1ac.ObjectMetaApplyConfiguration `json:"metadata,omitempty"`
	Hosts                                  []string `json:"hosts,omitempty"`
}

func foreign(names ...string) *ForeignApplyConfiguration {
	return &ForeignApplyConfiguration{metav1ac.ObjectMeta().WithFinalizers(names...), names}
}

func TestDiffAndTransform(t *testing.T) {
	port := func() *widgetac.PortApplyConfiguration { return widgetac.Port().WithPort(80) }
	for _, tc := range []struct {
		name      string
		want, got any
		ignore    []string
		diff      []string
	}{
		{name: "order of keyed lists and sets",
			want: spec().WithParts(part("a").WithPorts(port(), port().WithProtocol("UDP")), part("b")).WithTags("x", "y"),
			got:  spec().WithParts(part("b"), part("a").WithPorts(port().WithProtocol("UDP"), port())).WithTags("y", "x")},
		{name: "order of raw keys", want: config(`{"a": 1, "b": 2}`), got: config(`{"b":2,"a":1}`)},
		{name: "order of atomic lists", want: spec().WithArgs("a", "b"), got: spec().WithArgs("b", "a"),
			diff: []string{`- .args[0]: "a"`, `+ .args[0]: "b"`, `- .args[1]: "b"`, `+ .args[1]: "a"`}},
		{name: "absent, empty, null and unset", want: spec().UnsetTitle().NullNote().ReplaceArgs(), got: spec().WithTitle("<unset>").UnsetNote().WithPaused(false),
			diff: []string{`- .args: []`, `- .note: null`, `+ .note: <unset>`, `+ .paused: false`, `- .title: <unset>`, `+ .title: "<unset>"`}},
		{name: "tombstones of items", want: spec().UnsetPartsItem("a").UnsetTagsItem("x"), got: spec().WithParts(part("a")).WithTags("x"),
			diff: []string{`- .parts[name="a"]: <unset>`, `+ .parts[name="a"].name: "a"`, `- .tags[="x"]: <unset>`, `+ .tags[="x"]: "x"`}},
		{name: "a defaulted key", want: spec().WithPorts(port()), got: spec().WithPorts(port().WithProtocol("TCP")),
			diff: []string{`+ .ports[port=80,protocol="TCP"].protocol: "TCP"`}},
		{name: "keys that look like paths", want: config(`{"a.b": 1, "c[0]": 2}`), got: config(`{"a": {"b": 1}, "c": [2]}`),
			diff: []string{`+ .config.a.b: 1`, `+ .config.c[0]: 2`, `- .config["a.b"]: 1`, `- .config["c[0]"]: 2`}},
		{name: "large numbers", want: spec().WithWeight(1 << 53), got: spec().WithWeight(1<<53 + 1),
			diff: []string{`- .weight: 9007199254740992`, `+ .weight: 9007199254740993`}},
		{name: "ignored", want: spec().WithParts(part("a").WithImage("1")).WithTags("x"), got: spec().WithParts(part("a").WithImage("2")).WithTitle("t"),
			ignore: []string{`.parts[name="a"].image`, ".tags", ".tit"}, diff: []string{`+ .title: "t"`}},
		{name: "ignored by short paths", want: spec().WithParts(part("a").WithImage("1")).WithPorts(port()).WithSettings(map[string]string{"a.b": "", "c d": "", " e": ""}).UnsetCodesItem(1e6),
			got: spec().WithParts(part("a")), ignore: []string{`parts[name=a].image`, "ports[port=80]", "settings.a.b", ".settings.c d", ".settings. e", "codes[=1e6]"}},
		{name: "ignored in another generator's kind", want: foreign("a"), got: foreign("b"), ignore: []string{"hosts[0]", "metadata.finalizers[=a]"},
			diff: []string{`+ .metadata.finalizers[="b"]: "b"`}},
		{name: "a repeated item is ignored", want: upstreamPodSpec("a"), got: upstreamPodSpec("a", "a"), ignore: []string{`.containers[name="a"#2]`}},

		{name: "client-go's kinds",
			want: upstreamcorev1ac.Pod("p", "ns").WithFinalizers("a", "b").WithSpec(upstreamPodSpec("a", "b")),
			got:  upstreamcorev1ac.Pod("p", "ns").WithFinalizers("b", "a").WithSpec(upstreamPodSpec("b", "a"))},
		{name: "client-go's metadata", want: metav1ac.ObjectMeta().WithFinalizers("a", "b"), got: metav1ac.ObjectMeta().WithFinalizers("b", "a")},
		{name: "client-go's repeated items", want: upstreamPodSpec("a", "b"), got: upstreamPodSpec("b", "a", "a"),
			diff: []string{`+ .containers[name="a"#2].name: "a"`}},
		{name: "another generator's kind", want: foreign("a", "b"), got: foreign("b", "a"),
			diff: []string{`- .hosts[0]: "a"`, `+ .hosts[0]: "b"`, `- .hosts[1]: "b"`, `+ .hosts[1]: "a"`}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			want := strings.Join(append(tc.diff, ""), "\n")
			if diff := cmp.Diff(want, applytest.Diff(tc.want, tc.got, tc.ignore...)); diff != "" {
				t.Errorf("Diff (-want +got):\n%s", diff)
			}
			type nested struct{ Builders map[string][]any }
			a, b := nested{map[string][]any{"k": {tc.want, nil}}}, nested{map[string][]any{"k": {tc.got, nil}}}
			if diff := cmp.Diff(a, b, applytest.Transform(tc.ignore...)); (diff == "") != (want == "") {
				t.Errorf("cmp.Diff disagrees with Diff:\n%s", diff)
			}
		})
	}
}

func TestDiffAcrossGenerators(t *testing.T) {
	ours := corev1ac.PodSpec().WithContainers(corev1ac.Container().WithName("b")).UnsetContainersItem("c").WithContainers(corev1ac.Container().WithName("a"))
	if got, want := applytest.Diff(upstreamPodSpec("a", "b"), ours), "+ .containers[name=\"c\"]: <unset>\n"; got != want {
		t.Errorf("Diff = %q, want %q", got, want)
	}
}

func TestInvalidBuildersEqualNothing(t *testing.T) {
	repeated := spec().WithTags("a", "a")
	for _, tc := range []struct {
		want, got any
		says      string
	}{
		{repeated, repeated, `want is invalid: .tags[="a"]`},
		{spec(), repeated, `got is invalid: .tags[="a"]`},
		{nil, spec(), "want is invalid: the builder is nil"},
		{"text", "text", "string is not a builder"},
	} {
		if diff := applytest.Diff(tc.want, tc.got); !strings.Contains(diff, tc.says) {
			t.Errorf("Diff = %q, want it to hold %q", diff, tc.says)
		}
	}
	for _, other := range []any{repeated, spec()} {
		if diff := cmp.Diff(repeated, other, applytest.Transform()); !strings.Contains(diff, "repeated") {
			t.Errorf("cmp.Diff does not name the fault:\n%s", diff)
		}
	}
}

func TestTransformWithNilsValuesAndOtherTypes(t *testing.T) {
	type result struct {
		Count int
		Parts []widgetac.PartApplyConfiguration
		Spec  *widgetac.WidgetSpecApplyConfiguration
	}
	parts := []widgetac.PartApplyConfiguration{*part("a").UnsetImage()}
	base := result{Parts: parts}
	if diff := cmp.Diff(base, base, applytest.Transform()); diff != "" {
		t.Errorf("a value differs from itself:\n%s", diff)
	}
	for _, other := range []result{{Parts: parts, Count: 1}, {Parts: parts, Spec: spec()}, {Parts: append(parts, *part("b"))}, {Parts: []widgetac.PartApplyConfiguration{*part("a")}}} {
		if cmp.Diff(base, other, applytest.Transform()) == "" {
			t.Errorf("%+v equals %+v", base, other)
		}
	}
}
