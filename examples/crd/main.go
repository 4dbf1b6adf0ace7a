// Command crd prints a manifest of a kind that has a CRD and no Go types.
package main

import (
	"fmt"
	"log"

	"github.com/applygen/applygen/apply"
	vaultv1ac "github.com/applygen/applygen/examples/crd/applyconfiguration/vault/v1"
)

//go:generate go tool applygen --crd backups.yaml

func main() {
	backup := vaultv1ac.Backup("orders", "prod").
		WithSpec(vaultv1ac.BackupSpec().
			WithFrequency(vaultv1ac.BackupFrequencyDaily).
			WithTargets(vaultv1ac.BackupTarget().WithName("near").WithURL("s3://orders")).
			UnsetTargetsItem("tape"))
	manifest, err := apply.MarshalYAML(backup)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(manifest))
}
