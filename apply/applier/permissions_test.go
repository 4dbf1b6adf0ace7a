package applier_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/applygen/applygen/apply/applier"
	rbacv1ac "github.com/applygen/applygen/internal/testbuiltin/applyconfigurations/rbac/v1"
)

// account returns an applier for a user who may use the verbs on the resources
// of Gadgets, as in {"gadgets/status": {"patch"}}.
func account(t *testing.T, verbs map[string][]string) *applier.Applier {
	t.Helper()
	user, root := fmt.Sprint("user-", subjects.Add(1)), newApplier(t, "admin")
	role := rbacv1ac.Role(user, namespace).WithRules(rbacv1ac.PolicyRule().WithAPIGroups("").WithResources("configmaps").WithVerbs("get"))
	for resource, allowed := range verbs {
		role.WithRules(rbacv1ac.PolicyRule().WithAPIGroups(gadget.gvk.Group).WithResources(resource).WithVerbs(allowed...))
	}
	binding := rbacv1ac.RoleBinding(user, namespace).
		WithRoleRef(rbacv1ac.RoleRef().WithKind("Role").WithName(user)).WithSubjects(rbacv1ac.Subject().WithKind("User").WithName(user))
	for _, cfg := range []runtime.ApplyConfiguration{role, binding} {
		if _, err := root.Apply(t.Context(), cfg); err != nil {
			t.Fatal(err)
		}
	}
	config := rest.CopyConfig(restConfig)
	config.Impersonate.UserName = user
	// The authorizer learns of the role through a watch.
	probe := dynamic.NewForConfigOrDie(config).Resource(schema.GroupVersionResource{Version: "v1", Resource: "configmaps"}).Namespace(namespace)
	if err := wait.PollUntilContextTimeout(t.Context(), 20*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		_, err := probe.Get(ctx, "none", metav1.GetOptions{})
		return apierrors.IsNotFound(err), nil
	}); err != nil {
		t.Fatal(err)
	}
	a, err := applier.NewForConfig(config, "m")
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func TestLeastPermissions(t *testing.T) {
	t.Parallel()
	a := account(t, map[string][]string{"gadgets": {"get", "patch"}, "gadgets/status": {"patch"}})
	for _, root := range []string{"spec", "status"} {
		s := existing(t, gadget)
		if root == "status" {
			s = s.on(root)
		}
		s.update("old", root+`: {count: 1, tags: [t]}`)
		s.setAs("apply", root+`: {text: x}`)
		config := root + `: {count: 1, text: {UNSET}}`
		_, err := s.applyWith(a, config, applier.Force, applier.DryRun)
		s.check(err)
		_, err = s.applyWith(a, config, applier.Force, applier.Adopt("old"))
		s.check(err)
		s.want(root, `count: 1`)
		_, err = s.applyWith(a, root+`: {count: 1, text: lifted}`)
		s.check(err)
	}
	s := absent(t, gadget)
	_, err := s.applyWith(account(t, map[string][]string{"gadgets": {"get", "patch", "create"}}), `spec: {count: 1, text: {UNSET}}`)
	s.check(err)
	s.wantOwned("m:unset", ".spec.text")
}

func TestMissingPermission(t *testing.T) {
	t.Parallel()
	for want, tc := range map[string]struct {
		verbs map[string][]string
		root  string
	}{
		`cannot get resource "gadgets"`:          {map[string][]string{"gadgets": {"patch"}}, "spec"},
		`cannot patch resource "gadgets"`:        {map[string][]string{"gadgets": {"get"}, "gadgets/status": {"patch"}}, "status"},
		`cannot patch resource "gadgets/status"`: {map[string][]string{"gadgets": {"get", "patch"}}, "status"},
	} {
		s := existing(t, gadget)
		if tc.root == "status" {
			s = s.on(tc.root)
		}
		s.setAs("apply", tc.root+`: {count: 1, text: x}`)
		before := s.get()
		_, err := s.applyWith(account(t, tc.verbs), tc.root+`: {text: {UNSET}}`, applier.Force)
		if s.wantError(err, want); !apierrors.IsForbidden(err) {
			t.Errorf("got %v, want Forbidden", err)
		}
		s.wantEqual("state", s.state(before), s.state(s.get()))
	}
	s := absent(t, gadget)
	if _, err := s.applyWith(account(t, map[string][]string{"gadgets": {"get", "patch"}}), `spec: {count: 1, text: {UNSET}}`); !apierrors.IsForbidden(err) {
		t.Errorf("got %v, want Forbidden", err)
	}
}
