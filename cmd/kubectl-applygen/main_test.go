package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"
	"sigs.k8s.io/yaml"

	"github.com/applygen/applygen/internal/testschema"
	"github.com/applygen/applygen/internal/testserver"
)

var server *testserver.Server

// withServer keeps the server out of the processes in which the test binary is the plugin.
type withServer struct{ *testing.M }

func (m withServer) Run() (code int) {
	var err error
	if server, err = testserver.Start(); err == nil {
		code = m.M.Run()
		err = server.Stop()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return code
}

func TestMain(m *testing.M) {
	plugin := func() int { main(); return 0 }
	os.Exit(testscript.RunMain(withServer{m}, map[string]func() int{"kubectl-applygen": plugin, "kubectl_complete-applygen": plugin}))
}

// TestScripts gives each script the namespace $NS, which has the script's name, and the
// real kubectl. The context "spied" leads to the server through a spy.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			namespace := strings.TrimPrefix(filepath.Base(env.WorkDir), "script-")
			s, err := newSpy(0)
			if err != nil {
				return err
			}
			env.Defer(s.Close)
			env.Values[spyKey{}] = s
			kubeconfig := filepath.Join(env.WorkDir, ".kubeconfig")
			env.Setenv("NS", namespace)
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("KUBECONFIG", kubeconfig)
			env.Setenv("PATH", server.Binaries+string(filepath.ListSeparator)+env.Getenv("PATH"))
			return errors.Join(writeKubeconfig(kubeconfig, namespace, s.URL), createNamespace(namespace))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "fits": fits, "mode": mode, "requests": requests, "throttle": throttle, "watched": watched,
		},
	})
}

func writeKubeconfig(name, namespace, spyURL string) error {
	c := server.Config
	return clientcmd.WriteToFile(api.Config{
		Clusters:  map[string]*api.Cluster{"direct": {Server: c.Host, CertificateAuthorityData: c.CAData}, "spied": {Server: spyURL}},
		AuthInfos: map[string]*api.AuthInfo{"admin": {ClientCertificateData: c.CertData, ClientKeyData: c.KeyData}},
		Contexts: map[string]*api.Context{
			"direct": {Cluster: "direct", AuthInfo: "admin", Namespace: namespace},
			"spied":  {Cluster: "spied", AuthInfo: "admin", Namespace: namespace},
		},
		CurrentContext: "direct",
	}, name)
}

func createNamespace(name string) error {
	client, err := corev1client.NewForConfig(server.Config)
	if err == nil {
		_, err = client.Namespaces().Create(context.Background(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{})
	}
	return err
}

// exits STATUS ARG... runs the plugin and requires that exit status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	var exit *exec.ExitError
	if err := ts.Exec("kubectl-applygen", args[1:]...); errors.As(err, &exit) {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("the exit status is %d, want %s", got, args[0])
	}
}

// mode FILE prints a file's permissions.
func mode(ts *testscript.TestScript, _ bool, args []string) {
	info, err := os.Stat(ts.MkAbs(args[0]))
	ts.Check(err)
	fmt.Fprintln(ts.Stdout(), info.Mode())
}

// fits SCHEMA FILE requires that every document fits a JSON Schema, or with ! that none does.
func fits(ts *testscript.TestScript, negated bool, args []string) {
	schema, err := testschema.Read(ts.MkAbs(args[0]))
	ts.Check(err)
	for text := range strings.SplitSeq(ts.ReadFile(args[1]), "---\n") {
		var value any
		ts.Check(yaml.Unmarshal([]byte(text), &value))
		if err := validate.AgainstSchema(schema, value, strfmt.Default); (err != nil) != negated {
			ts.Fatalf("got %v for\n%s", err, text)
		}
	}
}
