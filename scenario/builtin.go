package scenario

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"strings"
)

//go:embed builtin golden
var embedded embed.FS

// Demo is the built-in scenario that crowdbench runs when it is given nothing.
const Demo = "battle"

// Builtins lists the names of the built-in scenarios.
func Builtins() []string { return embeddedNames("builtin") }

// Builtin returns a scenario that needs no file.
func Builtin(name string) (*Scenario, error) { return loadEmbedded("builtin", name) }

func embeddedNames(dir string) []string {
	names, _ := fs.Glob(embedded, dir+"/*.toml") // Only a malformed pattern fails.
	return changed(names, func(name *string) { *name = strings.TrimSuffix(path.Base(*name), ".toml") })
}

func loadEmbedded(dir, name string) (*Scenario, error) {
	text, err := embedded.ReadFile(dir + "/" + name + ".toml")
	if err != nil {
		return nil, fmt.Errorf("no built-in scenario is named %q; there are %s", name, strings.Join(embeddedNames(dir), ", "))
	}
	return Parse(name, string(text))
}
