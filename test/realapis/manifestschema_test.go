package realapis

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"golang.org/x/tools/txtar"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"
	"sigs.k8s.io/yaml"

	"github.com/applygen/applygen/apply"
	appsv1ac "github.com/applygen/applygen/applyconfigurations/apps/v1"
	corev1ac "github.com/applygen/applygen/applyconfigurations/core/v1"
	"github.com/applygen/applygen/generators"
	"github.com/applygen/applygen/internal/testmodule"
	"github.com/applygen/applygen/internal/testschema"
)

// validators judges manifests by one schema, with two libraries.
type validators struct {
	independent *jsonschema.Schema
	kubeOpenAPI *spec.Schema
}

func newValidators(t *testing.T, path string) validators {
	t.Helper()
	independent, err := jsonschema.NewCompiler().Compile(path)
	if err != nil {
		t.Fatal(err)
	}
	expanded, err := testschema.Read(path)
	if err != nil {
		t.Fatal(err)
	}
	return validators{independent, expanded}
}

func (v validators) check(t *testing.T, manifest []byte, valid bool) {
	t.Helper()
	exact, err := jsonschema.UnmarshalJSON(bytes.NewReader(manifest))
	var plain any
	if err := errors.Join(err, json.Unmarshal(manifest, &plain)); err != nil {
		t.Fatal(err)
	}
	if err := v.independent.Validate(exact); (err == nil) != valid {
		t.Errorf("jsonschema: got %v, want valid=%t for %s", err, valid, manifest)
	}
	if err := validate.AgainstSchema(v.kubeOpenAPI, plain, strfmt.Default); (err == nil) != valid {
		t.Errorf("kube-openapi: got %v, want valid=%t for %s", err, valid, manifest)
	}
}

func TestManifestSchema(t *testing.T) {
	t.Parallel()
	m := testmodule.New(t, "example.com/m")
	generate(t, m, "k8s.io/api/apps/v1")
	const file = "schemas/apps/deployment_v1.json"
	schema := newValidators(t, m.Path(file))
	if !strings.Contains(m.Read(file), "Number of desired pods.") {
		t.Error("the schema has no descriptions")
	}

	manifest, err := apply.Marshal(appsv1ac.Deployment("web", "prod").
		UnsetAnnotationsKey("a").WithLabels(map[string]string{"a": "b"}).UnsetFinalizersItem("example.com/old").UnsetOwnerReferencesItem("uid").
		WithSpec(appsv1ac.DeploymentSpec().WithReplicas(0).UnsetPaused().
			WithStrategy(appsv1ac.DeploymentStrategy().WithType(appsv1.RecreateDeploymentStrategyType).UnsetRollingUpdate()).
			WithTemplate(corev1ac.PodTemplateSpec().UnsetLabels().WithSpec(corev1ac.PodSpec().UnsetContainersItem("sidecar").UnsetNodeSelector().
				WithContainers(corev1ac.Container().WithName("web").ReplaceArgs().UnsetPortsItem(53, corev1.ProtocolUDP).
					WithPorts(corev1ac.ContainerPort().WithContainerPort(80).UnsetHostPort()))))))
	if err != nil {
		t.Fatal(err)
	}
	schema.check(t, manifest, true)
	if manifest, err = os.ReadFile(filepath.Join(testmodule.Root(), "testdata/bench/deployment-applied.json")); err != nil {
		t.Fatal(err)
	}
	schema.check(t, manifest, true)

	const head = "apiVersion: apps/v1\nkind: Deployment\n"
	pod := func(spec string) string {
		return head + "metadata: {name: a}\nspec: {template: {spec: {" + spec + "}}}"
	}
	for text, valid := range map[string]bool{
		head + "metadata: {name: a}":                                       true,
		pod("containers: [{name: a}]"):                                     true,
		pod("containers: [{name: a, ports: [{containerPort: 1, UNSET}]}]"): true,
		pod("dnsPolicy: Default"):                                          true,

		head:                                    false,
		head + "metadata: {}":                   false,
		head + "metadata: {name: {UNSET}}":      false,
		head + "metadata: {name: a}\nspecs: {}": false,
		head + "metadata: {name: a, finalizers: [{UNSET}]}":           false,
		head + "metadata: {name: a, labels: {UNSET, a: b}}":           false,
		"apiVersion: apps/v1\nkind: StatefulSet\nmetadata: {name: a}": false,
		pod("hostnmae: a"):                                        false,
		pod("hostname: 1"):                                        false,
		pod("hostname: {k8s_io__value: set}"):                     false,
		pod("dnsPolicy: Sometimes"):                               false,
		pod("securityContext: {UNSET, runAsUser: 1}"):             false,
		pod("nodeSelector: {a: {UNSET}}"):                         false,
		pod("tolerations: [{UNSET}]"):                             false,
		pod("tolerations: [{key: {UNSET}}]"):                      false,
		pod("containers: [{image: a}]"):                           false,
		pod("containers: [{UNSET}]"):                              false,
		pod("containers: [{name: {UNSET}}]"):                      false,
		pod("containers: [{name: a, image: b, UNSET}]"):           false,
		pod("containers: [{name: a, args: [{UNSET, value: a}]}]"): false,
		pod("containers: [{name: a, env: [{name: a, valueFrom: {fieldRef: {fieldPath: {UNSET}}}}]}]"): false,
	} {
		manifest, err := yaml.YAMLToJSON([]byte(strings.ReplaceAll(text, "UNSET", "k8s_io__value: unset")))
		if err != nil {
			t.Fatal(err)
		}
		schema.check(t, manifest, valid)
	}
}

func TestManifestSchemasAcceptEveryShape(t *testing.T) {
	t.Parallel()
	m := testmodule.New(t, "example.com/shapes")
	paths, _ := filepath.Glob(filepath.Join(testmodule.Root(), "testdata/shapes/*.txtar"))
	var names []string
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		names = append(names, strings.TrimSuffix(filepath.Base(path), ".txtar"))
		m.Unpack(names[len(names)-1], archive)
	}
	result, err := generators.Generate(t.Context(), generators.Options{Dir: m.Dir, Packages: []string{"./..."}, ManifestSchemaDir: "schemas"})
	if err != nil {
		t.Fatal(err)
	}
	if err := result.Write(t.Context()); err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			var sample unstructured.Unstructured
			manifest := []byte(m.Read(name + "/sample.json"))
			if err := sample.UnmarshalJSON(manifest); err != nil {
				t.Fatal(err)
			}
			kind := sample.GroupVersionKind()
			schema := newValidators(t, m.Path("schemas/"+kind.Group+"/"+strings.ToLower(kind.Kind)+"_"+kind.Version+".json"))
			schema.check(t, manifest, true)
			schema.check(t, bytes.Replace(manifest, []byte(`"spec"`), []byte(`"sepc"`), 1), !bytes.Contains(manifest, []byte(`"spec"`)))
		})
	}
}
