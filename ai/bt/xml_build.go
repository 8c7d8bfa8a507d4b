package bt

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/throng/throng/internal/textfile"
)

// builder turns elements into nodes.
type builder struct {
	*Library
	*project
	nodes, subtrees int
	// Scripts and observers name keys but no types, so they are bound once the ports have given those.
	assignments, readers []func() error
}

// scope is the blackboard of one use of a tree.
type scope struct {
	tree      *element
	parent    *scope
	prefix    string            // of the names of its own keys on the board
	ports     map[string]string // a {name} of the parent's, or a constant
	autoremap bool
}

// binding is what a port or a name stands for: a key's name on the board, or else a constant.
type binding struct{ key, constant string }

// bind reads the value of a port.
func (s *scope) bind(port, value string) binding {
	trimmed := strings.TrimSpace(value)
	switch {
	case trimmed == "{=}" || trimmed == "=":
		return s.resolve(port)
	case len(trimmed) > 2 && trimmed[0] == '{' && trimmed[len(trimmed)-1] == '}':
		return s.resolve(strings.TrimSpace(trimmed[1 : len(trimmed)-1]))
	}
	return binding{constant: value}
}

func (s *scope) resolve(name string) binding {
	if global, ok := strings.CutPrefix(name, "@"); ok {
		return binding{key: global}
	}
	if value, ok := s.ports[name]; ok {
		return s.parent.bind(name, value)
	}
	if s.autoremap && !strings.HasPrefix(name, "_") {
		return s.parent.resolve(name)
	}
	return binding{key: s.prefix + name}
}

func (b *builder) compile(main *element) (*Tree, error) {
	root, err := b.tree(&scope{tree: main}, 0)
	for _, bind := range slices.Concat(b.assignments, b.readers) {
		if err == nil {
			err = bind()
		}
	}
	if err != nil {
		return nil, err
	}
	tree, err := Compile(root, b.board)
	if err != nil {
		return nil, main.errorf("%w", err)
	}
	return tree, nil
}

func (b *builder) tree(s *scope, depth int) (Node, error) {
	if len(s.tree.children) != 1 {
		return Node{}, s.tree.errorf("the tree %q has %d children, and must have one", s.tree.attributes["ID"], len(s.tree.children))
	}
	return b.node(s.tree.children[0], s, depth)
}

// scripted is the attributes that hold a script to run before or after a node.
var scripted = []string{"_failureIf", "_successIf", "_skipIf", "_while", "_onHalted", "_onFailure", "_onSuccess", "_post"}

func (b *builder) node(e *element, s *scope, depth int) (n Node, err error) {
	if b.nodes++; b.nodes > MaxNodes || depth >= MaxDepth {
		return n, e.errorf("a tree has at most %d nodes, %d deep", MaxNodes, MaxDepth)
	}
	for _, name := range scripted {
		if script := strings.TrimSpace(e.attributes[name]); script != "" {
			return n, e.errorf("%s: the script %s=%q is not supported: use a ScriptCondition or a Script node", e.id(), name, script)
		}
	}
	switch id := e.id(); {
	case id == "":
		return n, e.errorf("<%s> needs an ID", e.tag)
	case e.tag != "SubTree" && b.makers[id] != nil:
		n, err = b.made(e, s, depth)
	case b.trees[id] != nil:
		n, err = b.subtree(e, s, depth)
	case e.tag == "SubTree":
		return n, e.errorf("there is no tree %q", id)
	default:
		return n, e.errorf("the node %s is not supported, nor has the game registered it%s", id, b.hint(id))
	}
	if name := e.attributes["name"]; err == nil && name != "" {
		n.name = name
	}
	return n, err
}

func (b *builder) hint(id string) string {
	for _, known := range slices.Sorted(maps.Keys(b.makers)) {
		if textfile.Fold(known) == textfile.Fold(id) {
			return ", but there is " + known
		}
	}
	return ""
}

// ports returns the names of the attributes that are ports.
func (e *element) ports() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(e.attributes)), func(name string) bool {
		return name == "ID" || name == "name" || strings.HasPrefix(name, "_")
	})
}

func (b *builder) made(e *element, s *scope, depth int) (Node, error) {
	p := &Ports{builder: b, element: e, scope: s}
	for _, child := range e.children {
		n, err := b.node(child, s, depth+1)
		if err != nil {
			return n, err
		}
		p.children = append(p.children, n)
	}
	n := b.makers[e.id()](p)
	for _, name := range e.ports() {
		if !slices.ContainsFunc(p.asked, func(asked port) bool { return asked.name == name }) {
			return n, e.errorf("%s has no port %q", e.id(), name)
		}
	}
	switch {
	case n.spec == nil:
		p.fail("the game's function has built no node")
	case p.category == "" && len(e.children) > 0:
		p.fail("it takes no children")
	default:
		p.Refuse(n.check())
	}
	if p.err != nil {
		return n, p.err
	}
	n = n.Named(e.id()) // a copy, as the game may return one Node for every use
	if p.bindKeys != nil {
		b.readers = append(b.readers, func() error {
			p.Refuse(p.bindKeys(n))
			return p.err
		})
	}
	return n, nil
}

func (b *builder) subtree(e *element, parent *scope, depth int) (n Node, err error) {
	b.subtrees++
	s := &scope{tree: b.trees[e.id()], parent: parent, prefix: fmt.Sprintf("%s %d/", e.id(), b.subtrees), ports: map[string]string{}}
	for user := parent; user != nil; user = user.parent {
		if user.tree == s.tree {
			return n, e.errorf("the tree %q uses itself", e.id())
		}
	}
	if len(e.children) > 0 {
		return n, e.errorf("the subtree %q takes no children", e.id())
	}
	if s.autoremap, err = strconv.ParseBool(cmp.Or(e.attributes["_autoremap"], "false")); err != nil {
		return n, e.errorf("_autoremap is %q, and must be true or false", e.attributes["_autoremap"])
	}
	if err := cmp.Or(s.connect(e), s.takeDefaults(e, b.models[e.id()])); err != nil {
		return n, err
	}
	n, err = b.tree(s, depth+1)
	return Subtree(e.id(), n), err
}

// connect reads a subtree's ports. Groot saves one that was left blank as empty.
func (s *scope) connect(e *element) error {
	for _, name := range []string{"__shared_blackboard", "__autoremap"} {
		if set, _ := strconv.ParseBool(e.attributes[name]); set {
			return e.errorf("%s is from format 3: write _autoremap", name)
		}
	}
	for _, name := range e.ports() {
		value := e.attributes[name]
		if value == "" {
			continue
		}
		if e.root.attributes["BTCPP_format"] != "4" && s.parent.bind(name, value).constant == value {
			return e.errorf(`%s=%q names a key in format 3, and is a constant in 4: write {%s}, or add BTCPP_format="4" to <root>`, name, value, value)
		}
		s.ports[name] = value
	}
	return nil
}

func (s *scope) takeDefaults(e, model *element) error {
	if model == nil || s.autoremap {
		return nil
	}
	for _, port := range model.children {
		name, otherwise := port.attributes["name"], port.attributes["default"]
		_, given := e.attributes[name]
		switch {
		case !strings.HasSuffix(port.tag, "_port") || strings.HasPrefix(name, "_") || s.ports[name] != "":
		case otherwise != "":
			s.ports[name] = otherwise
		case !given:
			return e.errorf("the subtree %q needs its port %q", e.id(), name)
		}
	}
	return nil
}
