package generators_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/applygen/applygen/generators"
	"github.com/applygen/applygen/internal/testmodule"
)

var typeSeed = flag.Uint64("type-seed", 1, "seed of the made-up type declarations")

func TestRandomTypes(t *testing.T) {
	t.Parallel()
	m := testmodule.New(t, "example.com/random")
	var checks []testmodule.Kind
	for i := range uint64(16) {
		// Two fields with one JSON name are an error, so such a draw is
		// repeated. Any other refusal is a failure.
		dir := fmt.Sprintf("g%d/v1", i)
		for random := rand.New(rand.NewPCG(*typeSeed, i)); ; {
			m.Write("api/"+dir+"/types.go", makeUpPackage(random, i))
			_, err := tryGenerate(t, m, generators.Options{Packages: []string{"./api/" + dir}})
			if err == nil {
				break
			}
			if !strings.Contains(err.Error(), "both have the JSON name") {
				t.Fatalf("%v\n%s", err, m.Read("api/"+dir+"/types.go"))
			}
		}
		checks = append(checks, testmodule.Kind{Builders: dir, Name: "Widget"})
	}
	generate(t, m, generators.Options{})
	if m.CheckKinds("ac", checks); t.Failed() {
		if kept, err := os.MkdirTemp("", "applygen-types-"); err == nil && os.CopyFS(kept, os.DirFS(m.Dir)) == nil {
			t.Log("the made-up module is in", kept)
		}
	}
}

// typeMaker writes declarations. A type holds by value only those declared
// before it, and refers to any struct through pointers and collections.
type typeMaker struct {
	*rand.Rand
	source strings.Builder
	// declared holds all type names, and embeddable those of structs.
	declared, embeddable []string
	serial               int
}

const madeUpStructs = 8

func makeUpPackage(random *rand.Rand, group uint64) string {
	m := typeMaker{Rand: random}
	fmt.Fprintf(&m.source, `// +groupName=g%d.example.com
package v1

import (
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// +genclient
type Widget struct {
	metav1.TypeMeta
	metav1.ObjectMeta "json:\"metadata\""
	Spec S%d "json:\"spec\""
	Status *S%d "json:\"status\""
}

type Box[T any] struct{ Value T }
type Key string
type quantity = resource.Quantity
`, group, madeUpStructs-1, madeUpStructs-2)
	for i := range madeUpStructs {
		name := fmt.Sprint(m.pick("N", "n"), i)
		fmt.Fprintf(&m.source, "type %s %s %s\n", name, m.pick("", "", "="), m.expression(2))
		m.declared = append(m.declared, name)
		name = fmt.Sprint("S", i)
		fmt.Fprintf(&m.source, "type %s %s\n", name, m.structure(3))
		m.declared, m.embeddable = append(m.declared, name), append(m.embeddable, name)
	}
	return m.source.String()
}

func (m *typeMaker) pick(choices ...string) string { return choices[m.IntN(len(choices))] }

func (m *typeMaker) expression(depth int) string {
	if depth == 0 || m.IntN(4) == 0 {
		if len(m.declared) > 0 && m.IntN(2) == 0 {
			return m.pick(m.declared...)
		}
		return m.pick("string", "bool", "int32", "uint8", "float64", "[]byte", "any", "Key", "*metav1.Time", "*quantity", "metav1.LabelSelector")
	}
	switch m.IntN(8) {
	case 0:
		return m.structure(depth - 1)
	case 1:
		return "Box[" + m.expression(depth-1) + "]"
	case 2:
		return fmt.Sprint(m.pick("[]", "map[string]", "[]*"), "S", m.IntN(madeUpStructs))
	default:
		return m.pick("*", "[]", "[]", "[2]", "map[string]", "map[Key]", "map[int]") + m.expression(depth-1)
	}
}

func (m *typeMaker) structure(depth int) string {
	var fields, names []string
	for range 1 + m.IntN(4) {
		// Few names make for shadowing and for clashes with generated methods.
		name := m.pick("A", "B", "C", "Name", "Kind", "WithA", "AKey", "DeepCopy", "hidden")
		field := name + " " + m.expression(depth)
		if len(m.embeddable) > 0 && m.IntN(4) == 0 {
			name = m.pick(m.embeddable...)
			field = m.pick("", "*") + name
		}
		if m.serial++; !slices.Contains(names, name) {
			tag := m.pick("", "", "a", fmt.Sprint("f", m.serial), fmt.Sprint("f-", m.serial)) + m.pick("", ",omitempty", ",omitzero", ",string", ",inline")
			names, fields = append(names, name), append(fields, field+m.pick("", " `json:\""+tag+"\"`", " `json:\""+tag+"\"`"))
		}
	}
	return "struct {\n" + strings.Join(fields, "\n") + "\n}"
}
