// Package crd is the front end for CustomResourceDefinitions. It checks them,
// and describes the Go types that their authors might have written. From there
// on the generator treats those as it does any others.
package crd

import (
	"bytes"
	"errors"
	"fmt"
	"go/token"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/applygen/applygen/generators/internal/diag"
)

// The limits on input, which docs/crds.md states.
const (
	maxBytes = 64 << 20
	// maxAliased counts the YAML nodes that aliases may stand for.
	maxAliased    = 1_000_000
	maxDepth      = 100
	maxProperties = 10_000
	maxPathBytes  = 1000
)

const definitionKind = "CustomResourceDefinition"

// Reader gathers the CRDs of one run.
type Reader struct {
	problems *diag.List
	// wanted says of each kind that was asked for whether it has been met.
	wanted map[string]bool
	// met holds every kind by group, wanted or not.
	met      map[string]map[string]bool
	versions map[versionKey]*version
	// ids numbers the distinct schemas by their signatures.
	ids map[string]int

	file           string
	buffer         bytes.Buffer
	bytes, aliased int
}

// NewReader returns a Reader for the given kinds, or for all if there are none.
func NewReader(kinds []string, problems *diag.List) *Reader {
	r := &Reader{problems: problems, wanted: map[string]bool{}, met: map[string]map[string]bool{}, versions: map[versionKey]*version{}, ids: map[string]int{}}
	for _, kind := range kinds {
		r.wanted[strings.TrimSpace(kind)] = false
	}
	return r
}

// Read takes the CRDs out of a stream of YAML or JSON documents. A file that
// the user did not name may be anything, as long as it mentions no CRD.
func (r *Reader) Read(name string, in io.Reader, named bool) error {
	r.buffer.Reset()
	if _, err := r.buffer.ReadFrom(io.LimitReader(in, int64(maxBytes-r.bytes+1))); err != nil {
		return err
	}
	data := r.buffer.Bytes()
	if r.bytes += len(data); r.bytes > maxBytes {
		return fmt.Errorf("%s takes the input past the limit of %d MiB; name fewer files", name, maxBytes>>20)
	}
	r.file = name
	for decoder := yaml.NewDecoder(bytes.NewReader(asYAML(data))); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); err != nil {
			if !errors.Is(err, io.EOF) && (named || bytes.Contains(data, []byte(definitionKind))) {
				r.syntaxError(data, err)
			}
			return nil
		}
		r.document(document.Content[0])
	}
}

// document reads a CRD, or those in a list such as kubectl prints.
func (r *Reader) document(node *yaml.Node) {
	switch kind := text(child(node, "kind")); {
	case kind == definitionKind && r.normalize(node, 0):
		r.definition(node)
	case strings.HasSuffix(kind, "List"):
		for _, item := range items(child(node, "items")) {
			r.document(item)
		}
	}
}

const (
	templateProblem = "this is a template, not a CRD"
	templateFix     = "render it first, as with helm template CHART --include-crds | applygen --crd -"
)

var (
	yamlError = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)`)
	// templateAction matches "{{" where a key, a value or an item would start.
	templateAction = regexp.MustCompile(`(?m)^[ \t]*(?:- +)?(?:[\w./-]+: +)?\{\{`)
)

func (r *Reader) syntaxError(data []byte, err error) {
	line, cause := 1, err.Error()
	if match := yamlError.FindStringSubmatch(cause); match != nil {
		line, _ = strconv.Atoi(match[1]) // the library leaves out line 1
		line, cause = max(line, 1), match[2]
	}
	problem, fix := "this is not valid YAML: "+cause, "correct it"
	switch action := templateAction.FindIndex(data); {
	case strings.Contains(cause, "exceeded max depth"):
		problem, fix = tooDeep, tooDeepFix
	case strings.Contains(cause, "UTF-8"):
		fix = "save the file as UTF-8"
	case action != nil:
		line, problem, fix = 1+bytes.Count(data[:action[0]], []byte("\n")), templateProblem, templateFix
	case bytes.Contains(data, []byte("\n\t")):
		fix = "indent with spaces, not tabs"
	case bytes.Contains(data, []byte(":\u00a0")):
		fix = "replace the no-break space after a colon with a plain one"
	case bytes.HasPrefix(data, []byte("```")):
		fix = "remove the Markdown fence"
	}
	r.problems.Error(diag.Place{Position: token.Position{Filename: r.file, Line: line}}, problem, fix)
}

// Finish reports what was asked for and not found in the inputs.
func (r *Reader) Finish(inputs string) {
	if r.problems.HasErrors() {
		return
	}
	if len(r.met) == 0 {
		r.problems.Error(diag.Place{}, "no "+definitionKind+" found in "+inputs, "name a YAML or JSON file that holds one, or a folder of such files")
		return
	}
	var kinds []string
	for _, group := range r.met {
		kinds = slices.AppendSeq(kinds, maps.Keys(group))
	}
	slices.Sort(kinds)
	for kind, found := range r.wanted {
		if !found {
			r.problems.Error(diag.Place{}, fmt.Sprintf("--kind %s matches no CRD", kind), "choose from "+strings.Join(slices.Compact(kinds), ", "))
		}
	}
	if len(r.versions) == 0 && !r.problems.HasErrors() {
		r.problems.Error(diag.Place{}, "no version of the CRDs in "+inputs+" is served", "set served: true on one")
	}
}

// Groups returns the API groups of all CRDs that were read, wanted or not.
func (r *Reader) Groups() map[string]bool {
	groups := map[string]bool{}
	for group := range r.met {
		groups[group] = true
	}
	return groups
}

// wants records a kind, and reports whether it was asked for.
func (r *Reader) wants(group, kind string) bool {
	if r.met[group] == nil {
		r.met[group] = map[string]bool{}
	}
	r.met[group][kind] = true
	wanted := len(r.wanted) == 0
	for name := range r.wanted {
		if strings.EqualFold(name, kind) || strings.EqualFold(name, kind+"."+group) {
			r.wanted[name], wanted = true, true
		}
	}
	return wanted
}

func (r *Reader) place(node *yaml.Node) diag.Place {
	return diag.Place{Position: token.Position{Filename: r.file, Line: node.Line, Column: node.Column}, Editable: true}
}

func (r *Reader) fail(node *yaml.Node, problem, fix string) {
	if strings.Contains(node.Value, "{{") {
		problem, fix = templateProblem, templateFix
	}
	r.problems.Error(r.place(node), problem, fix)
}
