package fake_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/openapi3"
	"k8s.io/client-go/util/retry"
	"k8s.io/kube-openapi/pkg/spec3"
	"sigs.k8s.io/yaml"
)

type resourceFacts struct {
	Kind                  string
	Namespaced, HasStatus bool
}

func watchableResources(t *testing.T, c *cluster) map[string]resourceFacts {
	_, lists, err := discovery.NewDiscoveryClientForConfigOrDie(c.config).ServerGroupsAndResources()
	check(t, err)
	facts := map[string]resourceFacts{}
	for _, list := range lists {
		names := map[string]bool{}
		for _, r := range list.APIResources {
			names[r.Name] = true
		}
		for _, r := range list.APIResources {
			if slices.Contains(r.Verbs, "watch") {
				facts[list.GroupVersion+"/"+r.Name] = resourceFacts{r.Kind, r.Namespaced, names[r.Name+"/status"]}
			}
		}
	}
	return facts
}

func TestDiscoveryAgreesWithKubeAPIServer(t *testing.T) {
	apiserver, fakes := clusters(t)
	release := func(c *cluster) string {
		return must(discovery.NewDiscoveryClientForConfigOrDie(c.config).ServerVersion()).Minor
	}
	served := watchableResources(t, apiserver)
	delete(served, "apiregistration.k8s.io/v1/apiservices") // client-go has no type for it
	for _, c := range fakes {
		faked, sameRelease := watchableResources(t, c), release(c) == release(apiserver)
		for name, want := range served {
			got, ok := faked[name]
			if !sameRelease {
				got.HasStatus = want.HasStatus // kinds and subresources come with releases
			}
			if ok || sameRelease {
				wantEqual(t, name+" in "+c.name, want, got)
			}
		}
	}
}

func TestRESTMapperAgreesWithDiscovery(t *testing.T) {
	server := fakeFromCRD()
	discovered := connect("", server.Config(), nil).mapper
	describe := func(mapper meta.RESTMapper, k kind) (versions []string) {
		for _, m := range must(mapper.RESTMappings(k.gvk.GroupKind())) {
			versions = append(versions, m.Resource.String()+" "+string(m.Scope.Name()))
		}
		return versions
	}
	for _, k := range []kind{gadget, clusterRole, configMap} {
		wantEqual(t, k.gvk.Kind, describe(discovered, k), describe(server.RESTMapper(), k))
	}
}

// described returns what a server's OpenAPI document says of a manifest: the
// fields that its applier would own, and the paths of the kind's objects.
func described(t *testing.T, c *cluster, gvk schema.GroupVersionKind, manifest string) (fields string, paths []string) {
	var document *spec3.OpenAPI
	// kube-apiserver publishes a custom resource's schema a little after it serves it.
	check(t, retry.OnError(wait.Backoff{Steps: 600, Duration: 100 * time.Millisecond}, func(error) bool { return true }, func() (err error) {
		document, err = openapi3.NewRoot(discovery.NewDiscoveryClientForConfigOrDie(c.config).OpenAPIV3()).GVSpec(gvk.GroupVersion())
		return err
	}))
	obj := &unstructured.Unstructured{}
	check(t, json.Unmarshal(must(yaml.YAMLToJSON([]byte(manifest))), &obj.Object))
	obj.SetGroupVersionKind(gvk)
	value := must(must(managedfields.NewTypeConverter(document.Components.Schemas, false)).ObjectToTyped(obj))
	plural := must(c.mapper.RESTMapping(gvk.GroupKind(), gvk.Version)).Resource.Resource
	for path, operations := range document.Paths.Paths {
		if _, subresource, ok := strings.Cut(path, "/"+plural+"/{name}"); ok && operations.Patch != nil && subresource != "/scale" {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return must(value.ToFieldSet()).String(), paths
}

func TestOpenAPIAgreesWithKubeAPIServer(t *testing.T) {
	apiserver, fakes := clusters(t)
	const metadata = `metadata: {labels: {k: a}, finalizers: [a], ownerReferences: [{uid: a, name: a}]}` + "\n"
	for gvk, manifest := range map[schema.GroupVersionKind]string{
		configMap.gvk:   `data: {k: a}`,
		clusterRole.gvk: `rules: [{verbs: [get]}]`,
		deployment.gvk:  deploymentWith(`ports: [{containerPort: 1}], args: [a], resources: {limits: {cpu: 1}}`),
		gadget.gvk:      `spec: {size: 1, tags: [a], ports: [{port: 1}], engines: [{name: a}], boxes: {k: {left: a}}}`,

		{Group: "apps", Version: "v1", Kind: "ControllerRevision"}: `data: {any: {list: [1]}}`,
	} {
		wantFields, wantPaths := described(t, apiserver, gvk, metadata+manifest)
		for _, c := range fakes {
			fields, paths := described(t, c, gvk, metadata+manifest)
			wantEqual(t, "fields of a "+gvk.Kind+" in "+c.name, wantFields, fields)
			wantEqual(t, "paths in "+c.name, wantPaths, paths)
		}
	}
}
