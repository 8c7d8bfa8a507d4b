// Package obj reads the triangles of a level from a Wavefront OBJ file.
package obj

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/textfile"
	"github.com/throng/throng/nav/mesh"
)

// Limits on a file.
const (
	MaxVertices    = 1 << 24
	MaxTriangles   = 1 << 24
	MaxFaceCorners = 1 << 10
)

// Load reads a file.
func Load(path string) (mesh.Level, error) { return textfile.With(path, Read) }

// Read reads the vertices and the faces, which may be concave. It skips what does not shape the level,
// such as normals and materials, and opens no other file. Errors start with name and the line.
func Read(r io.Reader, name string) (mesh.Level, error) {
	var p parser
	lines, first := textfile.NewLines(r, name), 0 // first is the line where a statement starts
	for {
		line, err := lines.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return mesh.Level{}, err
		}
		if len(p.words) == 0 {
			first = lines.Number
		}
		if err := p.line(line); err != nil {
			return mesh.Level{}, textfile.Errorf(name, first, "%w", err)
		}
	}
	if err := p.statement(); err != nil {
		return mesh.Level{}, textfile.Errorf(name, first, "%w", err)
	}
	if len(p.Triangles) == 0 {
		return mesh.Level{}, textfile.Errorf(name, 0, "the file has no faces (lines that start with f)")
	}
	return p.Level, nil
}

type parser struct {
	mesh.Level
	words []string // of a statement, which a backslash continues on the next line
	face  []int32
}

func (p *parser) line(line string) error {
	line, _, _ = strings.Cut(line, "#")
	line, continued := strings.CutSuffix(strings.TrimSpace(line), `\`)
	if p.words = slices.AppendSeq(p.words, strings.FieldsSeq(line)); continued && len(p.words) <= 1+MaxFaceCorners {
		return nil
	}
	return p.statement()
}

// harmless lists the statements that say nothing of solid surfaces.
var harmless = strings.Fields(`vt vn vp p l g o s mg usemtl mtllib usemap maplib lod bevel c_interp d_interp
	shadow_obj trace_obj ctech stech cstype deg bmat step curv curv2 parm trim hole scrv sp end con`)

func (p *parser) statement() error {
	words := p.words
	if p.words = p.words[:0]; len(words) == 0 {
		return nil
	}
	switch keyword := strings.ToLower(words[0]); {
	case keyword == "v":
		return p.vertex(words[1:])
	case keyword == "f" || keyword == "fo":
		return p.polygon(words[1:])
	case keyword == "surf":
		return errors.New("free-form surfaces are not supported: export the level as polygons")
	case !slices.Contains(harmless, keyword):
		return fmt.Errorf("unknown statement %.40q", words[0])
	}
	return nil
}

// vertex skips a weight or a colour after the coordinates.
func (p *parser) vertex(words []string) error {
	if len(words) < 3 {
		return fmt.Errorf("a vertex needs 3 coordinates, and this has %d", len(words))
	}
	if len(p.Vertices) == MaxVertices {
		return fmt.Errorf("a level may have %d vertices", MaxVertices)
	}
	var vertex [3]float32
	for i, word := range words {
		value, err := strconv.ParseFloat(word, 32)
		if err != nil || !geom.Finite(float32(value)) {
			return fmt.Errorf("%.40q is not a finite number, written like -1.5", word)
		}
		if i < len(vertex) {
			vertex[i] = float32(value)
		}
	}
	p.Vertices = append(p.Vertices, vertex)
	return nil
}

func (p *parser) polygon(words []string) error {
	if len(words) < 3 || len(words) > MaxFaceCorners {
		return fmt.Errorf("a face needs from 3 to %d corners, and this has %d", MaxFaceCorners, len(words))
	}
	if len(p.Triangles)+len(words)-2 > MaxTriangles {
		return fmt.Errorf("a level may have %d triangles", MaxTriangles)
	}
	p.face = p.face[:0]
	for _, word := range words {
		text, _, _ := strings.Cut(word, "/")
		number, err := strconv.Atoi(text)
		index := number - 1
		if number < 0 {
			index = len(p.Vertices) + number
		}
		if err != nil || index < 0 || index >= len(p.Vertices) {
			return fmt.Errorf("%.40q does not name one of the %d vertices so far, which count from 1", word, len(p.Vertices))
		}
		p.face = append(p.face, int32(index))
	}
	p.triangulate(p.face)
	return nil
}
