// Package testserver runs a real kube-apiserver and etcd on loopback for tests.
//
// A test package starts one server from TestMain. The binaries come from
// KUBEBUILDER_ASSETS if it is set, and otherwise from hack/test-server.sh.
package testserver

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/applygen/applygen/internal/testmodule"
)

// patience is generous because test packages share a few cores with the compiler.
const patience = 2 * time.Minute

// Server is a running API server. No controller runs against it.
type Server struct {
	// Config connects as an administrator, with no client-side rate limit.
	Config *rest.Config
	// Binaries is the folder that has kubectl.
	Binaries string

	env *envtest.Environment
}

// Start starts a server and waits until it is ready. A feature gate is given as
// in "ImageVolume=true".
func Start(featureGates ...string) (*Server, error) {
	log.SetLogger(logr.Discard()) // or controller-runtime prints a stack trace
	binaries, err := findBinaries()
	if err != nil {
		return nil, err
	}
	env := &envtest.Environment{
		BinaryAssetsDirectory: binaries,
		// Tests must never reach a developer's cluster, whatever the environment says.
		UseExistingCluster:       ptr.To(false),
		ControlPlaneStartTimeout: patience,
		ControlPlaneStopTimeout:  patience,
	}
	env.ControlPlane.GetAPIServer().Configure().
		Set("bind-address", "127.0.0.1").
		Set("enable-priority-and-fairness", "false").
		Set("service-cluster-ip-range", "10.0.0.0/16")
	if len(featureGates) > 0 {
		env.ControlPlane.GetAPIServer().Configure().Set("feature-gates", strings.Join(featureGates, ","))
	}
	config, err := env.Start()
	if err != nil {
		err = fmt.Errorf("start the API server from %s: %w", binaries, err)
		if env.Config != nil { // The processes are up, and a later step failed.
			err = errors.Join(err, env.Stop())
		}
		return nil, err
	}
	config = rest.CopyConfig(config)
	config.QPS = -1
	return &Server{Config: config, Binaries: binaries, env: env}, nil
}

// Stop stops the server and deletes its data.
func (s *Server) Stop() error {
	return s.env.Stop()
}

// InstallCRDs installs the CustomResourceDefinitions in the given files and
// folders, and waits until they are served.
func (s *Server) InstallCRDs(paths ...string) error {
	installed, err := envtest.InstallCRDs(s.Config, envtest.CRDInstallOptions{
		Paths:              paths,
		ErrorIfPathMissing: true,
		MaxTime:            patience,
	})
	if err == nil && len(installed) == 0 {
		return fmt.Errorf("no CustomResourceDefinition in %q", paths)
	}
	return err
}

func findBinaries() (string, error) {
	if dir := os.Getenv("KUBEBUILDER_ASSETS"); dir != "" {
		return dir, nil
	}
	script := filepath.Join(testmodule.Root(), "hack", "test-server.sh")
	cmd := exec.Command(script)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("install the API server with %s: %w", script, err)
	}
	return strings.TrimSpace(string(out)), nil
}
