// Package plugin is the kubectl-applygen command, which docs/kubectl.md describes.
package plugin

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // as in kubectl
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"

	"github.com/applygen/applygen/apply/internal/plugin/cluster"
)

// exitStatus is an error that has been reported already.
type exitStatus int

func (exitStatus) Error() string { return "the command failed" }

const (
	exitFailure = 1
	// diff tells changes from failures, as kubectl's does.
	exitChanges     = 1
	exitDiffFailure = 2
)

// Main runs the command line of the process, and exits.
func Main() {
	// client-go logs the errors that it also returns.
	klog.SetLogger(logr.Discard())
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400) // a run is short, and most of what it reads stays in use
	}
	// The first signal lets a removal give back what it has claimed, and a second ends the process.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	os.Exit(run(ctx, os.Args, os.Stdin, os.Stdout, os.Stderr))
}

// run runs a command line, which starts with the program's name, and returns the
// exit status. Under the name kubectl_complete-applygen it completes one for kubectl.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	s := &session{stdin: stdin, console: &console{out: stdout, errOut: stderr, colour: choice{"auto", []string{"auto", "always", "never"}}}}
	root := newRoot(s)
	root.SetOut(stdout)
	root.SetErr(stderr)
	if root.SetArgs([]string{}); len(args) > 0 && strings.HasPrefix(filepath.Base(args[0]), "kubectl_complete-") {
		root.SetArgs(append([]string{cobra.ShellCompRequestCmd}, args[1:]...))
	} else if len(args) > 0 {
		root.SetArgs(args[1:])
	}
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		err = s.writeErr
	}
	var status exitStatus
	switch {
	case err == nil:
		return 0
	case errors.As(err, &status):
		return int(status)
	}
	if s.fail(err); command.Name() == "diff" {
		return exitDiffFailure
	}
	return exitFailure
}

// session is what all commands share.
type session struct {
	*console
	stdin      io.Reader
	kubeconfig clientcmd.ClientConfig
}

func newRoot(s *session) *cobra.Command {
	root := &cobra.Command{
		Use:   "kubectl-applygen",
		Short: "Server-side apply with tombstones",
		Long: `Server-side apply with tombstones, which say that a field must not exist.

A tombstone removes a field whoever set it, and keeps other managers from applying
it again. Write one in a manifest as {k8s_io__value: unset}, list its path in the
annotation applygen/unset, or give the path to the command unset.`,
		Annotations:   map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl applygen"},
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		root.Version = info.Main.Version
	}
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return advised{err, "See " + command.CommandPath() + " --help."}
	})
	rules, overrides, flags := clientcmd.NewDefaultClientConfigLoadingRules(), &clientcmd.ConfigOverrides{}, root.PersistentFlags()
	rules.MigrationRules = nil // never move the user's files
	flags.StringVar(&rules.ExplicitPath, "kubeconfig", "", "Path to the kubeconfig file")
	names := clientcmd.RecommendedConfigOverrideFlags("")
	names.ClusterOverrideFlags.APIServer.ShortName = "s"
	clientcmd.BindOverrideFlags(overrides, flags, names)
	s.kubeconfig = clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides)
	s.colour.bind(root, flags, "color", "", "When to use colour")
	root.SetUsageTemplate(strings.Replace(root.UsageTemplate(), "{{.InheritedFlags.FlagUsages | trimTrailingWhitespaces}}",
		"  -n, --context, --kubeconfig, --color and the others that kubectl applygen --help lists", 1))
	completeConnection(s, root)
	root.AddCommand(newApply(s), newDiff(s), newPlan(s), newUnset(s), newOwners(s), newSchema(s))
	return root
}

func (s *session) connect() (*cluster.Cluster, error) {
	config, err := s.kubeconfig.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("there is no kubeconfig; set KUBECONFIG, or give --kubeconfig")
	} else if err != nil {
		return nil, err
	}
	config.UserAgent, config.WarningHandler = "kubectl-applygen", s.console
	c, err := cluster.Connect(config)
	if err != nil {
		return nil, err
	}
	return c, c.Reach()
}
