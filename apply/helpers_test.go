package apply_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/yaml"

	"github.com/applygen/applygen/apply"
	widgetac "github.com/applygen/applygen/internal/testapi/applyconfiguration/testapi/v1"
)

type (
	widgetBuilder = widgetac.WidgetApplyConfiguration
	specBuilder   = widgetac.WidgetSpecApplyConfiguration
	partBuilder   = widgetac.PartApplyConfiguration
	portBuilder   = widgetac.PortApplyConfiguration
	limitsBuilder = widgetac.LimitsApplyConfiguration
	nodeBuilder   = widgetac.NodeApplyConfiguration

	stringMap = map[string]string
)

var (
	spec   = widgetac.WidgetSpec
	limits = widgetac.Limits
)

// widgetIdentity is the start of the manifest of widget().
const widgetIdentity = "apiVersion: test.applygen.example.com/v1, kind: Widget"

func widget() *widgetBuilder         { return widgetac.Widget("w", "ns") }
func part(name string) *partBuilder  { return widgetac.Part().WithName(name) }
func port(number int32) *portBuilder { return widgetac.Port().WithPort(number) }

// failer is what testing.T and rapid.T have in common.
type failer interface {
	Helper()
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

func check(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("unexpected error: %v", err)
	}
}

func marshal(t failer, cfg any) string {
	t.Helper()
	text, err := apply.Marshal(cfg)
	check(t, err)
	return string(text)
}

func readFile(t failer, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	check(t, err)
	return data
}

// expand lets a test's manifest say UNSET for the marker's key and value.
func expand(manifest string) string {
	return strings.ReplaceAll(manifest, "UNSET", "k8s_io__value: unset")
}

// parse reads JSON or YAML without the code under test.
func parse(t failer, manifest string) (content map[string]any) {
	t.Helper()
	keepDigits := func(d *json.Decoder) *json.Decoder { d.UseNumber(); return d }
	check(t, yaml.UnmarshalStrict([]byte(expand(manifest)), &content, keepDigits))
	return content
}

func wantEqual(t failer, what string, want, got any, options ...cmp.Option) {
	t.Helper()
	if diff := cmp.Diff(want, got, options...); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func wantManifest(t failer, cfg any, want string) {
	t.Helper()
	wantEqual(t, "manifest", parse(t, want), parse(t, marshal(t, cfg)))
}

func wantError(t failer, err error, fragments ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("got no error, want one with %q", fragments)
	}
	for _, fragment := range fragments {
		if !strings.Contains(err.Error(), fragment) {
			t.Errorf("the error lacks %q: %.500v", fragment, err)
		}
	}
}

func tombstones(t failer, cfg any) (paths []string) {
	t.Helper()
	set, err := apply.Tombstones(cfg)
	check(t, err)
	set.Iterate(func(path fieldpath.Path) { paths = append(paths, path.String()) })
	slices.Sort(paths)
	return paths
}

// everyForm reads the stored manifest that has every form of the marker.
func everyForm(t testing.TB) *widgetBuilder {
	t.Helper()
	w := new(widgetBuilder)
	check(t, apply.Unmarshal(readFile(t, "testdata", "every-form.yaml"), w))
	return w
}
