package fake

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
)

const openAPIPath = "/openapi/v3"

// discover returns the document at a path that names no resource.
func discover(kinds catalog, path string) (any, error) {
	sorted := kinds.sorted()
	switch path = strings.TrimSuffix(path, "/"); path {
	case "/version":
		// The release whose behaviour the fake is compared with.
		return version.Info{Major: "1", Minor: "34", GitVersion: "v1.34.0+fake"}, nil
	case "/api":
		return metav1.APIVersions{TypeMeta: metav1.TypeMeta{Kind: "APIVersions"}, Versions: []string{"v1"}}, nil
	case "/apis":
		return groupList(sorted), nil
	case openAPIPath:
		return openAPIIndex(sorted), nil
	}
	path, isOpenAPI := strings.CutPrefix(path, openAPIPath)
	sorted = slices.DeleteFunc(sorted, func(k *kind) bool { return pathOf(k.GroupVersion()) != path })
	switch {
	case len(sorted) == 0:
		return nil, errNoRoute()
	case isOpenAPI:
		return openAPIDocument(sorted)
	}
	return resourceList(sorted), nil
}

func pathOf(gv schema.GroupVersion) string {
	if gv.Group == "" {
		return "/api/" + gv.Version
	}
	return "/apis/" + gv.String()
}

func groupList(kinds []*kind) metav1.APIGroupList {
	var groups []metav1.APIGroup
	for _, k := range kinds {
		if k.Group == "" {
			continue
		}
		v := metav1.GroupVersionForDiscovery{GroupVersion: k.GroupVersion().String(), Version: k.Version}
		if len(groups) == 0 || groups[len(groups)-1].Name != k.Group {
			groups = append(groups, metav1.APIGroup{Name: k.Group, PreferredVersion: v})
		}
		if group := &groups[len(groups)-1]; !slices.Contains(group.Versions, v) {
			group.Versions = append(group.Versions, v)
		}
	}
	return metav1.APIGroupList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "APIGroupList"}, Groups: groups}
}

func resourceList(kinds []*kind) metav1.APIResourceList {
	list := metav1.APIResourceList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "APIResourceList"}, GroupVersion: kinds[0].GroupVersion().String()}
	for _, k := range kinds {
		list.APIResources = append(list.APIResources, metav1.APIResource{
			Name: k.plural, SingularName: strings.ToLower(k.Kind), Namespaced: k.namespaced, Kind: k.Kind,
			Verbs: metav1.Verbs{"create", "delete", "deletecollection", "get", "list", "patch", "update", "watch"},
		})
		if k.hasStatus {
			list.APIResources = append(list.APIResources, metav1.APIResource{
				Name: k.plural + "/" + statusField, Namespaced: k.namespaced, Kind: k.Kind, Verbs: metav1.Verbs{"get", "patch", "update"},
			})
		}
	}
	return list
}

func mapperOf(kinds []*kind) meta.RESTMapper {
	var versions []schema.GroupVersion
	for _, k := range kinds {
		versions = append(versions, k.GroupVersion())
	}
	mapper := meta.NewDefaultRESTMapper(slices.Compact(versions))
	for _, k := range kinds {
		gv, scope := k.GroupVersion(), meta.RESTScopeRoot
		if k.namespaced {
			scope = meta.RESTScopeNamespace
		}
		mapper.AddSpecific(k.GroupVersionKind, gv.WithResource(k.plural), gv.WithResource(strings.ToLower(k.Kind)), scope)
	}
	return mapper
}

func openAPIIndex(kinds []*kind) map[string]any {
	paths := map[string]any{}
	for _, k := range kinds {
		path := pathOf(k.GroupVersion())
		paths[path[1:]] = map[string]string{"serverRelativeURL": openAPIPath + path}
	}
	return map[string]any{"paths": paths}
}

// openAPIDocument has the schemas of kinds, and the paths of their objects.
func openAPIDocument(kinds []*kind) (map[string]any, error) {
	schemas, err := definitionsOf(kinds)
	if err != nil {
		return nil, err
	}
	paths := map[string]any{}
	for _, k := range kinds {
		path := pathOf(k.GroupVersion())
		if k.namespaced {
			path += "/namespaces/{namespace}"
		}
		path += "/" + k.plural + "/{name}"
		operations := map[string]any{}
		for _, action := range []string{"get", "put", "patch"} {
			operations[action] = map[string]any{"x-kubernetes-action": action, kindExtension: kindTag(k.GroupVersionKind)}
		}
		if paths[path] = operations; k.hasStatus {
			paths[path+"/"+statusField] = operations
		}
	}
	return map[string]any{
		"openapi": "3.0.0", "info": map[string]string{"title": "Kubernetes", "version": "fake"},
		"paths": paths, "components": map[string]any{"schemas": schemas},
	}, nil
}
