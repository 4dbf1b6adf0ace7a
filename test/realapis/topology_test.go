package realapis

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/kube-openapi/pkg/schemaconv"
	"k8s.io/kube-openapi/pkg/validation/spec"
	smd "sigs.k8s.io/structured-merge-diff/v6/schema"
	"sigs.k8s.io/yaml"

	mergeschema "github.com/applygen/applygen/internal/schema"
)

// compareWithCRDs checks the schema in a generated file against what an API
// server would derive from the CRDs in a folder. It returns how many kinds it
// compared.
func compareWithCRDs(t *testing.T, generated, dir string) int {
	t.Helper()
	_, literal, _ := strings.Cut(generated, "Text: `")
	literal, _, _ = strings.Cut(literal, "`")
	ours := &mergeschema.Schema{Text: literal}
	files, _ := filepath.Glob(filepath.Join(dir, "*.yaml"))
	var documents []string
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		documents = append(documents, strings.Split(string(text), "\n---\n")...)
	}
	kinds, places := 0, 0
	for _, document := range documents {
		var crd struct {
			Spec struct {
				Group    string
				Names    struct{ Kind string }
				Versions []struct {
					Name   string
					Schema struct{ OpenAPIV3Schema spec.Schema }
				}
			}
		}
		if err := yaml.Unmarshal([]byte(document), &crd); err != nil {
			t.Fatal(err)
		}
		for _, version := range crd.Spec.Versions {
			kind := ours.LookupKind(crd.Spec.Group+"/"+version.Name, crd.Spec.Names.Kind)
			if kind == nil {
				continue // a version that was not an input
			}
			theirs, err := schemaconv.ToSchemaFromOpenAPI(map[string]*spec.Schema{kind.Name: &version.Schema.OpenAPIV3Schema}, false)
			if err != nil {
				t.Fatal(err)
			}
			c := comparison{theirs: theirs, ours: &ours.Parser().Schema, want: map[string]string{}, got: map[string]string{}}
			root := smd.TypeRef{NamedType: &kind.Name}
			c.walk("", root, root)
			if diff := cmp.Diff(c.want, c.got); diff != "" {
				t.Errorf("%s %s (-CRD +ours):\n%s", kind.APIVersion, kind.Kind, diff)
			}
			kinds, places = kinds+1, places+len(c.want)
		}
	}
	t.Logf("compared %d places in %d kinds", places, kinds)
	return kinds
}

type comparison struct {
	theirs, ours *smd.Schema
	// want and got describe the topology at each path.
	want, got map[string]string
}

func (c comparison) walk(path string, theirRef, ourRef smd.TypeRef) {
	if path == ".metadata" {
		return // the server puts its own ObjectMeta in place of the CRD's
	}
	if strings.HasSuffix(path, ".template.spec.workloadRef") {
		return // kueue's CRD comes from an older k8s.io/api, whose PodSpec had this field
	}
	theirs, _ := c.theirs.Resolve(theirRef)
	ours, _ := c.ours.Resolve(ourRef)
	c.want[path], c.got[path] = describe(c.theirs, theirs), describe(c.ours, ours)
	switch {
	case c.want[path] != c.got[path], theirs.Scalar != nil:
	case theirs.List != nil:
		c.walk(path+"[]", theirs.List.ElementType, ours.List.ElementType)
	case len(theirs.Fields) > 0:
		for _, field := range theirs.Fields {
			ourField, _ := ours.FindField(field.Name)
			c.walk(path+"."+field.Name, field.Type, ourField.Type)
		}
	case ours.Map.ElementType != smd.TypeRef{}:
		c.walk(path+".*", theirs.Map.ElementType, ours.Map.ElementType)
	}
}

func describe(schema *smd.Schema, atom smd.Atom) string {
	switch {
	case atom.Scalar != nil:
		return "scalar or schemaless"
	case atom.List != nil:
		item, _ := schema.Resolve(atom.List.ElementType)
		text := string(atom.List.ElementRelationship) + " list"
		for _, key := range slices.Sorted(slices.Values(atom.Keys)) {
			field, _ := item.FindField(key)
			text += fmt.Sprintf(" %s=%v", key, field.Default)
		}
		return text
	case atom.Map == nil:
		return "missing"
	case atom.Map.ElementRelationship == smd.Atomic:
		return "atomic object"
	default:
		return "granular object"
	}
}
