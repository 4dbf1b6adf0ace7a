package applyset_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/applygen/applygen/apply/applyset"
)

// kubectl applies one ConfigMap as the set of the Secret "record".
func (w *world) kubectl(name string) (string, error) {
	w.Helper()
	kubeconfig := filepath.Join(w.TempDir(), "kubeconfig")
	w.check(clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"test": {Server: restConfig.Host, CertificateAuthorityData: restConfig.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"test": {ClientCertificateData: restConfig.CertData, ClientKeyData: restConfig.KeyData}},
		Contexts:       map[string]*clientcmdapi.Context{"test": {Cluster: "test", AuthInfo: "test"}},
		CurrentContext: "test",
	}, kubeconfig))
	command := exec.CommandContext(w.Context(), filepath.Join(binaries, "kubectl"), "--kubeconfig", kubeconfig, "--cache-dir", w.TempDir(), "-n", w.namespace,
		"apply", "--server-side", "--prune", "--applyset", "record", "-f", "-")
	command.Env = append(os.Environ(), "KUBECTL_APPLYSET=true")
	command.Stdin = strings.NewReader(fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}", name))
	output, err := command.CombinedOutput()
	return string(output), err
}

func (w *world) record() *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "record", Namespace: w.namespace}}
}

func TestKubectlRecognizesOurSet(t *testing.T) {
	w := newWorld(t)
	result, err := w.sets.Apply(t.Context(), w.record(), list{settings("a", "v"), deployment("web", "x"), secret(w.namespace).WithNamespace("default")}, applyset.Standalone)
	w.check(err)
	w.equal(len(result.Members[0].Live().GetOwnerReferences()), 0)
	if output, err := w.kubectl("b"); err == nil || !strings.Contains(output, `managed by tooling "applygen"`) {
		t.Fatalf("kubectl did not leave the set alone: %v\n%s", err, output)
	}
	// With only the tool's name changed, it finds every member.
	w.patch("Secret", "record", `{"metadata":{"managedFields":[{}],"annotations":{"applyset.kubernetes.io/tooling":"kubectl/v1.30.0"}}}`)
	if output, err := w.kubectl("b"); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	w.equal([]bool{w.has("ConfigMap", "a"), w.has("Deployment.v1.apps", "web"), w.has("Secret", "default/"+w.namespace)}, []bool{false, false, false})
}

func TestTakeOverKubectlsSet(t *testing.T) {
	w := newWorld(t)
	if output, err := w.kubectl("theirs"); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	_, err := w.sets.Apply(t.Context(), w.record(), list{secret("a")}, applyset.Standalone)
	w.wantError(err, `managed by "kubectl"`)
	result, err := w.sets.Apply(t.Context(), w.record(), list{secret("a")}, applyset.Standalone, applyset.TakeOver)
	w.check(err)
	w.want(result, "a created, theirs pruned")
}
