package generators_test

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/applygen/applygen/generators"
	"github.com/applygen/applygen/internal/testmodule"
)

// Each archive in testdata/shapes is an API package and a manifest that its
// builders must be able to produce.
func TestShapes(t *testing.T) {
	t.Parallel()
	m := testmodule.New(t, "example.com/shapes")
	shapes := archives(t, "shapes")
	var checks []testmodule.Kind
	var packages []string
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		m.Unpack(name, shapes[name])
		var sample struct{ Kind string }
		if err := json.Unmarshal([]byte(m.Read(name+"/sample.json")), &sample); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		packages = append(packages, "./"+name+"/v1")
		checks = append(checks, testmodule.Kind{Builders: name + "/v1", Name: sample.Kind, Sample: name + "/sample.json"})
	}
	generate(t, m, generators.Options{Packages: packages})
	m.CheckKinds("ac", checks)

	// With --compat some values stay API structs, which cannot be exact.
	generate(t, m, generators.Options{Packages: packages, OutputDir: "compat", Compat: true})
	m.CheckFormat("compat")
	m.Go("build", "./compat/...")
}
