package peers

import (
	"reflect"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	admissionv1beta1 "k8s.io/api/admission/v1beta1"
	apidiscoveryv2 "k8s.io/api/apidiscovery/v2"
	apidiscoveryv2beta1 "k8s.io/api/apidiscovery/v2beta1"
	imagepolicyv1alpha1 "k8s.io/api/imagepolicy/v1alpha1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	theirs "k8s.io/client-go/applyconfigurations"
	"k8s.io/client-go/kubernetes/scheme"
)

// client-go's scheme leaves out the groups that it has no client for.
func init() {
	rest := runtime.NewSchemeBuilder(admissionv1.AddToScheme, admissionv1beta1.AddToScheme,
		apidiscoveryv2.AddToScheme, apidiscoveryv2beta1.AddToScheme, imagepolicyv1alpha1.AddToScheme)
	utilruntime.Must(rest.AddToScheme(scheme.Scheme))
}

// kind holds both constructors of a built-in kind, and both Extract…From
// functions if client-go has one.
type kind struct {
	ourConstructor, theirConstructor any
	ourExtract, theirExtract         any
}

// builder is what the builder of every kind can do.
type builder interface {
	runtime.ApplyConfiguration
	GetAPIVersion() *string
	GetKind() *string
}

// construct calls a constructor with a name and a namespace, if it takes them.
func construct(constructor any) builder {
	f := reflect.ValueOf(constructor)
	arguments := []reflect.Value{reflect.ValueOf("web"), reflect.ValueOf("prod")}
	return f.Call(arguments[:f.Type().NumIn()])[0].Interface().(builder)
}

func (k kind) gvk() schema.GroupVersionKind {
	b := construct(k.theirConstructor)
	return schema.FromAPIVersionAndKind(*b.GetAPIVersion(), *b.GetKind())
}

func testName(gvk schema.GroupVersionKind) string {
	return gvk.Kind + "." + gvk.Version + "." + gvk.Group
}

func forEachKind(t *testing.T, test func(*testing.T, kind)) {
	for _, k := range builtInKinds {
		t.Run(testName(k.gvk()), func(t *testing.T) { test(t, k) })
	}
}

func TestEveryKindIsListed(t *testing.T) {
	listed := map[reflect.Type]bool{}
	for _, k := range builtInKinds {
		listed[reflect.TypeOf(construct(k.theirConstructor))] = true
	}
	for gvk := range scheme.Scheme.AllKnownTypes() {
		b, ok := theirs.ForKind(gvk).(builder)
		if ok && gvk.Kind != "DeleteOptions" && !listed[reflect.TypeOf(b)] {
			t.Errorf("builtInKinds lacks %v", gvk)
		}
	}
	t.Logf("%d kinds", len(listed))
}
