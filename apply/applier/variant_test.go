package applier_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/utils/ptr"
)

// variant is a copy of the Gadget's CRD in a group of its own, which a test may change.
type variant struct {
	*testing.T
	kind
}

func newVariant(t *testing.T, edits ...string) variant {
	v := variant{t, gadget}
	v.gvk.Group = fmt.Sprintf("v%d.example.com", subjects.Add(1))
	v.install(true, edits...)
	return v
}

// install applies the CRD, with pairs of old and new text replaced.
func (v variant) install(withV2 bool, edits ...string) {
	v.Helper()
	data, err := os.ReadFile("testdata/gadgets.yaml")
	if err != nil {
		v.Fatal(err)
	}
	text := strings.NewReplacer(append(edits, gadget.gvk.Group, v.gvk.Group)...).Replace(string(data))
	if !withV2 {
		text, _, _ = strings.Cut(text, "  - name: v2")
	}
	crds := admin.Resource(schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"})
	if _, err := crds.Patch(v.Context(), "gadgets."+v.gvk.Group, types.ApplyPatchType, []byte(text), metav1.PatchOptions{FieldManager: "test", Force: ptr.To(true)}); err != nil {
		v.Fatal(err)
	}
	resources := discovery.NewDiscoveryClientForConfigOrDie(restConfig)
	if err := wait.PollUntilContextTimeout(v.Context(), 50*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		_, err := admin.Resource(schema.GroupVersionResource{Group: v.gvk.Group, Version: "v2", Resource: "gadgets"}).List(ctx, metav1.ListOptions{})
		groups, _ := resources.ServerGroups()
		for i := 0; groups != nil && i < len(groups.Groups); i++ {
			if group := groups.Groups[i]; group.Name == v.gvk.Group {
				return withV2 == (len(group.Versions) == 2) && (withV2 && err == nil || !withV2 && apierrors.IsNotFound(err)), nil
			}
		}
		return false, nil
	}); err != nil {
		v.Fatal(err)
	}
}
