// Package pngmap reads a picture as a cost map, with a pixel for each cell.
package pngmap

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/textfile"
	"github.com/throng/throng/terrain"
	"github.com/throng/throng/terrain/internal/drawing"
)

const (
	greys = 256
	// maxTint is how far the channels of a grey may differ, as they do after a colour profile or JPEG.
	maxTint = 8
	// maxHeader is how much of a file may come before its size and palette are known.
	maxHeader = 16 << 20
)

// RGB is a colour, as in 0xff8000.
type RGB uint32

// String returns the colour as in "#ff8000".
func (c RGB) String() string { return fmt.Sprintf("#%06x", uint32(c)) }

// Options say what the pixels mean. White is open, black is blocked, and the greys between cost more
// as they darken. None of those affects Air. What is transparent lies on white.
type Options struct {
	CellSize float32 // zero means 1
	// MaxCost is the cost of the darkest grey. Zero means 254, with which each shade adds 1.
	MaxCost uint8
	// Legend gives exact colours a meaning. A pixel that is neither in it nor grey is an error.
	Legend map[RGB]terrain.Soil
}

// Map is a terrain that remembers its colours.
type Map struct {
	Terrain *terrain.Map

	drawing drawing.Drawing
	symbols map[RGB]uint16
}

// Load reads a PNG file.
func Load(path string, options Options) (*Map, error) {
	return textfile.With(path, func(r io.Reader, name string) (*Map, error) { return Read(r, name, options) })
}

// Read reads a PNG of any depth, whose top row becomes row 0. Errors start with name.
func Read(r io.Reader, name string, options Options) (m *Map, err error) {
	picture, err := decode(r)
	if err == nil {
		m, err = FromImage(picture, options)
	}
	if err != nil {
		return nil, &textfile.Error{File: name, Err: err}
	}
	return m, nil
}

// decode checks the size first, as the decoder allocates whatever the header claims.
func decode(r io.Reader) (image.Image, error) {
	var header bytes.Buffer
	config, err := png.DecodeConfig(io.TeeReader(io.LimitReader(r, maxHeader), &header))
	if err != nil {
		return nil, fmt.Errorf("not a PNG picture: %w", err)
	}
	if err := terrain.CheckSize(config.Width, config.Height); err != nil {
		return nil, err
	}
	return png.Decode(io.MultiReader(&header, r))
}

// FromImage makes a map of a picture in memory.
func FromImage(picture image.Image, options Options) (*Map, error) {
	size := picture.Bounds().Size()
	if err := terrain.CheckSize(size.X, size.Y); err != nil {
		return nil, err
	}
	if options.MaxCost > terrain.MaxCost || len(options.Legend) > drawing.MaxSymbols {
		return nil, fmt.Errorf("a grey costs at most %d, and a legend holds at most %d colours", terrain.MaxCost, drawing.MaxSymbols)
	}
	m := &Map{symbols: map[RGB]uint16{}}
	m.drawing = drawing.Drawing{Width: size.X, Cells: make([]uint16, 0, size.X*size.Y), Legend: shades(options.MaxCost)}
	for rgb, soil := range options.Legend {
		m.symbols[rgb], m.drawing.Legend = uint16(len(m.drawing.Legend)), append(m.drawing.Legend, soil)
	}
	if err := m.readPixels(picture); err != nil {
		return nil, err
	}
	var err error
	if m.Terrain, err = m.drawing.Terrain(options.CellSize); err != nil {
		return nil, err
	}
	return m, nil
}

func shades(maxCost uint8) []terrain.Soil {
	const steps = 253 // from white to the shade that is two above black
	rise := int(cmp.Or(maxCost, terrain.MaxCost) - terrain.Open)
	legend := []terrain.Soil{terrain.SoilOf(terrain.Blocked, terrain.Surface)}
	for grey := 1; grey < greys; grey++ {
		cost := terrain.Open + uint8((min(greys-1-grey, steps)*rise+steps/2)/steps)
		legend = append(legend, terrain.SoilOf(cost, terrain.Surface))
	}
	return legend
}

func (m *Map) readPixels(picture image.Image) error {
	bounds := picture.Bounds()
	row := image.NewRGBA(image.Rect(0, 0, bounds.Dx(), 1))
	last, symbol := ^RGB(0), uint16(0)
	for y := range bounds.Dy() {
		draw.Draw(row, row.Rect, image.NewUniform(color.White), image.Point{}, draw.Src)
		draw.Draw(row, row.Rect, picture, bounds.Min.Add(image.Pt(0, y)), draw.Over)
		for x := range bounds.Dx() {
			p := row.Pix[4*x:]
			if rgb := RGB(p[0])<<16 | RGB(p[1])<<8 | RGB(p[2]); rgb != last {
				var known bool
				if symbol, known = m.symbols[rgb]; !known {
					if max(p[0], p[1], p[2])-min(p[0], p[1], p[2]) > maxTint {
						return fmt.Errorf("pixel (%d, %d) is %v, which is neither a grey nor in the legend", x, y, rgb)
					}
					symbol = (uint16(p[0]) + uint16(p[1]) + uint16(p[2]) + 1) / 3
				}
				last = rgb
			}
			m.drawing.Cells = append(m.drawing.Cells, symbol)
		}
	}
	return nil
}

// Find returns rectangles that cover the cells of a colour in the legend, such as a spawn area or a goal.
func (m *Map) Find(colour RGB) []geom.Rect {
	if symbol, ok := m.symbols[colour]; ok {
		return m.drawing.Find(symbol, m.Terrain)
	}
	return nil
}
