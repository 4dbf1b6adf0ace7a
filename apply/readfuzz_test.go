package apply_test

import (
	"testing"

	"github.com/applygen/applygen/apply"
)

// What was read either has a fault that is reported, or survives being written and read.
func FuzzReadManifests(f *testing.F) {
	for _, text := range []string{
		"\ufeff# a\r\n---\r\napiVersion: v1\r\nkind: ConfigMap\r\nmetadata: {name: a, annotations: {applygen/unset: data.b}}\r\ndata: {a: {k8s_io__value: unset}}\r\n---\r\n",
		`{"apiVersion":"v1","kind":"List","items":[{"apiVersion":"a.io/v1","kind":"A","metadata":{"name":"a","creationTimestamp":null},"status":{}}]}`,
		"apiVersion: v1\nkind: Pod\nmetadata: &m {name: a, name: b}\nspec: {containers: [{name: a, k8s_io__value: unset}, {<<: *m, ports: [{containerPort: 1}]}]}\n",
	} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		manifests, _ := apply.ReadManifests("in.yaml", data)
		for _, m := range manifests {
			merged, err := apply.Merge(m, m)
			if err != nil {
				continue
			}
			text, err := apply.Marshal(merged)
			if err != nil {
				continue
			}
			if again, err := apply.ReadManifests("out.json", text); err != nil || len(again) != 1 {
				t.Errorf("%s gives %d manifests: %v", text, len(again), err)
			}
		}
	})
}
