package applier_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/applygen/applygen/apply/applier"
)

// form is one shape of tombstone in one place.
type form struct {
	name        string
	kind        kind
	subresource string
	// wrap puts a fragment in its place, at the %s.
	wrap string
	// fields has the field to remove and a neighbour that must stay.
	fields, tombstone string
	// path names the field in managedFields, and pointer in a JSON patch.
	path, pointer string
}

func forms() []form {
	const (
		podSpec   = `spec: {template: {spec: {%s}}}`
		container = `spec: {template: {spec: {containers: [{name: app, %s}]}}}`
		atPod     = ".spec.template.spec"
		toPod     = "/spec/template/spec"
		atApp     = atPod + `.containers[name="app"]`
	)
	all := []form{
		{"field", deployment, "", podSpec, `hostname: h, subdomain: s`, `hostname: {UNSET}`, atPod + ".hostname", toPod + "/hostname"},
		{"atomic list", deployment, "", container, `args: [a], command: [c]`, `args: {UNSET}`, atApp + ".args", toPod + "/containers/0/args"},
		{"struct", deployment, "", container, `livenessProbe: {tcpSocket: {port: 1}}, tty: true`, `livenessProbe: {UNSET}`, atApp + ".livenessProbe", toPod + "/containers/0/livenessProbe"},
		{"map entry", configMap, "", `data: {%s}`, `x: "1", z: "2"`, `x: {UNSET}`, ".data.x", "/data/x"},
		{"whole map", configMap, "", `{%s}`, `binaryData: {x: YQ==}, data: {z: "2"}`, `binaryData: {UNSET}`, ".binaryData", "/binaryData"},
		{"set item", deployment, "", `spec: {template: {metadata: {%s}}}`, `finalizers: [a.io/x, a.io/z]`, `finalizers: [{UNSET, value: a.io/x}]`, `.spec.template.metadata.finalizers[="a.io/x"]`, "/spec/template/metadata/finalizers/0"},
		{"keyed item", deployment, "", podSpec, `initContainers: [{name: x, image: i}, {name: z, image: i}]`, `initContainers: [{name: x, UNSET}]`, atPod + `.initContainers[name="x"]`, toPod + "/initContainers/0"},
		{"two keys", service, "", `spec: {ports: [%s]}`, `{name: x, port: 53}, {name: z, port: 53, protocol: UDP}`, `{port: 53, UNSET}`, `.spec.ports[port=53,protocol="TCP"]`, "/spec/ports/1"},
		{"nested", deployment, "", container, `ports: [{containerPort: 53}, {containerPort: 53, protocol: UDP}]`, `ports: [{containerPort: 53, UNSET}]`, atApp + `.ports[containerPort=53,protocol="TCP"]`, toPod + "/containers/0/ports/0"},

		{"field", pod, "status", `status: {%s}`, `message: m, reason: r`, `message: {UNSET}`, ".status.message", "/status/message"},
		{"struct", job, "status", `status: {%s}`, `uncountedTerminatedPods: {failed: [x]}, active: 1`, `uncountedTerminatedPods: {UNSET}`, ".status.uncountedTerminatedPods", "/status/uncountedTerminatedPods"},
		{"set item", job, "status", `status: {uncountedTerminatedPods: {%s}}`, `failed: [x, z]`, `failed: [{UNSET, value: x}]`, `.status.uncountedTerminatedPods.failed[="x"]`, "/status/uncountedTerminatedPods/failed/0"},
		{"map entry", node, "status", `status: {allocatable: {%s}}`, `cpu: "1", pods: "2"`, `cpu: {UNSET}`, ".status.allocatable.cpu", "/status/allocatable/cpu"},
		{"keyed item", deployment, "status", `status: {conditions: [%s]}`, `{type: X, status: "True"}, {type: Z, status: "True"}`, `{type: X, UNSET}`, `.status.conditions[type="X"]`, "/status/conditions/0"},
		{"nested", deployment, "status", `status: {conditions: [{type: X, %s}]}`, `status: "True", reason: r`, `reason: {UNSET}`, `.status.conditions[type="X"].reason`, "/status/conditions/0/reason"},
	}
	const owner = `{apiVersion: v1, kind: Secret, name: o, uid: %s}`
	for _, k := range []kind{configMap, gadget} {
		for _, f := range []form{
			{name: "field", fields: `generateName: g, labels: {z: z}`, tombstone: `generateName: {UNSET}`, path: ".generateName", pointer: "/generateName"},
			{name: "map entry", fields: `annotations: {a.io/x: x, z: z}`, tombstone: `annotations: {a.io/x: {UNSET}}`, path: ".annotations.a.io/x", pointer: "/annotations/a.io~1x"},
			{name: "set item", fields: `finalizers: [a.io/x, a.io/z]`, tombstone: `finalizers: [{UNSET, value: a.io/x}]`, path: `.finalizers[="a.io/x"]`, pointer: "/finalizers/0"},
			{name: "keyed item", fields: fmt.Sprintf("ownerReferences: ["+owner+", "+owner+"]", "x", "z"), tombstone: `ownerReferences: [{uid: x, UNSET}]`, path: `.ownerReferences[uid="x"]`, pointer: "/ownerReferences/0"},
		} {
			all = append(all, f.under(k, "metadata"))
		}
	}
	for _, root := range []string{"spec", "status"} {
		for _, f := range []form{
			{name: "field", fields: `text: x, tags: [z]`, tombstone: `text: {UNSET}`, path: ".text", pointer: "/text"},
			{name: "struct", fields: `engine: {name: x}, text: z`, tombstone: `engine: {UNSET}`, path: ".engine", pointer: "/engine"},
			{name: "field of a struct", fields: `box: {left: x, right: z}`, tombstone: `box: {left: {UNSET}}`, path: ".box.left", pointer: "/box/left"},
			{name: "map entry", fields: `entries: {x: x, z: z}`, tombstone: `entries: {x: {UNSET}}`, path: ".entries.x", pointer: "/entries/x"},
			{name: "field of a map entry", fields: `boxes: {k: {left: x, right: z}}`, tombstone: `boxes: {k: {left: {UNSET}}}`, path: ".boxes.k.left", pointer: "/boxes/k/left"},
			{name: "set item", fields: `tags: [x, z]`, tombstone: `tags: [{UNSET, value: x}]`, path: `.tags[="x"]`, pointer: "/tags/0"},
			{name: "keyed item", fields: `items: [{name: x, value: v}, {name: z}]`, tombstone: `items: [{name: x, UNSET}]`, path: `.items[name="x"]`, pointer: "/items/0"},
			{name: "whole list", fields: `items: [{name: x}], text: z`, tombstone: `items: {UNSET}`, path: `.items`, pointer: "/items"},
			{name: "two keys", fields: `ports: [{port: 53}, {port: 53, protocol: UDP}]`, tombstone: `ports: [{port: 53, UNSET}]`, path: `.ports[port=53,protocol="TCP"]`, pointer: "/ports/0"},
			{name: "nested", fields: `items: [{name: i, ports: [{port: 53}, {port: 53, protocol: UDP}]}]`, tombstone: `items: [{name: i, ports: [{port: 53, UNSET}]}]`, path: `.items[name="i"].ports[port=53,protocol="TCP"]`, pointer: "/items/0/ports/0"},
		} {
			all = append(all, f.under(gadget, root))
		}
	}
	return all
}

