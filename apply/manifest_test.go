package apply_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/applygen/applygen/apply"
	"github.com/applygen/applygen/apply/applytest"
	"github.com/applygen/applygen/apply/internal/paths"
	corev1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/core/v1"
)

func readAll(t *testing.T, text string) []*apply.Manifest {
	t.Helper()
	manifests, err := apply.ReadManifests("f.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return manifests
}

func TestReadManifestsTakesFilesAsTheyAreSaved(t *testing.T) {
	const (
		a     = `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a"}}`
		b     = `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"b"}}`
		plain = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: b\n"
	)
	for name, text := range map[string]string{
		"documents":       plain,
		"empty documents": "---\n# Source: a\n---\n\n---\n" + plain + "...\n---\n# the end\n",
		"CRLF and a BOM":  "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"UTF-16":          asUTF16(plain),
		"JSON values":     "\ufeff" + a + "\r\n\t" + b,
		"JSON documents":  a + "\n---\n" + b,
		"list":            `{"apiVersion":"v1","kind":"List","metadata":{"resourceVersion":""},"items":[` + a + "," + b + "]}",
		"nested lists":    "kind: List\nitems:\n- " + a + "\n- {kind: List, items: [" + b + ", null]}\n- {kind: List, items: null}",
		"server's metadata": a + `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"b","uid":"1","resourceVersion":"2",` +
			`"generation":3,"creationTimestamp":null,"managedFields":[{}],"selfLink":"/"}}`,
		"typed list": "apiVersion: v1\nkind: ConfigMapList\nitems: [{metadata: {name: a}}, {metadata: {name: b}}]",
	} {
		t.Run(name, func(t *testing.T) {
			got, want := readAll(t, text), readAll(t, a+b)
			if diff := cmp.Diff(want, got, applytest.Transform()); diff != "" || len(got) != 2 {
				t.Errorf("read %d objects:\n%s", len(got), diff)
			}
		})
	}
	if got := readAll(t, "# nothing\n---\n"); len(got) != 0 {
		t.Errorf("a file of comments has %d objects", len(got))
	}
	if got := readAll(t, "apiVersion: a/v1\nkind: AllowList\nmetadata: {name: x}\nitems: [1]"); *got[0].GetKind() != "AllowList" {
		t.Errorf("an object whose kind ends in List was taken for a list")
	}
}

func TestReadManifestsTakesTheLastOfARepeatedKey(t *testing.T) {
	for _, text := range []string{
		"{apiVersion: v1, kind: Secret, metadata: {name: s}}\n---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  k: one\n  k: two\n",
		`{"apiVersion":"v1","kind":"Secret","metadata":{"name":"s"}}` + "\n\n" + `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a"},` + "\n\n\n" + `"data":{` + "\n" + `"k":"one",` + "\n" + `"k":"two"}}`,
	} {
		all := readAll(t, text)
		var got corev1.ConfigMap
		if err := apply.ToObject(all[1], &got); err != nil || got.Data["k"] != "two" || all[1].Source() != "f.yaml:3" {
			t.Errorf("got %v at %s, %v", got.Data, all[1].Source(), err)
		}
		want := []string{"f.yaml:8: .data.k: the key is repeated, so its value on line 7 is ignored"}
		if !slices.Equal(all[1].Warnings(), want) || len(all[0].Warnings()) > 0 {
			t.Errorf("the warnings are %q and %q", all[0].Warnings(), all[1].Warnings())
		}
	}
	if err := apply.Unmarshal([]byte("{apiVersion: v1, kind: A, kind: B, metadata: {name: a}}"), new(apply.Manifest)); err == nil {
		t.Error("Unmarshal took a repeated key")
	}
}

const podHead = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: p\n"

func TestManifestFaultsNameFileLineAndPath(t *testing.T) {
	for text, want := range map[string]string{
		"a: b\n\tc: d":                "f.yaml:2: the manifest is neither JSON nor YAML",
		"- 1":                         "f.yaml:1: expected an object with an apiVersion and a kind, got a list",
		"replicas: 3":                 "f.yaml:1: .kind: this is missing too",
		"apiVersion: v1\nkind: Pod\n": "f.yaml:1: .metadata.name: this is missing",
		"apiVersion: a/b/c\nkind: Pod\nmetadata: {name: p}":      "f.yaml:1: .apiVersion: expected VERSION or GROUP/VERSION",
		"apiVersion: v1\nkind: Pod\nmetadata: {generateName: p}": "only a generateName",
		"apiVersion: v1\nkind: Pod\nmetadata:\n  name: 12":       "f.yaml:4: .metadata.name: expected a string, got a number; put it in quotes",

		podHead + "k8s_io__value: unset":                                                    "f.yaml:5: .k8s_io__value: the whole manifest",
		podHead + "spec:\n  hostname:\n    k8s_io__value: remove":                           `f.yaml:7: .spec.hostname: the only value of k8s_io__value is "unset"`,
		podHead + "spec:\n  affinity: {k8s_io__value: unset, a: 1}":                         `f.yaml:6: .spec.affinity: the tombstone marker stands beside "a"`,
		podHead + "spec:\n  containers:\n  - name: a\n    env:\n    - {name: X, value: 1}":  `f.yaml:9: .spec.containers[name="a"].env[name="X"].value: expected a string`,
		podHead + "spec:\n  containers:\n  - name: a\n  - name: a":                          `f.yaml:8: .spec.containers[name="a"]: the item is on line 7 too`,
		podHead + "spec:\n  containers:\n  - image: a":                                      `f.yaml:7: .spec.containers[0]: the item lacks its key "name"`,
		podHead + "spec:\n  containers:\n  - name: {k8s_io__value: unset}":                  `f.yaml:7: .spec.containers[0]: the key "name" cannot have a tombstone`,
		podHead + "spec:\n  tolerations:\n  - {key: a, k8s_io__value: unset}":               "f.yaml:7: .spec.tolerations[0]: only the items of a set or keyed list",
		podHead + "spec:\n  nodeSelector:\n    a: {k8s_io__value: unset}":                   "f.yaml:7: .spec.nodeSelector.a: this cannot have a tombstone: it is inside .spec.nodeSelector",
		podHead + "  annotations: {applygen/unset: 'spec['}":                                `f.yaml:5: .metadata.annotations.applygen/unset: the path "spec["`,
		podHead + "  annotations: {applygen/unset: metadata.name}":                          "f.yaml:5: .metadata.name: this cannot have a tombstone",
		podHead + "  annotations: {applygen/unset: spec.hostname}\nspec:\n  hostname: host": "f.yaml:5: .spec.hostname: this has both a value and a tombstone",
	} {
		manifests, err := apply.ReadManifests("f.yaml", []byte(text))
		if err == nil {
			err = apply.Validate(manifests[0])
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot  %v\nwant %s", text, err, want)
		}
	}
}

func TestManifestAgreesWithItsBuilder(t *testing.T) {
	pod := corev1ac.Pod("p", "prod").UnsetFinalizersItem("example.com/old").UnsetLabelsKey("a.b/c").WithSpec(corev1ac.PodSpec().
		WithHostNetwork(false).UnsetHostname().UnsetContainersItem("sidecar").
		WithContainers(corev1ac.Container().WithName("app").UnsetEnvItem("DEBUG")))
	text, err := apply.MarshalYAML(pod)
	if err != nil {
		t.Fatal(err)
	}
	u, _ := apply.ToUnstructured(pod)
	converted, err := apply.FromUnstructured(u)
	if err != nil {
		t.Fatal(err)
	}
	want, _ := apply.Tombstones(pod)
	for _, m := range []*apply.Manifest{readAll(t, string(text))[0], converted} {
		if diff := applytest.Diff(pod, m); diff != "" {
			t.Error(diff)
		}
		if got, err := apply.Tombstones(m); err != nil || !got.Equals(want) {
			t.Errorf("the tombstones are %v, %v", got, err)
		}
		var fromBuilder, fromManifest corev1.Pod
		if apply.ToObject(pod, &fromBuilder) != nil || apply.ToObject(m, &fromManifest) != nil || !cmp.Equal(fromBuilder, fromManifest) {
			t.Errorf("the object is %v", fromManifest)
		}
		var again apply.Manifest
		if text, err := json.Marshal(m); err != nil || json.Unmarshal(text, &again) != nil || applytest.Diff(m, &again) != "" {
			t.Errorf("the JSON is %s, %v", text, err)
		}
		if moved := m.DeepCopy().WithNamespace("other"); *moved.GetNamespace() != "other" || *m.GetNamespace() != "prod" {
			t.Error("a copy is not independent")
		}
	}
}

func TestManifestOfACustomKindNeedsNoSchema(t *testing.T) {
	m := readAll(t, `
apiVersion: example.com/v1
kind: Cache
metadata:
  name: c
  annotations:
    applygen/unset: |
      # The old sidecar.
      spec.containers[name=proxy]

      metadata.labels.example.com/tier
spec:
  users: [{name: root, k8s_io__value: unset}]
  tags: [{k8s_io__value: unset, value: old}]
`)[0]
	got, err := apply.Tombstones(m)
	if err != nil {
		t.Fatal(err)
	}
	want := []string{`.metadata.labels["example.com/tier"]`, `.spec.containers[name="proxy"]`, `.spec.tags[="old"]`, `.spec.users[name="root"]`}
	if !slices.Equal(paths.FormatSet(got), want) {
		t.Errorf("the tombstones are %q", paths.FormatSet(got))
	}
	for _, m := range []*apply.Manifest{m, readAll(t, podHead+"  labels: {k8s_io__value: unset}")[0], {}} {
		if text, err := json.Marshal(m); err == nil {
			t.Errorf("an ordinary client would send %s", text)
		}
	}
}
