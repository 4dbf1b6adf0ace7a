// Package docs holds no code. Its tests keep the documentation true.
package docs

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var repository = os.DirFS("..")

// read returns the hand-written files that have an extension, by path.
func read(t *testing.T, extension string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(repository, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (name == "bin" || name == ".git" || strings.HasPrefix(entry.Name(), "applyconfiguration")):
			return fs.SkipDir
		case path.Ext(name) != extension:
			return nil
		}
		content, err := fs.ReadFile(repository, name)
		files[name] = string(content)
		return err
	})
	if err != nil || len(files) == 0 {
		t.Fatalf("no %s files: %v", extension, err)
	}
	return files
}

var (
	indentation = regexp.MustCompile(`(?m)^[ \t]+`)
	goBlock     = regexp.MustCompile("(?s)```go\n(.*?)```")
	link        = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\w -]`)
)

func TestExamplesAreTakenFromTestedCode(t *testing.T) {
	var code strings.Builder
	for _, source := range read(t, ".go") {
		code.WriteString("\n" + indentation.ReplaceAllString(source, ""))
	}
	pages := read(t, ".md")
	delete(pages, "docs/tutorial.md") // test/adoption runs its code
	for name, page := range pages {
		for _, block := range goBlock.FindAllStringSubmatch(page, -1) {
			if !strings.Contains(code.String(), "\n"+indentation.ReplaceAllString(block[1], "")) {
				t.Errorf("%s has an example that is in no Go file:\n%s", name, block[1])
			}
		}
	}
}

// hasAnchor spells headings as GitHub does.
func hasAnchor(page, anchor string) bool {
	return slices.ContainsFunc(heading.FindAllStringSubmatch(page, -1), func(match []string) bool {
		return strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-") == anchor
	})
}

func TestLinksLeadSomewhere(t *testing.T) {
	pages := read(t, ".md")
	for name, page := range pages {
		for _, match := range link.FindAllStringSubmatch(goBlock.ReplaceAllString(page, ""), -1) {
			target, anchor := name, match[2]
			if match[1] != "" {
				target = path.Join(path.Dir(name), match[1])
			}
			if _, err := fs.Stat(repository, target); err != nil {
				t.Errorf("%s: %v", name, err)
			} else if anchor != "" && !hasAnchor(pages[target], anchor) {
				t.Errorf("%s: %s has no heading for #%s", name, target, anchor)
			}
		}
	}
}