// spelt returns the path as the applier spells it, where a name with dots is quoted.
func (f form) spelt() string { return strings.Replace(f.path, ".a.io/x", `["a.io/x"]`, 1) }

func (f form) under(k kind, root string) form {
	f.kind, f.wrap, f.path, f.pointer = k, root+": {%s}", "."+root+f.path, "/"+root+f.pointer
	if root == "status" {
		f.subresource = root
	}
	return f
}

// setAs puts fields into the object with the given kind of ownership, and
// returns the owner.
func (s *subject) setAs(ownership, fields string) *applier.Owner {
	s.Helper()
	owner := &applier.Owner{Manager: "other", Operation: metav1.ManagedFieldsOperationApply, Subresource: s.subresource}
	if ownership != "update" {
		s.check(s.plainApply("other", fields))
		if ownership == "none" {
			s.disown("other")
			return nil
		}
		return owner
	}
	merged, err := s.send(types.ApplyPatchType, s.manifest(fields), metav1.PatchOptions{FieldManager: "other", DryRun: []string{metav1.DryRunAll}})
	s.check(err)
	merged.SetManagedFields(nil)
	_, err = s.resource.Update(s.Context(), merged, metav1.UpdateOptions{FieldManager: "other"}, strings.Fields(s.subresource)...)
	s.check(err)
	owner.Operation = metav1.ManagedFieldsOperationUpdate
	return owner
}

