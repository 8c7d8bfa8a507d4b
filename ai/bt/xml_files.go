package bt

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/throng/throng/internal/textfile"
)

const (
	maxFileSize = 4 << 20
	maxFiles    = 256
)

// element is a tag of a file.
type element struct {
	tag        string
	attributes map[string]string
	children   []*element
	file       string
	line       int
	root       *element
}

func (e *element) errorf(format string, args ...any) error {
	return textfile.Errorf(e.file, e.line, format, args...)
}

// isGeneric reports whether a tag gives only the category of a node, and leaves its kind to the attribute ID.
func isGeneric(tag string) bool {
	return tag == "Action" || tag == "Condition" || tag == "Control" || tag == "Decorator"
}

// id returns the kind of node, or the tree, that an element stands for.
func (e *element) id() string {
	if isGeneric(e.tag) || e.tag == "SubTree" {
		return e.attributes["ID"]
	}
	return e.tag
}

func parseXML(file, text string) (*element, error) {
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	open := []*element{{file: file}}
	for {
		line, _ := decoder.InputPos()
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if fault, ok := errors.AsType[*xml.SyntaxError](err); ok {
			return nil, textfile.Errorf(file, fault.Line, "this is not XML: %s", fault.Msg)
		} else if err != nil {
			return nil, textfile.Errorf(file, line, "%w", err)
		}
		switch token := token.(type) {
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.StartElement:
			e, parent := &element{tag: token.Name.Local, attributes: map[string]string{}, file: file, line: line}, open[len(open)-1]
			for _, attribute := range token.Attr {
				if _, twice := e.attributes[attribute.Name.Local]; twice {
					return nil, e.errorf("<%s> has %s twice", e.tag, attribute.Name.Local)
				}
				e.attributes[attribute.Name.Local] = attribute.Value
			}
			e.root, parent.children = cmp.Or(parent.root, e), append(parent.children, e)
			if open = append(open, e); len(open) > MaxDepth+3 {
				return nil, e.errorf("tags are nested more than %d deep", MaxDepth)
			}
		}
	}
	if top := open[0].children; len(top) != 1 || top[0].tag != "root" {
		return nil, textfile.Errorf(file, 1, "a file of trees must be one <root> element")
	}
	return open[0].children[0], nil
}

// project is the trees of a file, and of all that it includes.
type project struct {
	read   func(file string) (string, error)
	beside func(from, file string) string

	finished map[string]bool     // by file; false while it is being read
	trees    map[string]*element // by ID
	models   map[string]*element // of subtrees, by ID
}

// open reads a file, and returns its tree with an ID, or else its main tree.
func (p *project) open(file, id string) (*element, error) {
	p.finished, p.trees, p.models = map[string]bool{}, map[string]*element{}, map[string]*element{}
	text, err := p.read(file)
	if err != nil {
		return nil, err
	}
	root, err := p.add(file, text)
	if err != nil {
		return nil, err
	}
	if id = cmp.Or(id, root.attributes["main_tree_to_execute"]); id != "" {
		if p.trees[id] == nil {
			return nil, root.errorf("there is no tree %q, but there are %q", id, slices.Sorted(maps.Keys(p.trees)))
		}
		return p.trees[id], nil
	}
	unused := maps.Clone(p.trees)
	for _, tree := range p.trees {
		tree.strikeUsed(unused)
	}
	ids := slices.Sorted(maps.Keys(unused))
	switch {
	case len(p.trees) == 0:
		return nil, root.errorf("there is no <BehaviorTree>")
	case len(ids) != 1:
		return nil, root.errorf("name the main tree, with main_tree_to_execute: one of %q", slices.Sorted(maps.Keys(p.trees)))
	}
	return p.trees[ids[0]], nil
}

func (e *element) strikeUsed(trees map[string]*element) {
	for _, child := range e.children {
		delete(trees, child.id())
		child.strikeUsed(trees)
	}
}

// add takes in a file. Its trees replace those of the same ID that it includes, as in BehaviorTree.CPP.
func (p *project) add(file, text string) (*element, error) {
	root, err := parseXML(file, text)
	if err != nil {
		return nil, err
	}
	if format := root.attributes["BTCPP_format"]; format != "" && format != "3" && format != "4" {
		return nil, root.errorf("BTCPP_format is %q, and only 4 is known", format)
	}
	p.finished[file] = false
	own := map[string]*element{}
	for _, e := range root.children {
		switch id := e.attributes["ID"]; e.tag {
		case "include":
			err = p.include(e)
		case "BehaviorTree":
			if own[id] != nil {
				err = e.errorf("there is a tree %q on line %d already", id, own[id].line)
			}
			own[id] = e
		case "TreeNodesModel":
			for _, model := range e.children {
				if model.tag == "SubTree" {
					p.models[model.id()] = model
				}
			}
		}
		if err != nil {
			return nil, err
		}
	}
	maps.Copy(p.trees, own)
	p.finished[file] = true
	return root, nil
}

func (p *project) include(e *element) error {
	file := p.beside(e.file, e.attributes["path"])
	finished, seen := p.finished[file]
	switch {
	case e.attributes["path"] == "":
		return e.errorf("<include> needs a path")
	case e.attributes["ros_pkg"] != "":
		return e.errorf("ros_pkg is not supported: give a path from this file")
	case finished:
		return nil
	case seen:
		return e.errorf("%s includes itself", file)
	case len(p.finished) == maxFiles:
		return e.errorf("more than %d files are included", maxFiles)
	}
	text, err := p.read(file)
	if err != nil {
		return e.errorf("%w", err)
	}
	_, err = p.add(file, text)
	return err
}
