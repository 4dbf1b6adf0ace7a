package peers

import (
	"bytes"
	"encoding/json"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/applygen/applygen/apply"
)

const seedsPerKind = 20

func mustMarshal(t testing.TB, marshal func(any) ([]byte, error), value any) []byte {
	t.Helper()
	text, err := marshal(value)
	if err != nil {
		t.Fatalf("marshalling a %T: %v", value, err)
	}
	return text
}

func decode(t testing.TB, text []byte) map[string]any {
	t.Helper()
	var content map[string]any
	if err := utiljson.Unmarshal(text, &content); err != nil {
		t.Fatal(err)
	}
	return content
}

// manifest returns what encoding/json makes of a value, as plain data.
func manifest(t testing.TB, value any) map[string]any {
	t.Helper()
	return decode(t, mustMarshal(t, json.Marshal, value))
}

// diff compares plain data, and shows a difference in lines of JSON. go-cmp
// alone takes minutes to describe how two deeply nested lists differ.
func diff(want, got any) string {
	if reflect.DeepEqual(want, got) {
		return ""
	}
	return "they differ:\n" + cmp.Diff(string(must(json.MarshalIndent(want, "", " "))), string(must(json.MarshalIndent(got, "", " "))))
}

func TestSameCallsGiveSameJSON(t *testing.T) {
	forEachKind(t, func(t *testing.T, k kind) {
		for seed := range uint64(seedsPerKind) {
			ours, theirs := newFiller(seed, true).fillOurs(k), newFiller(seed, true).fillTheirs(k)
			want := mustMarshal(t, json.Marshal, theirs)
			for how, got := range map[string][]byte{
				"json.Marshal of ours":    mustMarshal(t, json.Marshal, ours),
				"apply.Marshal of ours":   mustMarshal(t, apply.Marshal, ours),
				"apply.Marshal of theirs": mustMarshal(t, apply.Marshal, theirs),
			} {
				if !bytes.Equal(want, got) {
					t.Fatalf("seed %d: %s differs (-client-go +got; empty if only in order or spelling):\n%s",
						seed, how, diff(decode(t, want), decode(t, got)))
				}
			}
		}
	})
}
