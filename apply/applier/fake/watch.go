package fake

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"
)

// selection is the objects that a list or watch is about.
type selection struct {
	address
	labels labels.Selector
	fields fields.Selector
}

func newSelection(at address, opts metav1.ListOptions) (s selection, err error) {
	s.address = at
	if s.labels, err = labels.Parse(opts.LabelSelector); err != nil {
		return s, badRequest("%v", err)
	}
	if s.fields, err = fields.ParseSelector(opts.FieldSelector); err != nil {
		return s, badRequest("%v", err)
	}
	for _, requirement := range s.fields.Requirements() {
		if !selectableFields(key{}).Has(requirement.Field) {
			return s, badRequest("the fake server cannot select by the field %s", requirement.Field)
		}
	}
	return s, nil
}

func selectableFields(k key) fields.Set {
	return fields.Set{"metadata.name": k.name, "metadata.namespace": k.namespace}
}

func (s selection) has(k key, obj *object) bool {
	return obj != nil && k.kind == s.kind.GroupKind() && (s.namespace == "" || s.namespace == k.namespace) &&
		s.fields.Matches(selectableFields(k)) && s.labels.Matches(labels.Set(obj.GetLabels()))
}

// watcher is the body of a watch. It follows the store's changes as it is read,
// so it needs no goroutine and a slow reader holds nobody up.
type watcher struct {
	server   *Server
	selected selection
	present  presenter
	ctx      context.Context
	cancel   context.CancelFunc
	revision int // the last one that was seen
	unread   bytes.Buffer
}

// start runs under the server's lock.
func (w *watcher) start(ctx context.Context, st *store, opts metav1.ListOptions) (err error) {
	w.revision = st.revision
	fromNow := opts.ResourceVersion == "" || opts.ResourceVersion == "0"
	if ptr.Deref(opts.SendInitialEvents, fromNow) {
		err = w.sendInitialEvents(st, opts.SendInitialEvents != nil)
	} else if !fromNow {
		if w.revision, err = strconv.Atoi(opts.ResourceVersion); err != nil {
			return badRequest("invalid resourceVersion %q", opts.ResourceVersion)
		}
	}
	if err != nil {
		return err
	}
	if seconds := ptr.Deref(opts.TimeoutSeconds, 0); seconds > 0 {
		w.ctx, w.cancel = context.WithTimeout(ctx, time.Duration(seconds)*time.Second)
	} else {
		w.ctx, w.cancel = context.WithCancel(ctx)
	}
	return nil
}

func (w *watcher) sendInitialEvents(st *store, markEnd bool) error {
	objects, err := st.list(w.selected)
	if err != nil {
		return err
	}
	for _, obj := range objects {
		if err := w.sendObject(watch.Added, obj); err != nil {
			return err
		}
	}
	if !markEnd {
		return nil
	}
	bookmark := w.selected.kind.empty()
	bookmark.SetResourceVersion(strconv.Itoa(st.revision))
	bookmark.SetAnnotations(map[string]string{metav1.InitialEventsAnnotationKey: "true"})
	return w.sendObject(watch.Bookmark, bookmark)
}

func (w *watcher) Read(p []byte) (int, error) {
	for w.unread.Len() == 0 {
		if w.ctx.Err() != nil {
			return 0, io.EOF
		}
		changed, err := w.catchUp()
		if err != nil {
			w.cancel()
			if err := w.send(watch.Error, statusOf(err)); err != nil {
				return 0, err
			}
		}
		if w.unread.Len() == 0 {
			select {
			case <-changed:
			case <-w.ctx.Done():
			}
		}
	}
	return w.unread.Read(p)
}

func (w *watcher) Close() error {
	w.cancel()
	return nil
}

// catchUp returns a channel that is closed when there is more to see.
func (w *watcher) catchUp() (<-chan struct{}, error) {
	w.server.mu.Lock()
	defer w.server.mu.Unlock()
	st := w.server.store
	oldest := st.revision - len(st.changes)
	if w.revision < oldest {
		return nil, apierrors.NewResourceExpired(fmt.Sprintf("too old resource version: %d (%d)", w.revision, oldest))
	}
	for ; w.revision < st.revision; w.revision++ {
		if err := w.sendChange(st.changes[w.revision-oldest], w.revision+1); err != nil {
			return nil, err
		}
	}
	if st.changed == nil {
		st.changed = make(chan struct{})
	}
	return st.changed, nil
}

func (w *watcher) sendChange(c change, revision int) error {
	switch was, is := w.selected.has(c.key, c.before), w.selected.has(c.key, c.after); {
	case was && is:
		return w.sendObject(watch.Modified, c.after)
	case is:
		return w.sendObject(watch.Added, c.after)
	case was:
		last := c.before.shallowCopy()
		last.SetResourceVersion(strconv.Itoa(revision))
		return w.sendObject(watch.Deleted, last)
	}
	return nil
}

func (w *watcher) sendObject(event watch.EventType, stored *object) error {
	obj, err := w.selected.kind.view(stored)
	if err != nil {
		return err
	}
	return w.send(event, w.present.object(obj.export()))
}

func (w *watcher) send(event watch.EventType, content any) error {
	return json.NewEncoder(&w.unread).Encode(map[string]any{"type": event, "object": content})
}
