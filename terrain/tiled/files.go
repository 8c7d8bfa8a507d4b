package tiled

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/throng/throng/internal/textfile"
)

// files reads a map and what it names, each once.
type files struct {
	open         func(path string) (io.ReadCloser, error)
	paths        []string
	bytes, parts int
	tilesets     map[string]*tileset
	templates    map[string]*template
}

// read decodes a file of some kind. Its first character tells the syntax, as extensions vary.
func (f *files) read(path, kind string, into interface{ kind() string }) error {
	file, err := f.open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := textfile.Read(file, path, maxBytes)
	if err != nil {
		return err
	}
	f.paths = append(f.paths, path)
	decode, count := decodeJSON, countJSON
	switch start := strings.TrimSpace(text); {
	case strings.HasPrefix(start, "<"):
		decode, count = decodeXML, countXML
	case !strings.HasPrefix(start, "{"):
		return textfile.Errorf(path, 0, "a Tiled %s is XML or JSON, and this starts with %.20q", kind, start)
	}
	if f.bytes, f.parts = f.bytes+len(text), f.parts+count(text); f.bytes > maxBytes || f.parts > maxParts {
		return textfile.Errorf(path, 0, "a map, its tilesets and its templates may hold %d MiB, and %d values besides tiles",
			maxBytes>>20, maxParts)
	}
	if line, err := decode(text, into); err != nil {
		return &textfile.Error{File: path, Line: line, Err: err}
	}
	if found := into.kind(); found != kind && found != "" {
		return textfile.Errorf(path, 0, "the file holds a %.40q, not a Tiled %s", found, kind)
	}
	return nil
}

func decodeXML(text string, into any) (line int, err error) {
	d := xml.NewDecoder(strings.NewReader(text))
	d.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	err = d.Decode(into)
	if fault, ok := errors.AsType[*xml.SyntaxError](err); ok {
		err = fmt.Errorf("not valid XML: %s", fault.Msg)
	}
	line, _ = d.InputPos()
	return line, err
}

func decodeJSON(text string, into any) (line int, err error) {
	err = json.Unmarshal([]byte(text), into)
	lineAt := func(offset int64) int { return 1 + strings.Count(text[:min(int(offset), len(text))], "\n") }
	if fault, ok := errors.AsType[*json.SyntaxError](err); ok {
		return lineAt(fault.Offset), fmt.Errorf("not valid JSON: %w", err)
	}
	if fault, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field := strings.ToLower(fault.Field[strings.LastIndex(fault.Field, ".")+1:])
		return lineAt(fault.Offset), fmt.Errorf("%s cannot be this %s; if Tiled before 1.2 wrote the file, save it again", field, fault.Value)
	}
	return 0, err
}

// countXML bounds the values that decoding would allocate, each of which is far larger than its text.
func countXML(text string) (n int) {
	inData := false
	for tag := range strings.SplitSeq(text, "<") {
		switch {
		case strings.HasPrefix(tag, "/"):
			inData = inData && !strings.HasPrefix(tag, "/data")
		case strings.HasPrefix(tag, "data"), strings.HasPrefix(tag, "chunk"):
			inData = !strings.Contains(tag, "/>")
			n++
		case !inData || !strings.HasPrefix(tag, "tile"):
			n += 1 + strings.Count(tag, ",") // the points of a polygon
		}
	}
	return n
}

// countJSON is countXML for JSON.
func countJSON(text string) int {
	n := strings.Count(text, ",")
	for found := true; found; {
		_, text, found = strings.Cut(text, `"data"`)
		n -= strings.Count(text[:len(text)-len(strings.TrimLeft(text, ":[0123456789., \t\r\n"))], ",")
	}
	return n
}

// resolveTilesets replaces references by what they name, and puts the sets in order.
func (f *files) resolveTilesets(from string, sets []tileset) error {
	for i := range sets {
		set := &sets[i]
		if set.Source == "" {
			set.index()
			continue
		}
		path := textfile.Beside(from, set.Source)
		if f.tilesets[path] == nil {
			external := new(tileset)
			if err := f.read(path, "tileset", external); err != nil {
				return fmt.Errorf("tileset: %w", err)
			}
			external.index()
			f.tilesets[path] = external
		}
		first := set.FirstGID
		*set = *f.tilesets[path]
		set.FirstGID = first
	}
	slices.SortStableFunc(sets, func(a, b tileset) int { return cmp.Compare(a.FirstGID, b.FirstGID) })
	return nil
}

func (s *tileset) index() {
	s.byID = make(map[whole]*tile, len(s.Tiles))
	for i := range s.Tiles {
		s.byID[s.Tiles[i].ID] = &s.Tiles[i]
	}
}

// template returns a template, and the tileset that its tile is numbered by.
func (f *files) template(path string) (*object, []tileset, error) {
	t, known := f.templates[path]
	if !known {
		t = new(template)
		if err := f.read(path, "template", t); err != nil {
			return nil, nil, fmt.Errorf("template: %w", err)
		}
		f.templates[path] = t
	}
	if t.Tileset == nil {
		return &t.Object, nil, nil
	}
	sets := []tileset{*t.Tileset}
	if !known {
		if err := f.resolveTilesets(path, sets); err != nil {
			return nil, nil, err
		}
		*t.Tileset = sets[0]
	}
	return &t.Object, sets, nil
}
