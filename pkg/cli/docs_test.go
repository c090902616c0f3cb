package cli

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/yaml"
)

const root = "../.."

func readRepo(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(root, path))
	require.NoError(t, err)
	return string(text)
}

// filesWith returns the paths, from the root, of the files with this ending.
func filesWith(t *testing.T, suffix string) (paths []string) {
	require.NoError(t, fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.Contains([]string{".git", "bin", "dist", "testdata"}, entry.Name()) {
			return fs.SkipDir
		}
		if strings.HasSuffix(path, suffix) {
			paths = append(paths, path)
		}
		return err
	}))
	require.NotEmpty(t, paths)
	return paths
}

var (
	fence      = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")
	inlineCode = regexp.MustCompile("`([^`]+)`")
	// ownCommand finds the arguments of the binary in a line of shell, up to a pipe or a comment.
	ownCommand = regexp.MustCompile(`(?:^|[|(] *)(?:[A-Z_]+=(?:\$\(.*?\)|"[^"]*"|\S*) +)*(?:bin/)?hostmaster((?: +(?:'[^']*'|"[^"]*"|[$<]\(.*?\)|[^\s|#>&)\\])+)*)`)
	shellWord  = regexp.MustCompile(`(?:'[^']*'|"[^"]*"|[$<]\(.*?\)|\S)+`)
	makeTarget = regexp.MustCompile(`^make ([a-z][a-z0-9-]*)`)
	ownFlag    = regexp.MustCompile(`^--(?:no-)?([a-z][a-zA-Z0-9-]*[a-z0-9])(?:$|[= ])`)
)

func TestDocsCommandsParse(t *testing.T) {
	checked := 0
	for _, page := range filesWith(t, ".md") {
		text := readRepo(t, page)
		var lines []string
		for _, block := range fence.FindAllStringSubmatch(text, -1) {
			switch language, body := block[1], strings.ReplaceAll(block[2], "\\\n", " "); language {
			case "sh", "bash":
				shell := exec.Command("bash", "-n")
				shell.Stdin = strings.NewReader(block[2])
				output, err := shell.CombinedOutput()
				assert.NoError(t, err, "%s: %s", page, output)
				lines = append(lines, strings.Split(body, "\n")...)
			case "console":
				for line := range strings.SplitSeq(body, "\n") {
					if command, ok := strings.CutPrefix(line, "$ "); ok {
						lines = append(lines, command)
					}
				}
			case "yaml", "json":
				assert.NoError(t, parseDocuments(block[2]), "%s:\n%s", page, block[2])
			}
		}
		if page != "docs/operate/flags.md" {
			for _, code := range inlineCode.FindAllStringSubmatch(fence.ReplaceAllString(text, ""), -1) {
				lines = append(lines, strings.Join(strings.Fields(code[1]), " "))
			}
		}
		for _, line := range lines {
			checked += checkLine(t, page, strings.TrimSpace(line))
		}
	}
	assert.Greater(t, checked, 20, "the commands were found")
}

