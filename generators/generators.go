// Package generators is applygen as a library.
//
// A run goes through five stages, each in a package of its own: load, model,
// check, emit and write. Generate does all but the last and changes nothing.
// The Result can then be written, or compared with what is on disk.
package generators

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/applygen/applygen/generators/internal/check"
	"github.com/applygen/applygen/generators/internal/diag"
	"github.com/applygen/applygen/generators/internal/emit"
	"github.com/applygen/applygen/generators/internal/load"
	"github.com/applygen/applygen/generators/internal/model"
	"github.com/applygen/applygen/generators/internal/schema"
	"github.com/applygen/applygen/generators/internal/write"
)

// Result is generated code that has not been written.
type Result struct {
	// Kinds counts the kinds that got builders.
	Kinds int
	// Warnings are lines of the form "file:line:col: warning: what; fix".
	Warnings []string

	dir  string
	plan write.Plan
	// compare makes a plan from what is on disk now.
	compare func(context.Context) (write.Plan, error)
}

// Changes returns how many files Write would create, rewrite or delete, or
// after Write how many it did.
func (r *Result) Changes() int { return len(r.plan) }

// Write brings the output up to date. If it fails, the files are as they were.
// Runs that write at the same time take turns.
func (r *Result) Write(ctx context.Context) error {
	return write.Locked(ctx, func() error {
		// Another run may have written since Generate looked.
		plan, err := r.compare(ctx)
		if err != nil {
			return err
		}
		r.plan = plan
		return plan.Commit(ctx)
	})
}

// Diff prints what Write would do, as a unified diff.
func (r *Result) Diff(out io.Writer) error { return r.plan.Diff(out, r.dir) }

// Generate builds the output in memory. If the input has faults, the error has
// a line for each, and for each warning: "file:line:col: what; fix".
func Generate(ctx context.Context, options Options) (*Result, error) {
	r, err := newRun(options)
	if err != nil {
		return nil, err
	}
	read := r.readPackages
	if len(options.CRDs) > 0 {
		read = r.readCRDs
	}
	program, outputs, err := read(ctx)
	if err != nil {
		return nil, err
	}
	result := &Result{dir: r.dir}
	for _, out := range outputs {
		r.modelOptions.OutputPackage = out.importPath
		out.model = model.Build(program, out.inputs, r.modelOptions, &r.problems)
		check.Model(out.model, &r.problems)
		result.Kinds += len(out.model.Roots)
	}
	if result.Kinds == 0 && !r.problems.HasErrors() {
		var at diag.Place
		if len(program.Inputs) > 0 {
			at = program.Inputs[0].Place
		}
		r.problems.Error(at, "no kinds found in "+strings.Join(options.Packages, " "),
			"mark a struct with // +genclient or // +kubebuilder:object:root=true in a package that does not opt out, or pass --all-kinds")
	}
	r.warnOfIdleOptions(outputs)
	if result.Warnings = r.report(); r.problems.HasErrors() {
		return nil, errors.New(strings.Join(result.Warnings, "\n"))
	}
	outputs = slices.DeleteFunc(outputs, func(out *output) bool { return len(out.model.Roots) == 0 })
	for _, out := range outputs {
		if out.files, err = r.render(ctx, out); err != nil {
			return nil, err
		}
	}
	result.compare = func(ctx context.Context) (write.Plan, error) { return r.compare(ctx, outputs) }
	err = write.Locked(ctx, func() (err error) {
		result.plan, err = result.compare(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

func (r *run) readPackages(ctx context.Context) (*load.Program, []*output, error) {
	r.progress("loading packages")
	program, err := load.Load(ctx, r.dir, r.Packages, &r.problems)
	if err != nil {
		return nil, nil, err
	}
	outputs, err := r.outputsFor(program.Inputs)
	return program, outputs, err
}

// report returns the diagnostics, with short paths where that is possible.
func (r *run) report() []string {
	var lines []string
	for _, d := range r.problems.Sorted() {
		d.Position.Filename = r.shorten(d.Position.Filename)
		lines = append(lines, d.String())
	}
	return lines
}

func (r *run) shorten(path string) string {
	if relative, err := filepath.Rel(r.dir, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}

func (r *run) render(ctx context.Context, out *output) (map[string][]byte, error) {
	r.progress("building the merge schema")
	mergeSchema, err := schema.Merge(out.model)
	if err != nil {
		return nil, err
	}
	header := r.header
	if out.isWrittenByGoGenerate() {
		header = emit.HideFromGoGenerate(header)
	}
	return emit.Files(ctx, out.model, mergeSchema, header, func(finished, total int) {
		r.progress(fmt.Sprintf("generating package %d of %d", finished, total))
	})
}

func (r *run) compare(ctx context.Context, outputs []*output) (write.Plan, error) {
	var all write.Plan
	for _, out := range outputs {
		plan, err := r.plan(ctx, out)
		if err != nil {
			return nil, err
		}
		all = append(all, plan...)
	}
	return all, nil
}

func (r *run) plan(ctx context.Context, out *output) (write.Plan, error) {
	plan, err := write.Folder{Dir: out.dir, Files: out.files, Extension: ".go", Generated: isBuilderCode, Foreign: isOutputFolder}.Compare()
	if err != nil {
		return nil, err
	}
	if err := r.keepOtherRuns(ctx, out, plan); err != nil || r.ManifestSchemaDir == "" {
		return plan, err
	}
	schemas, err := r.manifestSchemas(out)
	return append(plan, schemas...), err
}
