package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

const megabyte = 1_000_000

// crdGenerator returns a side that generates from about size bytes of CRDs, and
// their folder. They are Gateway API's, repeated under other groups so that the
// copies share no type.
func crdGenerator(ctx context.Context, w *workspace, size int) (side, string, error) {
	module, err := goOutput(ctx, w.peers, "list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/gateway-api")
	if err != nil {
		return nil, "", err
	}
	files, err := filepath.Glob(filepath.Join(module, "config", "crd", "experimental", "gateway.networking.k8s.io_*s.yaml"))
	if len(files) == 0 {
		return nil, "", errors.Join(err, errors.New("no CRDs in "+module))
	}
	dir := fmt.Sprint("crds", size)
	for i := 0; size > 0; i++ {
		file, name := files[i%len(files)], fmt.Sprintf("%s/%d.yaml", dir, i)
		if err := w.copy(file, name, "gateway.networking.k8s.io", fmt.Sprintf("copy%d.networking.k8s.io", i/len(files))); err != nil {
			return nil, "", err
		}
		info, err := os.Stat(w.path(name))
		if err != nil {
			return nil, "", err
		}
		size -= int(info.Size())
	}
	s, err := generator(ctx, w, "applygen", "--crd="+dir, "copy2/v1/udproute.go")
	return s, dir, err
}

func generateFromCRDs(ctx context.Context, w *workspace) ([]side, error) {
	ours, dir, err := crdGenerator(ctx, w, 5*megabyte)
	if err != nil {
		return nil, err
	}
	parser := w.path("parseyaml")
	if _, err := goOutput(ctx, w.peers, "build", "-o", parser, "./bench/parseyaml"); err != nil {
		return nil, err
	}
	sides := []side{ours}
	for _, library := range []string{"sigs.k8s.io/yaml", "go.yaml.in/yaml/v3"} {
		sides = append(sides, func() (sample, error) {
			_, cost, err := execute(measured(ctx, w.dir, parser, library, dir))
			return cost, err
		})
	}
	return sides, nil
}

func growCRDs(ctx context.Context, w *workspace) (sides []side, err error) {
	for _, size := range []int{50 * megabyte, 5 * megabyte} {
		s, _, err := crdGenerator(ctx, w, size)
		if err != nil {
			return nil, err
		}
		sides = append(sides, s)
	}
	return sides, nil
}
