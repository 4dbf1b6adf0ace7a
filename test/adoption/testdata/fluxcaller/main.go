package main

import (
	"encoding/json"
	"log"
	"os"
	"time"

	"github.com/fluxcd/pkg/apis/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	sourcev1ac "github.com/fluxcd/source-controller/api/v1/applyconfiguration/api/v1"
)

func main() {
	repository := sourcev1ac.GitRepository("site", "prod").
		WithLabels(map[string]string{"team": "web"}).
		WithSpec(sourcev1ac.GitRepositorySpec().
			WithURL("https://example.com/site.git").
			WithInterval(metav1.Duration{Duration: time.Minute}).
			WithSuspend(false).
			WithSecretRef(meta.LocalObjectReference{Name: "token"}).
			WithReference(sourcev1ac.GitRepositoryRef().WithBranch("main")).
			WithInclude(sourcev1ac.GitRepositoryInclude().WithFromPath("docs")))
	if err := json.NewEncoder(os.Stdout).Encode(repository); err != nil {
		log.Fatal(err)
	}
}
