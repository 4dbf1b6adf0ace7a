package plugin

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/applygen/applygen/apply/internal/batch"
	"github.com/applygen/applygen/apply/internal/plugin/cluster"
	"github.com/applygen/applygen/apply/internal/plugin/editor"
)

func newSchema(s *session) *cobra.Command {
	var folder string
	command := &cobra.Command{
		Use:   "schema -o DIR [KIND...]",
		Short: "Write JSON Schemas that let an editor check manifests with tombstones",
		Long: `Write JSON Schemas that let an editor check manifests with tombstones.

Each goes to DIR/GROUP/KIND_VERSION.json. Without a kind, it writes every version of
every kind that the cluster can apply.`,
		Example:           "  kubectl applygen schema -o schemas deploy configmap",
		ValidArgsFunction: completeKind(s),
		RunE: func(command *cobra.Command, args []string) error {
			if folder == "" {
				return errors.New("give -o and the folder to write to")
			}
			return s.schemas(command.Context(), folder, args)
		},
	}
	command.Flags().StringVarP(&folder, "output", "o", "", "The `folder` to write to")
	_ = command.MarkFlagDirname("output") // the flag is there
	return command
}

func (s *session) schemas(ctx context.Context, folder string, names []string) error {
	c, err := s.connect()
	if err != nil {
		return err
	}
	kinds, faults := kindsFor(c, names)
	if len(names) > 0 && len(faults) > 0 {
		return errors.Join(faults...)
	}
	type file struct {
		kind schema.GroupVersionKind
		text []byte
	}
	var all []*file
	for _, kind := range kinds {
		all = append(all, &file{kind: kind})
	}
	batch.Run(ctx, [][]*file{all}, batch.Workers, func(ctx context.Context, f *file) error {
		document, err := c.Describe(ctx, f.kind, time.Time{})
		if err == nil {
			f.text, err = editor.Schema(document, f.kind)
		}
		return err
	}, func(f *file, err error) {
		name := filepath.FromSlash(editor.FileName(f.kind))
		if err == nil && !filepath.IsLocal(name) {
			err = fmt.Errorf("the server has a kind that cannot be a file's name: %s", f.kind)
		}
		if name = filepath.Join(folder, name); err == nil {
			err = os.MkdirAll(filepath.Dir(name), 0o777)
		}
		if err == nil {
			err = replaceFile(name, f.text, 0o644)
		}
		if faults, f.text = append(faults, err), nil; err == nil {
			s.print(legible(name) + "\n")
		}
	})
	return errors.Join(faults...)
}

// kindsFor returns the kinds with the given names, or without any all kinds.
func kindsFor(c *cluster.Cluster, names []string) (kinds []schema.GroupVersionKind, faults []error) {
	if len(names) == 0 {
		resources, err := c.Resources()
		for _, resource := range resources {
			kinds = append(kinds, schema.GroupVersionKind{Group: resource.Group, Version: resource.Version, Kind: resource.Kind})
		}
		return kinds, []error{err}
	}
	for _, name := range names {
		if kind, err := c.KindFor(name); err != nil {
			faults = append(faults, err)
		} else {
			kinds = append(kinds, kind)
		}
	}
	return kinds, faults
}
