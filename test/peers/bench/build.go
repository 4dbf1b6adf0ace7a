package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

func bothTrees(prepare func(name, tree string) (side, error)) ([]side, error) {
	ours, err := prepare("ours", ourTree)
	if err != nil {
		return nil, err
	}
	theirs, err := prepare("theirs", theirTree)
	return []side{ours, theirs}, err
}

// compileTrees runs the compiler itself on each package of a tree. The go
// command would either find them in its cache or also compile their imports.
func compileTrees(ctx context.Context, w *workspace) ([]side, error) {
	compiler, err := goOutput(ctx, w.peers, "tool", "-n", "compile")
	if err != nil {
		return nil, err
	}
	return bothTrees(func(name, tree string) (side, error) {
		imports, err := goOutput(ctx, w.peers, "list", "-export", "-deps", "-f", "{{if .Export}}packagefile {{.ImportPath}}={{.Export}}{{end}}", tree+"/...")
		if err != nil {
			return nil, err
		}
		packages, err := goOutput(ctx, w.peers, "list", "-f", "{{.ImportPath}}\t{{.Dir}}\t{{join .GoFiles \"\\t\"}}", tree+"/...")
		if err != nil {
			return nil, err
		}
		return func() (sample, error) {
			total := sample{}
			for line := range strings.SplitSeq(packages, "\n") {
				words := strings.Split(line, "\t")
				args := []string{"-p", words[0], "-importcfg", w.path(name + ".importcfg"), "-complete", "-pack", "-o", w.path(name + ".a")}
				_, cost, err := execute(measured(ctx, words[1], compiler, append(args, words[2:]...)...))
				if err != nil {
					return nil, err
				}
				total[cpu] += cost[cpu]
			}
			return total, nil
		}, w.write(name+".importcfg", imports)
	})
}

// buildProgram builds a program of testdata with the builders of a tree.
func buildProgram(ctx context.Context, w *workspace, program, name, tree string) (string, error) {
	dir := program + "-" + name
	// Only client-go has builders for meta/v1.
	const meta = theirTree + "/meta/"
	if err := w.copy(filepath.Join("bench", "testdata", program, "main.go"), dir+"/main.go", meta, meta, theirTree, tree); err != nil {
		return "", err
	}
	_, err := goOutput(ctx, w.path(dir), "build", "-o", program, ".")
	return filepath.Join(w.dir, dir, program), err
}

func programSizes(ctx context.Context, w *workspace) ([]side, error) {
	return bothTrees(func(name, tree string) (side, error) {
		program, err := buildProgram(ctx, w, "deployment", name, tree)
		return func() (sample, error) {
			if _, _, err := execute(measured(ctx, w.dir, program)); err != nil {
				return nil, err
			}
			info, err := os.Stat(program)
			if err != nil {
				return nil, err
			}
			return sample{size: float64(info.Size())}, nil
		}, err
	})
}

func startUps(ctx context.Context, w *workspace) ([]side, error) {
	return bothTrees(func(name, tree string) (side, error) {
		program, err := buildProgram(ctx, w, "startup", name, tree)
		// Our side answers for the runtime as well as for the builders.
		own := strings.Replace(tree, ourTree, applygen, 1)
		return func() (sample, error) {
			command := measured(ctx, w.dir, program)
			command.Env = append(command.Env, "GODEBUG=inittrace=1")
			trace, _, err := execute(command)
			if err != nil {
				return nil, err
			}
			return parseInitTrace(trace, own)
		}, err
	})
}

var initLine = regexp.MustCompile(`(?m)^init (\S+) @\S+ ms, ([\d.]+) ms clock, \d+ bytes, (\d+) allocs$`)

// parseInitTrace adds up the time of all packages, and the allocations of
// those below the import path own.
func parseInitTrace(trace, own string) (sample, error) {
	lines := initLine.FindAllStringSubmatch(trace, -1)
	if len(lines) == 0 || len(lines) != strings.Count(trace, "\n") {
		return nil, fmt.Errorf("cannot read this start-up trace:\n%s", trace)
	}
	total := sample{ownInitAllocations: 0}
	for _, line := range lines {
		total[elapsed] += number(line[2]) / 1000
		if strings.HasPrefix(line[1]+"/", own+"/") {
			total[ownInitAllocations] += number(line[3])
		}
	}
	return total, nil
}
