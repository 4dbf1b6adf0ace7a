package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// outputDir is where every generator writes. controller-gen is told by markers.
const (
	outputDir            = "out"
	controllerGenMarkers = "// +kubebuilder:ac:generate=true\n// +kubebuilder:ac:output:package=\"../../" + outputDir + "\"\npackage v1\n"
)

// generator returns a side that generates for an input into an empty folder.
// It must write the builder in the file named witness, because a generator that
// finds no kinds can succeed quickly.
func generator(ctx context.Context, w *workspace, tool, input, witness string) (side, error) {
	module, args := w.peers, []string{"--output-dir", outputDir, "--output-pkg", benchModule + "/" + outputDir, input}
	if tool == controllerGen {
		module, args = filepath.Join(w.peers, "bench", "controllergen"), []string{"applyconfiguration", "paths=" + input}
	}
	program, err := goOutput(ctx, module, "tool", "-n", tool)
	return func() (sample, error) {
		if err := os.RemoveAll(w.path(outputDir)); err != nil {
			return nil, err
		}
		_, cost, err := execute(measured(ctx, w.dir, program, args...))
		if err != nil {
			return nil, err
		}
		if _, err := os.Stat(filepath.Join(w.dir, outputDir, witness)); err != nil {
			return nil, fmt.Errorf("%s left out a builder: %w", tool, err)
		}
		return cost, nil
	}, err
}

func generators(ctx context.Context, w *workspace, pattern, witness string, peers ...string) (sides []side, err error) {
	for _, tool := range append([]string{"applygen"}, peers...) {
		s, err := generator(ctx, w, tool, pattern, witness)
		if err != nil {
			return nil, err
		}
		sides = append(sides, s)
	}
	return sides, nil
}

func generateBuiltIn(ctx context.Context, w *workspace) ([]side, error) {
	return generators(ctx, w, "k8s.io/api/...", "storage/v1/volumeattachment.go", upstream)
}

// generateGateway works on a copy, because controller-gen needs markers in it.
func generateGateway(ctx context.Context, w *workspace) ([]side, error) {
	source, err := goOutput(ctx, w.peers, "list", "-f", "{{.Dir}}", "sigs.k8s.io/gateway-api/apis/v1")
	if err != nil {
		return nil, err
	}
	if err := errors.Join(
		os.CopyFS(w.path("gateway/v1"), os.DirFS(source)),
		w.write("gateway/v1/markers.go", controllerGenMarkers),
	); err != nil {
		return nil, err
	}
	return generators(ctx, w, "./gateway/v1", "gateway/v1/udproute.go", upstream, controllerGen)
}

func generateSmall(ctx context.Context, w *workspace) ([]side, error) {
	if err := errors.Join(
		os.CopyFS(w.path("small"), os.DirFS("bench/testdata/small")),
		w.write("small/v1/markers.go", controllerGenMarkers),
	); err != nil {
		return nil, err
	}
	return generators(ctx, w, "./small/v1", "small/v1/widgetstatus.go", upstream, controllerGen)
}

func generateSynthetic(ctx context.Context, w *workspace) (sides []side, err error) {
	for _, structs := range []int{12_000, 1_200} {
		dir, kinds := fmt.Sprintf("synthetic%d/v1", structs), structs/structsPerKind
		if err := w.write(dir+"/types.go", syntheticAPI(kinds)); err != nil {
			return nil, err
		}
		s, err := generator(ctx, w, "applygen", "./"+dir, fmt.Sprintf("%s/kind%dpart1.go", dir, kinds-1))
		if err != nil {
			return nil, err
		}
		sides = append(sides, s)
	}
	return sides, nil
}

const structsPerKind = 12

// syntheticAPI returns one package, in which each kind holds a chain of structs.
func syntheticAPI(kinds int) string {
	var source strings.Builder
	source.WriteString(`// +groupName=synthetic.example.com
package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
`)
	for kind := range kinds {
		fmt.Fprintf(&source, `
// +genclient
type Kind%[1]d struct {
	metav1.TypeMeta   'json:",inline"'
	metav1.ObjectMeta 'json:"metadata,omitempty"'
	Spec Kind%[1]dPart1 'json:"spec"'
}
`, kind)
		for part := 1; part < structsPerKind; part++ {
			fmt.Fprintf(&source, `
// Kind%[1]dPart%[2]d is made up.
type Kind%[1]dPart%[2]d struct {
	// Name identifies the part.
	Name string 'json:"name"'
	Count *int32 'json:"count,omitempty"'
	Labels map[string]string 'json:"labels,omitempty"'
	// +listType=set
	Tags []string 'json:"tags,omitempty"'
`, kind, part)
			if part+1 < structsPerKind {
				fmt.Fprintf(&source, `	// +listType=map
	// +listMapKey=name
	Parts []Kind%dPart%d 'json:"parts,omitempty"'
`, kind, part+1)
			}
			source.WriteString("}\n")
		}
	}
	return strings.ReplaceAll(source.String(), "'", "`")
}
