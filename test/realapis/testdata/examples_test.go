// These tests run in a module that has builders from a project's CRDs in ./ac.
package builders

import (
	"bufio"
	"bytes"
	"encoding/json"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"

	"example.com/m/ac"
	"github.com/applygen/applygen/apply"
)

var (
	examplesDir = flag.String("examples", "", "the folder of the project's manifests")
	least       = flag.Int("least", 0, "how many manifests it must have")
	faulty      = flag.Int("faulty", 0, "how many of them do not fit their CRD")
)

type example struct {
	file   string
	text   []byte
	object map[string]any
	kind   schema.GroupVersionKind
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var yamlBlock = regexp.MustCompile("(?ms)^```yaml\n(.*?)^```")

// examples returns the manifests of the kinds that have builders, from YAML
// files and from manuals, less templates and what is not valid YAML.
func examples() (all []example) {
	must(0, filepath.WalkDir(*examplesDir, func(file string, _ fs.DirEntry, err error) error {
		var content []byte
		switch filepath.Ext(file) {
		case ".yaml":
			content = must(os.ReadFile(file))
		case ".md":
			for _, block := range yamlBlock.FindAllSubmatch(must(os.ReadFile(file)), -1) {
				content = append(append(content, "---\n"...), block[1]...)
			}
		}
		documents := yaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(content)))
		for text, err := documents.Read(); err == nil; text, err = documents.Read() {
			e := example{file: file, text: text}
			if bytes.Contains(text, []byte("${")) || yaml.UnmarshalStrict(text, &e.object) != nil {
				continue
			}
			apiVersion, _ := e.object["apiVersion"].(string)
			kind, _ := e.object["kind"].(string)
			if e.kind = schema.FromAPIVersionAndKind(apiVersion, kind); ac.ForKind(e.kind) != nil {
				all = append(all, e)
			}
		}
		return err
	}))
	return all
}

func TestExamplesSurvive(t *testing.T) {
	all, respelt, refused := examples(), 0, 0
	for _, e := range all {
		cfg := ac.ForKind(e.kind)
		if err := apply.Unmarshal(e.text, cfg); err != nil {
			t.Logf("%s: %v", e.file, err)
			refused++
			continue
		}
		got := must(apply.ToUnstructured(cfg)).Object
		if diff := cmp.Diff(e.object, got, canonicalQuantities); diff != "" {
			t.Errorf("%s (-example +ours):\n%s", e.file, diff)
		} else if !reflect.DeepEqual(e.object, got) {
			respelt++
		}
	}
	if t.Logf("%d manifests, %d refused, %d with a quantity respelt", len(all), refused, respelt); len(all) < *least || refused != *faulty {
		t.Errorf("want at least %d manifests, and %d refused", *least, *faulty)
	}
}

// canonicalQuantities lets 9 become "9", and 0.5 become "500m".
var canonicalQuantities = cmp.FilterValues(func(a, b any) bool {
	canonical := func(value any) any {
		var quantity resource.Quantity
		if value == nil || quantity.UnmarshalJSON(must(json.Marshal(value))) != nil {
			return nil
		}
		return quantity.String()
	}
	_, isText := a.(string)
	_, otherIsText := b.(string)
	return isText && a == canonical(b) || otherIsText && b == canonical(a)
}, cmp.Ignore())