// afterRemoving asks the server what a direct removal would leave.
func (s *subject) afterRemoving(pointer string) *unstructured.Unstructured {
	s.Helper()
	patch := fmt.Appendf(nil, `[{"op":"remove","path":%q}]`, pointer)
	result, err := s.send(types.JSONPatchType, patch, metav1.PatchOptions{DryRun: []string{metav1.DryRunAll}})
	s.check(err)
	return result
}

func TestEveryForm(t *testing.T) {
	t.Parallel()
	for _, f := range forms() {
		for _, ownership := range []string{"apply", "update", "none"} {
			t.Run(fmt.Sprintf("%s/%s/%s/%s", f.kind.gvk.Kind, strings.Split(f.pointer, "/")[1], f.name, ownership), func(t *testing.T) {
				t.Parallel()
				testForm(existing(t, f.kind).insisting().on(f.subresource), f, ownership)
			})
		}
	}
}

func testForm(s *subject, f form, ownership string) {
	fields, tombstone := fmt.Sprintf(f.wrap, f.fields), fmt.Sprintf(f.wrap, f.tombstone)
	owner := s.setAs(ownership, fields)
	before, removed := s.get(), s.afterRemoving(f.pointer)
	var opts []applier.Option
	if owner != nil {
		_, err := s.apply("m", tombstone)
		s.wantConflicts(err, f.spelt()+" "+owner.String())
		opts = append(opts, applier.Force)
	}
	rehearsed := s.mustApply("m", tombstone, append(opts, applier.DryRun)...)
	s.wantUnwritten(before)

	result, requests := s.counted("m", tombstone, opts...)
	s.wantRequests(requests, "get", "patch", "apply", "patch")
	s.wantEqual("values", values(removed), values(result))
	wantOwnership := s.ownership(removed)
	wantOwnership[strings.TrimSuffix("m:unset/"+f.subresource, "/")] = []string{f.path}
	s.wantEqual("ownership", wantOwnership, s.ownership(result))
	s.wantEqual("dry run", s.state(result), s.state(rehearsed))

	_, requests = s.counted("m", tombstone)
	s.wantRequests(requests, "get", "apply")
	s.wantUnwritten(result)

	_, err := s.apply("other", fields)
	var conflict *applier.ConflictError
	held := applier.Conflict{Path: f.spelt(), Owner: applier.Owner{Manager: "m", Operation: metav1.ManagedFieldsOperationApply, Subresource: f.subresource, Tombstone: true}}
	if !errors.As(err, &conflict) || !slices.Contains(conflict.Conflicts, held) {
		s.Errorf("applying the field again gave %v, want a conflict with the tombstone", err)
	}

	_, requests = s.counted("m", "")
	s.wantRequests(requests, "apply", "patch")
	s.wantEqual("state after lifting", s.state(removed), s.state(s.get()))
}
