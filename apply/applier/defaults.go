package applier

import (
	"encoding/base64"
	"maps"

	corev1 "k8s.io/api/core/v1"

	"github.com/applygen/applygen/internal/schema"
)

// withDefaults returns a copy of merged with what the server would add to it.
func (r *request) withDefaults(merged, live map[string]any) map[string]any {
	merged = copyValue(merged, keepNulls).(map[string]any)
	if !r.topology.BuiltIn {
		fillDeclared(merged, r.topology)
		return merged
	}
	if r.target.Kind == corev1.SchemeGroupVersion.WithKind("Secret") {
		foldStringData(merged)
	}
	fillBuiltIn(merged, live, r.topology)
	return merged
}

// fillDeclared adds a custom resource's defaults, which are all in its schema.
func fillDeclared(v any, t *schema.Type) {
	if t = t.Resolve(); t == nil {
		return
	}
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			fillDeclared(item, t.Items)
		}
	case map[string]any:
		for _, field := range t.Fields {
			if _, present := v[field.Name]; present {
				continue
			}
			if declared, ok := declaredDefault(field); ok {
				v[field.Name] = declared
			}
		}
		for name, member := range v {
			fillDeclared(member, t.Child(name))
		}
	}
}

// fillBuiltIn adds only defaults that live has a field for, because the server
// may be of another release than the schema.
func fillBuiltIn(merged, live any, t *schema.Type) {
	if t.Resolve() == nil {
		return
	}
	switch merged := merged.(type) {
	case []any:
		live, _ := live.([]any)
		for i := range min(len(merged), len(live)) {
			fillBuiltIn(merged[i], live[i], t.Item())
		}
	case map[string]any:
		live, _ := live.(map[string]any)
		for name, liveMember := range live {
			if _, present := merged[name]; !present {
				if known := codedDefault(t.Resolve().Name, name, merged); known != nil {
					merged[name] = known
				} else if declared, ok := declaredDefault(t.Child(name)); ok {
					merged[name] = declared
				}
			}
			fillBuiltIn(merged[name], liveMember, t.Child(name))
		}
	}
}

// foldStringData does what a server does with a Secret's write-only field.
func foldStringData(secret map[string]any) {
	plain, _ := secret["stringData"].(map[string]any)
	if len(plain) == 0 {
		return
	}
	data := map[string]any{}
	if old, ok := secret["data"].(map[string]any); ok {
		maps.Copy(data, old)
	}
	for key, v := range plain {
		text, _ := v.(string)
		data[key] = base64.StdEncoding.EncodeToString([]byte(text))
	}
	secret["data"] = data
	delete(secret, "stringData")
}

type nullPolicy bool

const keepNulls, dropNulls nullPolicy = true, false

// copyValue copies an unstructured value. Unlike runtime.DeepCopyJSON it does
// not panic on a scalar of an unusual type.
func copyValue(v any, nulls nullPolicy) any {
	switch v := v.(type) {
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = copyValue(item, nulls)
		}
		return items
	case map[string]any:
		object := make(map[string]any, len(v))
		for name, member := range v {
			if member != nil || nulls == keepNulls {
				object[name] = copyValue(member, nulls)
			}
		}
		return object
	}
	return v
}
