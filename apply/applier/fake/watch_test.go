package fake_test

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes"
	"k8s.io/utils/ptr"

	"github.com/applygen/applygen/apply/applier/fake"
)

func take(t *testing.T, w watch.Interface, n int) (events []string) {
	t.Helper()
	defer w.Stop()
	for range n {
		event := <-w.ResultChan()
		obj, ok := event.Object.(*corev1.ConfigMap)
		if !ok {
			t.Fatalf("got %v after %v", event, events)
		}
		events = append(events, fmt.Sprint(event.Type, " ", obj.Name, " ", obj.Data))
	}
	return events
}

func TestListsAndWatchesAgreeWithKubeAPIServer(t *testing.T) {
	apiserver, fakes := clusters(t)
	namespace := fmt.Sprintf("watched-%d", names.Add(1))
	for _, c := range []*cluster{apiserver, fakes[0]} {
		ctx, core := t.Context(), kubernetes.NewForConfigOrDie(c.config).CoreV1()
		must(core.Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}, metav1.CreateOptions{}))
		configMaps := core.ConfigMaps(namespace)
		set := func(name, label, value string) {
			manifest := fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, labels: {set: %s}}, data: {k: %s}}`, name, label, value)
			must(configMaps.Patch(ctx, name, types.ApplyPatchType, []byte(manifest), metav1.PatchOptions{FieldManager: "m"}))
		}
		list := func(opts metav1.ListOptions) (names []string) {
			for _, item := range must(configMaps.List(ctx, opts)).Items {
				names = append(names, item.Name)
			}
			return names
		}
		selected := metav1.ListOptions{LabelSelector: "set=ours", TimeoutSeconds: ptr.To[int64](30)}
		set("b", "ours", "one")
		set("a", "other", "one")
		wantEqual(t, c.name, []string{"a", "b"}, list(metav1.ListOptions{}))
		wantEqual(t, c.name, []string{"b"}, list(selected))
		wantEqual(t, c.name, []string{"a"}, list(metav1.ListOptions{FieldSelector: "metadata.name=a"}))
		_, err := configMaps.List(ctx, metav1.ListOptions{FieldSelector: "data.k=one"})
		wantEqual(t, c.name, true, apierrors.IsBadRequest(err))

		resumed := selected
		resumed.ResourceVersion = must(configMaps.List(ctx, selected)).ResourceVersion
		live := must(configMaps.Watch(ctx, selected))
		wantEqual(t, c.name, watch.Added, (<-live.ResultChan()).Type)
		set("a", "ours", "two")
		set("a", "ours", "two")
		set("b", "ours", "two")
		set("a", "other", "three")
		check(t, configMaps.DeleteCollection(ctx, metav1.DeleteOptions{}, selected))
		want := []string{"ADDED a map[k:two]", "MODIFIED b map[k:two]", "DELETED a map[k:two]", "DELETED b map[k:two]"}
		wantEqual(t, c.name, want, take(t, live, len(want)))
		wantEqual(t, c.name, want, take(t, must(configMaps.Watch(ctx, resumed)), len(want)))
		wantEqual(t, c.name, []string{"a"}, list(metav1.ListOptions{}))
	}
}

func TestWatchMarksTheEndOfInitialEvents(t *testing.T) {
	configMaps := kubernetes.NewForConfigOrDie(must(fake.New(fake.WithObjects(settings()))).Config()).CoreV1().ConfigMaps("")
	w := must(configMaps.Watch(t.Context(), metav1.ListOptions{SendInitialEvents: ptr.To(true), AllowWatchBookmarks: true}))
	defer w.Stop()
	added, bookmark := <-w.ResultChan(), <-w.ResultChan()
	wantEqual(t, "events", []watch.EventType{watch.Added, watch.Bookmark}, []watch.EventType{added.Type, bookmark.Type})
	wantEqual(t, "bookmark", metav1.ObjectMeta{
		ResourceVersion: added.Object.(*corev1.ConfigMap).ResourceVersion,
		Annotations:     map[string]string{metav1.InitialEventsAnnotationKey: "true"},
	}, bookmark.Object.(*corev1.ConfigMap).ObjectMeta)
}

func TestWatchFromTooLongAgoExpires(t *testing.T) {
	configMaps := kubernetes.NewForConfigOrDie(must(fake.New()).Config()).CoreV1().ConfigMaps("")
	w := must(configMaps.Watch(t.Context(), metav1.ListOptions{ResourceVersion: "1"}))
	defer w.Stop()
	if event := <-w.ResultChan(); event.Type != watch.Error || !apierrors.IsResourceExpired(apierrors.FromObject(event.Object)) {
		t.Errorf("got %v", event)
	}
}
