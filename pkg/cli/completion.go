package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Each script passes the words up to the cursor to "hostmaster --completion-bash", and falls back on
// file names when that offers nothing.
const (
	bashCompletion = `_hostmaster() {
  local words line=${COMP_LINE:0:COMP_POINT} IFS=$' \t\n'
  read -ra words <<<"$line"
  [[ $line == *' ' ]] && words+=('')
  IFS=$'\n'
  COMPREPLY=($("${COMP_WORDS[0]}" --completion-bash "${words[@]:1}"))
  [[ $COMP_WORDBREAKS == *=* && ${words[${#words[@]}-1]} == *=* ]] && COMPREPLY=("${COMPREPLY[@]#*=}")
  [[ ${COMPREPLY[0]-} == *= ]] && compopt -o nospace 2>/dev/null
  return 0
}
complete -o default -F _hostmaster hostmaster
`
	zshCompletion = `#compdef hostmaster
_hostmaster() {
  local -a found=(${(f)"$(${words[1]} --completion-bash "${(@)words[2,CURRENT]}")"})
  if (( ! $#found )); then
    compset -P '*='
    _files
    return
  fi
  compadd -S '' -- ${(M)found:#*=}
  compadd -- ${found:#*=}
}
if [[ $funcstack[1] == _hostmaster ]]; then _hostmaster; else compdef _hostmaster hostmaster; fi
`
	fishCompletion = `function __hostmaster_complete
  set -l words (commandline -opc)
  set -l current (commandline -ct)
  set -l found ($words[1] --completion-bash $words[2..] "$current")
  if set -q found[1]
    printf '%s\n' $found
  else
    set -l flag (string match -r -- '^-[^=]*=' "$current")
    set -l path (string replace -r -- '^-[^=]*=' '' "$current")
    printf '%s\n' "$flag"(__fish_complete_path "$path")
  end
end
complete -c hostmaster -f -a '(__hostmaster_complete)'
`
)

func (p *process) completionScript(args []string) error {
	scripts := map[string]string{"bash": bashCompletion, "zsh": zshCompletion, "fish": fishCompletion}
	script, ok := scripts[strings.Join(args, " ")]
	if !ok {
		return errors.New("name a shell: hostmaster completion bash, zsh or fish")
	}
	_, err := io.WriteString(p.Stdout, script)
	return err
}

// complete prints what the last of words could become.
func (p *process) complete(words []string) error {
	if len(words) == 0 {
		words = []string{""}
	}
	last := len(words) - 1
	for _, candidate := range candidates(words[:last], words[last]) {
		if strings.HasPrefix(candidate, words[last]) {
			fmt.Fprintln(p.Stdout, candidate)
		}
	}
	return nil
}

// candidates returns the words that can follow those before. The caller keeps those that start with current.
func candidates(before []string, current string) []string {
	var first, previous string
	if len(before) > 0 {
		first = before[0]
		previous = before[len(before)-1]
	}
	entry, _ := findCommand(first)
	flags := bindCommand(entry)
	name, _, hasValue := strings.Cut(current, "=")
	switch {
	case first == "help":
		return slices.Concat(commandNames(), providerNames())
	case first == "completion":
		return []string{"bash", "zsh", "fish"}
	case hasValue:
		choices := flags.choices(strings.TrimPrefix(name, "--"))
		for i := range choices {
			choices[i] = name + "=" + choices[i]
		}
		return choices
	case strings.HasPrefix(current, "-"):
		return flags.completions()
	case first == "":
		return firstWords()
	case strings.HasPrefix(previous, "--"):
		return flags.choices(previous[2:])
	}
	return nil
}

// completions returns every flag as it is typed.
func (f *flagSet) completions() []string {
	words := []string{"--help", "--version"}
	for _, s := range f.sections {
		for _, flag := range s.visible() {
			switch {
			case !flag.IsBoolFlag():
				words = append(words, "--"+flag.Name+"=")
			case defaultOf(flag) == "true":
				words = append(words, "--"+flag.Name, "--no-"+flag.Name)
			default:
				words = append(words, "--"+flag.Name)
			}
		}
	}
	return words
}
