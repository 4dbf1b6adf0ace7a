package fake

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/applygen/applygen/apply/applier"
)

// transport answers HTTP requests within the process.
type transport struct{ server *Server }

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) {
	x := exchange{Request: r, server: t.server, dryRun: r.URL.Query().Has("dryRun"), code: http.StatusOK}
	if r.Body != nil {
		defer r.Body.Close()
		var err error
		if x.body, err = io.ReadAll(r.Body); err != nil {
			return nil, err
		}
	}
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	reply, err := x.answer()
	if err != nil {
		status := statusOf(err)
		reply, x.code = status, int(status.Code)
	}
	response := &http.Response{StatusCode: x.code, Header: http.Header{"Content-Type": {runtime.ContentTypeJSON}}, ContentLength: -1, Request: r}
	if stream, ok := reply.(*watcher); ok {
		response.Body = stream
		return response, nil
	}
	text, err := json.Marshal(reply)
	if err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(text))
	return response, nil
}

var statusType = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}

func statusOf(err error) metav1.Status {
	status := asStatusError(err).ErrStatus
	status.TypeMeta = statusType
	return status
}

// exchange is one HTTP request.
type exchange struct {
	*http.Request
	server      *Server
	body        []byte
	target      applier.Target
	subresource string
	dryRun      bool
	code        int
}

// answer returns a watcher, or a value to encode.
func (x *exchange) answer() (any, error) {
	kinds := x.server.catalog()
	gv, rest := splitPath(x.URL.Path)
	if len(rest) == 0 {
		return discover(kinds, x.URL.Path)
	}
	if len(rest) > 2 && rest[0] == "namespaces" && kinds.byResource(gv, rest[2]) != nil {
		x.target.Namespace, rest = rest[1], rest[2:]
	}
	k := kinds.byResource(gv, rest[0])
	if k == nil || !k.namespaced && x.target.Namespace != "" {
		return nil, errNoRoute()
	}
	x.target.Kind = k.GroupVersionKind
	if len(rest) == 1 {
		return x.answerForCollection()
	}
	if k.namespaced && x.target.Namespace == "" {
		return nil, errNoRoute()
	}
	x.target.Name, x.subresource = rest[1], strings.Join(rest[2:], "/")
	return x.answerForObject()
}

// splitPath returns the version that a path starts with, if any, and what follows.
func splitPath(path string) (schema.GroupVersion, []string) {
	switch parts := strings.Split(strings.Trim(path, "/"), "/"); {
	case len(parts) >= 2 && parts[0] == "api":
		return schema.GroupVersion{Version: parts[1]}, parts[2:]
	case len(parts) >= 3 && parts[0] == "apis":
		return schema.GroupVersion{Group: parts[1], Version: parts[2]}, parts[3:]
	}
	return schema.GroupVersion{}, nil
}

func (x *exchange) answerForObject() (any, error) {
	switch {
	case x.Method == http.MethodGet:
		return x.call("get", (*store).get)
	case x.Method == http.MethodPut:
		var opts metav1.UpdateOptions
		if err := cmp.Or(x.checkJSON(), x.readQuery(&opts)); err != nil {
			return nil, err
		}
		opts.FieldManager = x.manager()
		return x.call("update", func(st *store, at address) (*object, error) { return st.update(at, x.body, opts) })
	case x.Method == http.MethodPatch:
		return x.patch()
	case x.Method == http.MethodDelete && x.subresource == "":
		opts, err := x.deleteOptions()
		if err != nil {
			return nil, err
		}
		last, err := x.server.delete(x.Context(), x.target, opts)
		if err != nil || len(last.GetFinalizers()) == 0 {
			return metav1.Status{TypeMeta: statusType, Status: metav1.StatusSuccess}, err
		}
		return x.presenter().object(last), nil
	}
	return nil, x.errMethod()
}

func (x *exchange) patch() (any, error) {
	var opts metav1.PatchOptions
	if err := x.readQuery(&opts); err != nil {
		return nil, err
	}
	patchType := types.PatchType(x.mediaType())
	if patchType != types.ApplyPatchType {
		opts.FieldManager = x.manager()
	}
	return x.call(patchVerb(patchType), func(st *store, at address) (*object, error) {
		if st.objects[at.key()] == nil {
			x.code = http.StatusCreated
		}
		return st.patch(at, patchType, x.body, opts)
	})
}

