package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// application is four objects, of which the benchmark has 250 copies.
const application = `---
apiVersion: v1
kind: ConfigMap
metadata: {name: NAME, labels: {app: NAME}}
data: {mode: fast, settings.ini: "[server]\nport = 8080\n"}
---
apiVersion: v1
kind: Secret
metadata: {name: NAME, labels: {app: NAME}}
data: {token: c2VjcmV0}
---
apiVersion: v1
kind: Service
metadata: {name: NAME, labels: {app: NAME}}
spec:
  selector: {app: NAME}
  ports: [{name: http, port: 80, targetPort: 8080}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: NAME, labels: {app: NAME}}
spec:
  replicas: 2
  selector: {matchLabels: {app: NAME}}
  template:
    metadata: {labels: {app: NAME}}
    spec:
      containers:
      - name: app
        image: app:1
        ports: [{containerPort: 8080}]
        env: [{name: MODE, value: fast}]
        resources: {requests: {cpu: 100m, memory: 64Mi}}
`

// BenchmarkThousandObjects reports the plugin's wall time as a share of kubectl's, for
// the first apply and for an unchanged one. The two take turns on one server.
func BenchmarkThousandObjects(b *testing.B) {
	folder := b.TempDir()
	var text strings.Builder
	for i := range 250 {
		text.WriteString(strings.ReplaceAll(application, "NAME", fmt.Sprint("app-", i)))
	}
	must(b, os.WriteFile(filepath.Join(folder, "all.yaml"), []byte(text.String()), 0o600))
	if output, err := exec.Command("go", "build", "-o", folder, ".").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	plugin, kubectl := filepath.Join(folder, "kubectl-applygen"), filepath.Join(server.Binaries, "kubectl")
	run := func(b *testing.B, program string, args ...string) time.Duration {
		command, start := exec.Command(program, args...), time.Now()
		command.Dir, command.Env = folder, []string{"HOME=" + folder, "KUBECONFIG=" + filepath.Join(folder, "kubeconfig")}
		if output, err := command.CombinedOutput(); err != nil {
			b.Fatalf("%v\n%s", err, output)
		}
		return time.Since(start)
	}
	namespaces := 0
	for _, link := range []struct {
		name, context string
		latency       time.Duration
	}{{"loopback", "direct", 0}, {"10ms-away", "spied", 10 * time.Millisecond}} {
		b.Run(link.name, func(b *testing.B) {
			s, err := newSpy(link.latency)
			must(b, err)
			defer s.Close()
			must(b, writeKubeconfig(filepath.Join(folder, "kubeconfig"), "default", s.URL))
			run(b, kubectl, "apply", "--dry-run=server", "--server-side", "-f", "all.yaml", "--context", link.context) // fills its disk cache
			first, again, writes := map[string]time.Duration{}, map[string]time.Duration{}, 0
			for programs := []string{kubectl, plugin}; b.Loop(); programs[0], programs[1] = programs[1], programs[0] {
				for _, program := range programs {
					namespaces++
					args := []string{"apply", "--server-side", "-f", "all.yaml", "-n", fmt.Sprint("bench-", namespaces)}
					must(b, createNamespace(args[len(args)-1]))
					first[program] += run(b, program, append(args, "--context", link.context)...)
					again[program] += run(b, program, append(args, "--context", link.context)...)
					if s.take(); program == plugin {
						run(b, program, append(args, "--context", "spied")...)
						writes += strings.Count(s.take(), "write /")
					}
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(first[kubectl].Seconds()/float64(b.N), "kubectl-first-s")
			b.ReportMetric(again[kubectl].Seconds()/float64(b.N), "kubectl-unchanged-s")
			b.ReportMetric(first[plugin].Seconds()/first[kubectl].Seconds(), "first-ratio")
			b.ReportMetric(again[plugin].Seconds()/again[kubectl].Seconds(), "unchanged-ratio")
			b.ReportMetric(float64(writes), "unchanged-writes")
		})
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
