package plugin

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/applygen/applygen/apply/internal/builtin"
	"github.com/applygen/applygen/apply/internal/intent"
	"github.com/applygen/applygen/apply/internal/paths"
)

// This file completes command lines. After an error it offers nothing.

const mostCompletions = 1000

func offer(candidates []string, typed string, directive cobra.ShellCompDirective) ([]string, cobra.ShellCompDirective) {
	candidates = slices.DeleteFunc(candidates, func(candidate string) bool {
		return !strings.HasPrefix(candidate, typed) || candidate != legible(candidate)
	})
	slices.Sort(candidates)
	return slices.Compact(candidates), directive | cobra.ShellCompDirectiveNoFileComp
}

func completeConnection(s *session, root *cobra.Command) {
	_ = root.RegisterFlagCompletionFunc("context", func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		config, _ := s.kubeconfig.RawConfig()
		return offer(slices.Collect(maps.Keys(config.Contexts)), typed, 0)
	})
	_ = root.RegisterFlagCompletionFunc("namespace", func(command *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return offer(s.objectNames(command.Context(), builtin.Namespace.Kind, ""), typed, 0)
	})
}

func completeKind(s *session) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return offer(s.kindNames(""), typed, 0)
	}
}

// completeObject completes KIND/NAME, and then perhaps the paths in that object.
func completeObject(s *session, withPaths bool) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		switch kind, _, hasKind := strings.Cut(typed, "/"); {
		case len(args) == 0 && !hasKind:
			return offer(s.kindNames("/"), typed, cobra.ShellCompDirectiveNoSpace)
		case len(args) == 0:
			return offer(s.objectNames(command.Context(), kind, kind+"/"), typed, 0)
		case withPaths:
			return offer(s.pathsIn(command.Context(), args[0], typed), typed, cobra.ShellCompDirectiveNoSpace)
		}
		return offer(nil, typed, 0)
	}
}

func (s *session) kindNames(suffix string) (names []string) {
	c, err := s.connect()
	if err != nil {
		return nil
	}
	resources, _ := c.Resources()
	for _, resource := range resources {
		names = append(names, schema.GroupResource{Group: resource.Group, Resource: resource.Name}.String()+suffix)
	}
	return names
}

func (s *session) objectNames(ctx context.Context, kind, prefix string) (names []string) {
	c, err := s.connect()
	if err != nil {
		return nil
	}
	collection, err := s.collection(c, kind)
	if err != nil {
		return nil
	}
	objects, _, _ := c.List(ctx, collection.Kind, collection.Namespace, mostCompletions)
	for name := range objects {
		names = append(names, prefix+name)
	}
	return names
}

// pathsIn returns the shortest paths in an object that go on from what was typed.
func (s *session) pathsIn(ctx context.Context, name, typed string) (found []string) {
	_, o, t, err := s.fetch(ctx, name)
	if err != nil {
		return nil
	}
	(&intent.Tree{Value: presentable(o.live, false), Type: t}).Find(func(path fieldpath.Path, _ *intent.Tree) bool {
		text := paths.Format(path)
		if !strings.HasPrefix(typed, ".") {
			text = strings.TrimPrefix(text, ".")
		}
		if len(text) > len(typed) {
			found = append(found, text)
		}
		return len(text) > len(typed)
	})
	return found
}