func parseDocuments(text string) error {
	decoder := yaml.NewYAMLOrJSONDecoder(bytes.NewBufferString(text), 4096)
	for {
		var document any
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// checkLine returns how many command lines of the binary it has parsed.
func checkLine(t *testing.T, page, line string) (checked int) {
	if target := makeTarget.FindStringSubmatch(line); target != nil {
		assert.NoError(t, exec.Command("make", "-C", root, "--dry-run", target[1]).Run(), "%s: %s", page, line)
	}
	// These belong to other programs, or stand for any flag.
	if flag := ownFlag.FindStringSubmatch(line); flag != nil && !slices.Contains([]string{"set", "wait", "version", "txt-new-format-only"}, flag[1]) {
		known := slices.ContainsFunc(commandTable(), func(entry commandEntry) bool {
			app := bindCommand(entry).app
			return app.GetFlag(flag[1]) != nil || app.GetFlag("no-"+flag[1]) != nil
		})
		assert.True(t, known, "%s: --%s is no flag", page, flag[1])
	}
	for _, match := range ownCommand.FindAllStringSubmatch(line, -1) {
		checked++
		var args []string
		for _, word := range shellWord.FindAllString(match[1], -1) {
			if word[0] != '@' && word != "..." {
				args = append(args, strings.NewReplacer(`"`, "", "'", "").Replace(word))
			}
		}
		if len(args) > 0 && (&process{}).builtin(args[0]) != nil || slices.Contains(args, "--help") || slices.Contains(args, "--version") {
			assert.Zero(t, execute(t, nil, args...).status, "%s: %s", page, line)
			continue
		}
		entry, rest, err := chooseCommand(args)
		if err == nil {
			err = bindCommand(entry).parse(rest, func(string) string { return "" })
		}
		assert.NoError(t, err, "%s: %s", page, line)
	}
	return checked
}

func TestDocsLinksResolve(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	heading := regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, page := range filesWith(t, ".md") {
		for _, match := range link.FindAllStringSubmatch(inlineCode.ReplaceAllString(fence.ReplaceAllString(readRepo(t, page), ""), ""), -1) {
			target := page
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			_, err := os.Stat(filepath.Join(root, target))
			if !assert.NoError(t, err, page) || match[2] == "" {
				continue
			}
			var anchors []string
			for _, title := range heading.FindAllStringSubmatch(readRepo(t, target), -1) {
				anchors = append(anchors, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-"))
			}
			assert.Contains(t, anchors, match[2], "%s links to %s", page, target)
		}
	}
}

func TestDocsThatTheCodeNamesExist(t *testing.T) {
	page := regexp.MustCompile(`\bdocs/[\w/-]+\.md`)
	for _, suffix := range []string{".go", ".yaml", ".txt", "Makefile"} {
		for _, file := range filesWith(t, suffix) {
			for _, path := range page.FindAllString(readRepo(t, file), -1) {
				assert.FileExists(t, filepath.Join(root, path), "named in %s", file)
			}
		}
	}
}

func TestDocsAreAllInTheREADME(t *testing.T) {
	readme := readRepo(t, "README.md")
	for _, page := range filesWith(t, ".md") {
		if strings.HasPrefix(page, "docs/") {
			assert.True(t, strings.Contains(readme, "("+page+")"), "README.md does not link to %s", page)
		}
	}
}

func TestDocsGiveEveryReason(t *testing.T) {
	page := readRepo(t, "docs/operate/troubleshooting.md")
	reasons := regexp.MustCompile(`Reason = "(\w+)"`).
		FindAllStringSubmatch(readRepo(t, "pkg/plan/reason.go")+readRepo(t, "pkg/controller/report.go"), -1)
	require.NotEmpty(t, reasons)
	for _, reason := range reasons {
		assert.True(t, strings.Contains(page, "| `"+reason[1]+"` |"), "docs/operate/troubleshooting.md lacks %s", reason[1])
	}
}

// The samples on the page of commands are cut from real output.
func TestDocsShowRealOutput(t *testing.T) {
	var outputs []string
	for _, file := range []string{"plan.txt", "list-zone.txt", "explain-taken.txt", "adopt.txt"} {
		outputs = append(outputs, readRepo(t, "pkg/cli/testdata/golden/"+file))
	}
	output := strings.Join(outputs, "")
	for _, block := range fence.FindAllStringSubmatch(readRepo(t, "docs/operate/commands.md"), -1) {
		for line := range strings.Lines(block[2]) {
			if block[1] == "console" && !strings.HasPrefix(line, "$ ") && !strings.HasPrefix(line, "Plan: ") {
				assert.Contains(t, output, line)
			}
		}
	}
}

func TestDocsShowARealPlanInTheREADME(t *testing.T) {
	sample := regexp.MustCompile("(?s)\\$ bin/hostmaster (plan [^\n]*)\n(.*?)```").FindStringSubmatch(readRepo(t, "README.md"))
	require.NotNil(t, sample)
	command := strings.Replace(sample[1], "--manifests=", "--manifests="+root+"/", 1)
	assert.Equal(t, sample[2], execute(t, nil, strings.Fields(command)...).stdout)
}