func (x *exchange) answerForCollection() (any, error) {
	if x.Method == http.MethodPost {
		var opts metav1.CreateOptions
		if err := cmp.Or(x.checkJSON(), x.readQuery(&opts)); err != nil {
			return nil, err
		}
		opts.FieldManager, x.code = x.manager(), http.StatusCreated
		return x.call("create", func(st *store, at address) (*object, error) { return st.create(at, x.body, opts) })
	}
	var opts metav1.ListOptions
	if err := x.readQuery(&opts); err != nil {
		return nil, err
	}
	switch {
	case x.Method == http.MethodGet && opts.Watch:
		return x.callForSelection("watch", opts, func(st *store, selected selection) (any, error) {
			w := &watcher{server: x.server, selected: selected, present: x.presenter()}
			return w, w.start(x.Context(), st, opts)
		})
	case x.Method == http.MethodGet:
		return x.callForSelection("list", opts, func(st *store, selected selection) (any, error) {
			objects, err := st.list(selected)
			return x.presenter().list(selected.kind, objects, st.revision), err
		})
	case x.Method == http.MethodDelete:
		return x.deleteCollection(opts)
	}
	return nil, x.errMethod()
}

func (x *exchange) deleteCollection(listOpts metav1.ListOptions) (any, error) {
	opts, err := x.deleteOptions()
	if err != nil {
		return nil, err
	}
	x.dryRun = len(opts.DryRun) > 0
	return x.callForSelection("deletecollection", listOpts, func(st *store, selected selection) (any, error) {
		if selected.kind.namespaced && selected.namespace == "" {
			return nil, x.errMethod()
		}
		objects, err := st.list(selected)
		for i := 0; err == nil && i < len(objects); i++ {
			_, err = st.delete(address{kind: selected.kind, namespace: selected.namespace, name: objects[i].GetName()}, opts)
		}
		return x.presenter().list(selected.kind, objects, st.revision), err
	})
}

func (x *exchange) request(verb string) Request {
	return Request{Verb: verb, Target: x.target, Subresource: x.subresource, DryRun: x.dryRun}
}

func (x *exchange) call(verb string, do func(*store, address) (*object, error)) (any, error) {
	result, err := x.server.call(x.Context(), x.request(verb), do)
	if err != nil {
		return nil, err
	}
	return x.presenter().object(result), nil
}

func (x *exchange) callForSelection(verb string, opts metav1.ListOptions, do func(*store, selection) (any, error)) (reply any, err error) {
	err = x.server.serveSelection(x.Context(), x.request(verb), opts, func(st *store, selected selection) (err error) {
		reply, err = do(st, selected)
		return err
	})
	return reply, err
}

func (x *exchange) readQuery(opts runtime.Object) error {
	if err := scheme.ParameterCodec.DecodeParameters(x.URL.Query(), schema.GroupVersion{Version: "v1"}, opts); err != nil {
		return badRequest("%v", err)
	}
	return nil
}

func (x *exchange) deleteOptions() (opts metav1.DeleteOptions, err error) {
	if len(x.body) == 0 {
		err = x.readQuery(&opts)
	} else if err = json.Unmarshal(x.body, &opts); err != nil {
		err = cmp.Or(x.checkJSON(), badRequest("%v", err))
	}
	return opts, err
}

func (x *exchange) mediaType() string {
	mediaType, _, _ := strings.Cut(x.Header.Get("Content-Type"), ";")
	return mediaType
}

func (x *exchange) checkJSON() error {
	if mediaType := x.mediaType(); mediaType != "" && mediaType != runtime.ContentTypeJSON {
		return errMediaType(mediaType)
	}
	return nil
}

func (x *exchange) manager() string {
	program, _, _ := strings.Cut(x.UserAgent(), "/")
	return cmp.Or(x.URL.Query().Get("fieldManager"), program)
}

func (x *exchange) errMethod() error {
	return failure(http.StatusMethodNotAllowed, metav1.StatusReasonMethodNotAllowed, "%s is not allowed on %s", x.Method, x.URL.Path)
}

func (x *exchange) presenter() presenter {
	return presenter{metadataOnly: strings.Contains(x.Header.Get("Accept"), "as="+partialKind)}
}

const partialKind = "PartialObjectMetadata"

// presenter gives objects the shape that a client asks for.
type presenter struct{ metadataOnly bool }

func (p presenter) object(obj *unstructured.Unstructured) map[string]any {
	if p.metadataOnly {
		return map[string]any{"apiVersion": metav1.SchemeGroupVersion.String(), "kind": partialKind, metadataField: obj.Object[metadataField]}
	}
	return obj.Object
}

func (p presenter) list(k *kind, objects []*object, revision int) map[string]any {
	items := make([]any, len(objects))
	for i, obj := range objects {
		items[i] = p.object(obj.export())
	}
	gvk := k.GroupVersionKind
	if p.metadataOnly {
		gvk = metav1.SchemeGroupVersion.WithKind(partialKind)
	}
	return map[string]any{
		"apiVersion": gvk.GroupVersion().String(), "kind": gvk.Kind + "List",
		metadataField: metav1.ListMeta{ResourceVersion: strconv.Itoa(revision)}, "items": items,
	}
}
