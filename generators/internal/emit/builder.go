package emit

import (
	"strconv"
	"strings"

	"github.com/applygen/applygen/generators/internal/model"
	"github.com/applygen/applygen/internal/marker"
)

// builderPrinter prints the file of one builder.
type builderPrinter struct {
	*file
	*model.Builder
	name string
}

func (e emitter) builderFile(pkg *model.Package, builder *model.Builder) []byte {
	p := builderPrinter{e.newFile(pkg.Path), builder, builder.Type.Obj().Name()}
	p.qualifier(runtimePackage)
	p.declaration()
	p.constructor()
	p.aliases()
	p.conversions()
	for _, setter := range builder.Setters {
		p.setter(setter)
	}
	p.fixedMethods()
	return p.bytes("", pkg.Name)
}

func (p builderPrinter) declaration() {
	doc := []string{p.name + " builds a " + p.Struct.Name + " for server-side apply."}
	if described := p.Struct.Described; described != nil && described.Kind == "" {
		doc[0] = p.name + " builds " + described.Names[0].Path + " for server-side apply."
	}
	if prose := model.Prose(p.Struct.Source.CommentLines); len(prose) > 0 {
		doc = append(append(doc, ""), prose...)
	}
	p.printf("\n")
	p.docComment(doc)
	p.printf("type %s struct {\n", p.name)
	for _, member := range p.Members {
		p.comment("\t", model.Prose(member.Field.Doc))
		if p.printf("\t"); member.Embeds == nil {
			p.printf("%s ", member.Name)
		}
		p.printf("%s `json:%q`\n\n", p.typeName(member.Type), member.Tag)
	}
	p.printf("\t// %s is written by the Unset and Null methods.\n", p.StateField)
	// To controller-gen the marker and "inline" make this no property. encoding/json ignores both.
	p.printf("\t// +kubebuilder:validation:Schemaless\n")
	p.printf("\t%s %s.State `json:\"%s%s,omitzero,inline\"`\n}\n", p.StateField, p.qualifier(p.internalPackage()), marker.StatePrefix, p.Struct.SchemaName)
}

func (p builderPrinter) constructor() {
	kind := p.Struct.Kind
	if kind == nil {
		p.printf("\n// %s returns an empty builder.\nfunc %[1]s() *%s {\n\treturn &%[2]s{}\n}\n", p.Constructor, p.name)
		return
	}
	parameters := map[model.Scope]string{model.Namespaced: "name, namespace string", model.Cluster: "name string"}[kind.Scope]
	p.printf("\n// %s returns a builder with only its identity set.\nfunc %[1]s(%s) *%s {\n", p.Constructor, parameters, p.name)
	p.printf("\treturn new(%s).WithKind(%q).WithAPIVersion(%q)", p.name, kind.Name, kind.APIVersion)
	if kind.Scope != model.Unscoped {
		p.printf(".WithName(name)")
	}
	if kind.Scope == model.Namespaced {
		p.printf(".WithNamespace(namespace)")
	}
	p.printf("\n}\n")
}

func (p builderPrinter) conversions() {
	if p.From == "" {
		if len(p.Extractors) > 0 {
			p.extractors(p.qualifier(unstructuredPackage)+".Unstructured", "ExtractUnstructured")
		}
		return
	}
	source := p.typeName(p.Struct.Source.GoType)
	p.printf(`
// %s returns a builder with the fields that obj sets, sharing nothing with it.
func %[1]s(obj *%s) *%s {
	b := &%[3]s{}
	applyimpl.From(b, obj)
	return b
}
`, p.From, source, p.name)
	p.extractors(source, "Extract")
}

