// Command parseyaml parses each file in a folder and does nothing else.
//
// Usage: parseyaml sigs.k8s.io/yaml|go.yaml.in/yaml/v3 FOLDER
package main

import (
	"log"
	"os"
	"path/filepath"

	yamlv3 "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"
)

func main() {
	parse := map[string]func([]byte, any) error{
		"sigs.k8s.io/yaml":   func(text []byte, into any) error { return yaml.Unmarshal(text, into) },
		"go.yaml.in/yaml/v3": yamlv3.Unmarshal,
	}[os.Args[1]]
	files, err := os.ReadDir(os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	for _, file := range files {
		var object map[string]any
		text, err := os.ReadFile(filepath.Join(os.Args[2], file.Name()))
		if err == nil {
			err = parse(text, &object)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}
