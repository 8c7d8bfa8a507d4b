package bt

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/throng/throng/ai/internal/check"
	"github.com/throng/throng/internal/textfile"
)

// Library is the game's nodes by the names that XML files know them by. It loads trees in the format of
// BehaviorTree.CPP 4, as the Groot editor saves them. It is for one goroutine.
type Library struct {
	board  *Board
	makers map[string]func(*Ports) Node
}

// NewLibrary returns a library of the built-in nodes. A file's {name} is the key of that name on the board, which is
// added if it is not there. The board may be nil if the game has no keys of its own.
func NewLibrary(board *Board) *Library {
	return &Library{board: cmp.Or(board, NewBoard()), makers: builtins()}
}

// Register adds a kind of node. For each use in a file, build reads its ports and its children, and returns the node.
func (l *Library) Register(id string, build func(*Ports) Node) error {
	switch {
	case id == "" || build == nil:
		return check.Invalid("a node needs an ID, and a function to build it")
	case l.makers[id] != nil || isGeneric(id) || id == "SubTree":
		return check.Invalid("there is a node named %q already", id)
	}
	l.makers[id] = build
	return nil
}

// Add registers nodes that have no ports, by their names. On an error it registers none.
func (l *Library) Add(nodes ...Node) error {
	trial := Library{makers: maps.Clone(l.makers)}
	for _, n := range nodes {
		if n.spec == nil {
			return check.Invalid("a Node is zero")
		}
		if err := trial.Register(n.name, func(*Ports) Node { return n }); err != nil {
			return err
		}
	}
	l.makers = trial.makers
	return nil
}

// Load compiles the tree with an ID from a file and those that it includes. With no ID, it takes the file's
// main_tree_to_execute, or else the one tree that no other uses. An error names the file and the line, and leaves
// the board as it was.
func (l *Library) Load(file, id string) (*Tree, error) {
	read := func(file string) (string, error) { return textfile.Load(file, maxFileSize) }
	return l.load(&project{read: read, beside: textfile.Beside}, file, id)
}

// LoadFS is Load from a file system, such as an embedded one.
func (l *Library) LoadFS(files fs.FS, file, id string) (*Tree, error) {
	read := func(file string) (string, error) {
		f, err := files.Open(file)
		if err != nil {
			return "", err
		}
		defer f.Close()
		return textfile.Read(f, file, maxFileSize)
	}
	beside := func(from, file string) string { return path.Join(path.Dir(from), strings.ReplaceAll(file, `\`, "/")) }
	return l.load(&project{read: read, beside: beside}, file, id)
}

func (l *Library) load(p *project, file, id string) (*Tree, error) {
	main, err := p.open(file, id)
	if err != nil {
		return nil, err
	}
	undo, b := l.board.checkpoint(), builder{Library: l, project: p}
	tree, err := b.compile(main)
	if err != nil {
		undo()
	}
	return tree, err
}

// Model returns the nodes that BehaviorTree.CPP does not have, with their ports, as XML for Groot to import.
func (l *Library) Model() string {
	defer l.board.checkpoint()()
	var text strings.Builder
	text.WriteString("<root BTCPP_format=\"4\">\n  <TreeNodesModel>\n")
	standard := standardNodes()
	for _, id := range slices.Sorted(maps.Keys(l.makers)) {
		if standard[id] != nil {
			continue
		}
		p := &Ports{builder: &builder{Library: l}, element: &element{}, scope: &scope{}, category: "Action"}
		if n := l.makers[id](p); n.spec != nil && n.kind == kindCondition {
			p.category = "Condition"
		}
		fmt.Fprintf(&text, "    <%s ID=%s>\n", p.category, quoted(id))
		for _, port := range p.asked {
			fmt.Fprintf(&text, "      <%s_port name=%s type=%s", port.direction, quoted(port.name), quoted(port.typ))
			if port.otherwise != "" {
				fmt.Fprintf(&text, " default=%s", quoted(port.otherwise))
			}
			text.WriteString("/>\n")
		}
		fmt.Fprintf(&text, "    </%s>\n", p.category)
	}
	return text.String() + "  </TreeNodesModel>\n</root>\n"
}

func quoted(s string) string {
	var text strings.Builder
	_ = xml.EscapeText(&text, []byte(s)) // a Builder never fails
	return `"` + text.String() + `"`
}