// extractors prints the functions that pass a *source to a function of the runtime.
func (p builderPrinter) extractors(source, function string) {
	var general string
	for _, extractor := range p.Extractors {
		if extractor.TakesSubresource {
			general = extractor.Name
		}
	}
	for _, extractor := range p.Extractors {
		if extractor.TakesSubresource {
			p.printf(`
// %s is like %s for any subresource.
func %[1]s(obj *%[3]s, fieldManager, subresource string) (*%s, error) {
	b := &%[4]s{}
	if err := applyimpl.%s(b, obj, fieldManager, subresource, %t); err != nil {
		return nil, err
	}
	return b, nil
}
`, extractor.Name, p.Extractors[0].Name, source, p.name, function, p.Struct.Kind.Scope == model.Namespaced)
			continue
		}
		if extractor.Subresource == "" {
			p.printf("\n// %s returns what fieldManager has applied to obj, tombstones included.\n", extractor.Name)
			p.printf("// The error wraps apply.ErrNoManagedFields if obj's managedFields were stripped.\n")
		} else {
			p.printf("\n// %s is like %s for the subresource %q.\n", extractor.Name, p.Extractors[0].Name, extractor.Subresource)
		}
		p.printf("func %s(obj *%s, fieldManager string) (*%s, error) {\n\treturn %s(obj, fieldManager, %q)\n}\n",
			extractor.Name, source, p.name, general, extractor.Subresource)
	}
}

// method prints a method that returns its receiver.
func (p builderPrinter) method(name, doc, parameters string, statements ...string) {
	if name == "" {
		return
	}
	for _, text := range [...]string{"\n// ", name, " ", doc, "\nfunc (b *", p.name, ") ", name, "(", parameters, ") *", p.name, " {\n"} {
		p.body.WriteString(text)
	}
	for _, statement := range statements {
		p.body.WriteString("\t" + statement + "\n")
	}
	p.body.WriteString("\treturn b\n}\n")
}

func (p builderPrinter) setter(s *model.Setter) {
	field, argument := strings.Join(s.Path, "."), p.typeName(s.Argument)
	if s.Field.IsUndeclared() {
		field = "the undeclared properties"
	}
	call := func(function string, arguments ...string) string {
		return "applyimpl." + function + "(" + strings.Join(append([]string{"b", strconv.Quote(strings.Join(s.Path, ","))}, arguments...), ", ") + ")"
	}
	value := map[model.Style]string{model.SetsValue: "&value", model.SetsBuilder: "value"}[s.Style]
	p.with(s, field, value, call)
	parameter, assignment := "value "+argument, call("Set", value)
	if s.Item != nil {
		parameter, assignment = "values ..."+p.typeName(s.Item), call("Replace", "values")
		p.method(s.Replace, "replaces "+field+". With no values it is sent empty.", parameter, assignment)
	} else if s.MapKey != nil {
		parameter, assignment = "entries "+argument, call("Replace", "entries")
		p.method(s.Replace, "replaces "+field+". With no entries it is sent empty.", parameter, assignment)
	}
	p.method(s.Only, "sets "+field+", and says that the other members of its one-of must not exist.", parameter, assignment, call("Only"))
	p.method(s.Edit, "edits "+field+" in place, creating it if absent.", "edit func("+argument+")", call("Edit", "edit"))
	p.method(s.Null, "sends null for "+field+".", "", call("Null"))
	unsetDoc := "says that " + field + " must not exist."
	if s.IsServerSet {
		unsetDoc += "\n//\n// Deprecated: The server sets this field, so the applier refuses a tombstone on it."
	}
	p.method(s.Unset, unsetDoc, "", call("Unset"))
	if s.UnsetKey != "" {
		p.method(s.UnsetKey, "says that these entries of "+field+" must not exist.", "keys ..."+p.typeName(s.MapKey), call("UnsetKeys", "keys"))
	}
	if s.EditItem != "" || s.UnsetItem != "" {
		p.itemMethods(s, field, call)
	}
	if s.Selector != nil {
		p.printf("\n// If this does not compile, the mapped builder does not match its API type.\n")
		p.printf("func _(b *%s) *%s {\n\treturn &b.%s\n}\n", p.name, p.typeName(s.Stored), strings.Join(s.Selector, "."))
	}
}

