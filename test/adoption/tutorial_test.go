package adoption

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/applygen/applygen/internal/testmodule"
)

// makeServer runs that target until the test ends, and returns the line that it says to paste.
func makeServer(t *testing.T) string {
	command := exec.Command("make", "server")
	command.Dir, command.Stderr, command.SysProcAttr = testmodule.Root(), os.Stderr, &syscall.SysProcAttr{Setpgid: true}
	output, err := command.StdoutPipe()
	check(t, err)
	check(t, command.Start())
	lines := bufio.NewScanner(output)
	t.Cleanup(func() {
		check(t, syscall.Kill(-command.Process.Pid, syscall.SIGINT))
		for lines.Scan() { // the server holds the pipe until it has stopped
		}
		_ = command.Wait() // make reports the interrupt
	})
	for lines.Scan() {
		if strings.HasPrefix(lines.Text(), "export KUBECONFIG=") {
			return lines.Text()
		}
	}
	t.Fatal("make server printed no KUBECONFIG")
	return ""
}

var (
	fencedBlock = regexp.MustCompile("(?s)(.*?)```(\\w+)\n(.*?)```")
	savedAs     = regexp.MustCompile("[Ss]ave this as `([^`]+)`")
)

// TestTutorial runs the page in one shell. A block of text is how the output of the
// commands before it starts, and only commands that have one may fail.
func TestTutorial(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(testmodule.Root(), "docs/tutorial.md"))
	check(t, err)
	outputs, want := t.TempDir(), map[string]string{}
	script := makeServer(t) + "\ntrap 'kill $(jobs -p) 2>/dev/null || true' EXIT\n"
	blocks := fencedBlock.FindAllStringSubmatch(string(page), -1)
	for i, block := range blocks {
		switch before, language, content := block[1], block[2], block[3]; {
		case language == "text":
		case language != "sh":
			script += fmt.Sprintf("cat >%s <<'END'\n%sEND\n", savedAs.FindStringSubmatch(before)[1], content)
		case i+1 < len(blocks) && blocks[i+1][2] == "text":
			file := filepath.Join(outputs, fmt.Sprint(i))
			script, want[file] = script+fmt.Sprintf("{\n%s} >%q 2>&1 || true\n", content, file), blocks[i+1][3]
		default:
			script += content
		}
	}
	publish(t)
	shell(t, t.TempDir(), script)
	for file, text := range want {
		got, err := os.ReadFile(file)
		check(t, err)
		if output := regexp.MustCompile(`(?m)^go: .*\n`).ReplaceAllString(string(got), ""); !strings.HasPrefix(output, text) {
			t.Errorf("the tutorial shows\n%s\nbut the commands print\n%s", text, output)
		}
	}
	if len(want) == 0 {
		t.Error("the tutorial shows no output")
	}
}
