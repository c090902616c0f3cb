package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxArgumentFile bounds an @FILE, in bytes.
const maxArgumentFile = 1 << 20

// argument is one word of the command line, or one line of an @FILE.
type argument struct {
	text string
	// place says where the argument stands, such as "argument 3". An error gives it in place of
	// text that may be a secret.
	place string
	// inFile is set for a line of an @FILE.
	inFile bool
}

// expandFiles numbers the words of a command line, and replaces each @FILE with the file's lines.
func expandFiles(words []string) ([]argument, error) {
	var args []argument
	for i, word := range words {
		place := fmt.Sprint("argument ", i+1)
		path, isFile := strings.CutPrefix(word, "@")
		if !isFile {
			args = append(args, argument{text: word, place: place})
			continue
		}
		lines, err := readArgumentFile(path)
		if err != nil && i > 0 && isSecretName(strings.TrimRight(words[i-1], "=:")) {
			return nil, fmt.Errorf("%s starts with @ and names no file that can be read; if it is a value, write --flag=VALUE", place)
		}
		if err != nil {
			return nil, fmt.Errorf("reading arguments from a file: %w", err)
		}
		args = append(args, lines...)
	}
	return args, nil
}

// readArgumentFile returns the lines of a file, apart from blank ones and comments.
func readArgumentFile(path string) ([]argument, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	decoded := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	content, err := io.ReadAll(io.LimitReader(decoded, maxArgumentFile+1))
	if err != nil {
		return nil, err
	}
	if len(content) > maxArgumentFile {
		return nil, fmt.Errorf("%s is larger than 1 MiB", path)
	}

	var args []argument
	for i, line := range splitLines(string(content)) {
		line = strings.TrimSpace(line)
		if line != "" && !strings.HasPrefix(line, "#") {
			args = append(args, argument{text: line, place: fmt.Sprintf("line %d of %s", i+1, path), inFile: true})
		}
	}
	return args, nil
}

// splitLines splits text at line ends of any system.
func splitLines(text string) []string {
	return strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
}