// with prints the commonest method, which needs no reflection where the model has an Access.
func (p builderPrinter) with(s *model.Setter, field, value string, call func(string, ...string) string) {
	argument := p.typeName(s.Argument)
	doc, parameter, statements := "sets "+field+".", "value "+argument, []string{call("Set", value)}
	switch s.Style {
	case model.Appends:
		doc, parameter, statements = "appends to "+field+".", "values ..."+argument, []string{call("Add", "values")}
	case model.Merges:
		doc, parameter, statements = "merges entries into "+field+".", "entries "+argument, []string{call("Add", "entries")}
	}
	if a := s.Access; a != nil {
		target, state := strings.Join(append([]string{"b"}, a.Outer...), "."), "&b."+strings.Join(a.State, ".")+".State"
		if a.InPointer {
			target = "applyimpl.Open(&" + target + ")"
		}
		target += "." + a.Field
		path := strconv.Quote(strings.Join(s.Path, ","))
		// Adding nothing must not create the builder that holds the collection.
		ifAny := func(elements, statement string) []string {
			if !a.InPointer {
				return []string{statement}
			}
			return []string{"if len(" + elements + ") > 0 {", "\t" + statement, "}"}
		}
		// Inlined into another package, a call of a generic function moves its arguments to the heap.
		const noInline = "\n//\n//go:noinline"
		switch {
		case s.Style == model.Appends && !s.IsPointer && s.ItemIsBuilder:
			doc, statements = doc+noInline, ifAny("values", call("AppendBuilders", state, "&"+target, "values"))
		case s.Style == model.Appends && !s.IsPointer && len(a.Outer) == 0:
			doc, statements = doc+noInline, []string{call("Append", state, "&"+target, "values")}
		case s.Style == model.Merges && argument == "map[string]string":
			statements = ifAny("entries", "applyimpl.AddStrings("+state+", "+path+", &"+target+", entries)")
		case s.Style == model.SetsValue && s.IsCollection:
			statements = []string{target + " = " + value, call("Assigned", state, value)}
		case !s.IsCollection:
			statements = []string{target + " = " + value, "applyimpl.Lift(" + state + ", " + path + ")"}
		}
	}
	p.method(s.With, doc, parameter, statements...)
}

func (p builderPrinter) itemMethods(s *model.Setter, field string, call func(string, ...string) string) {
	item := p.typeName(s.Item)
	var names, declarations []string
	for _, key := range s.Keys {
		// A parameter must not hide the package that the body mentions.
		name := key.Name
		for strings.HasPrefix(item, "*"+name+".") {
			name += "_"
		}
		names, declarations = append(names, name), append(declarations, name+" "+p.typeName(key.Type))
	}
	parameters := strings.Join(declarations, ", ")
	p.method(s.EditItem, "edits one item of "+field+" in place, creating it if absent.", parameters+", edit func("+item+")",
		call("Edit", append([]string{"edit"}, names...)...))
	p.method(s.UnsetItem, "says that one item of "+field+" must not exist.", parameters, call("UnsetItem", names...))
}

func (p builderPrinter) fixedMethods() {
	p.printf("\n// DeepCopy returns a copy that shares nothing with b.\nfunc (b *%s) DeepCopy() *%[1]s {\n\treturn applyimpl.DeepCopy(b).(*%[1]s)\n}\n", p.name)
	if p.HasDeepCopyInto {
		p.printf("\n// DeepCopyInto makes out such a copy.\nfunc (b *%s) DeepCopyInto(out *%[1]s) {\n\tapplyimpl.DeepCopyInto(b, out)\n}\n", p.name)
	}
	getter := func(name, path string) {
		p.printf("\n// %s returns %s, or nil if it is not set.\nfunc (b *%s) %[1]s() *string {\n\treturn applyimpl.Get(b, %[4]q)\n}\n",
			name, strings.ReplaceAll(path, ",", "."), p.name, path)
	}
	if p.IsObject {
		p.printf("\n// IsApplyConfiguration implements runtime.ApplyConfiguration.\nfunc (b %s) IsApplyConfiguration() {}\n", p.name)
		getter("GetKind", "kind")
		getter("GetAPIVersion", "apiVersion")
	}
	if p.HasMetadata {
		getter("GetName", "metadata,name")
		getter("GetNamespace", "metadata,namespace")
	}
	if p.Marshals {
		p.printf(`
// MarshalJSON validates the builder and returns its manifest.
func (b %s) MarshalJSON() ([]byte, error) {
	return applyimpl.Marshal(&b)
}

// UnmarshalJSON replaces the builder with an object, such as a server's reply.
func (b *%[1]s) UnmarshalJSON(data []byte) error {
	return applyimpl.Unmarshal(b, data)
}
`, p.name)
	}
}
