package viewer

import (
	"fmt"
	"image/color"

	"github.com/throng/throng/geom"
)

// maxLabels is the most texts on a Canvas. More could not be read.
const maxLabels = 1000

// Canvas takes the marks of one frame. Lengths are in world units, and no mark is drawn thinner than a pixel.
// Marks that are out of sight are dropped, so a game need not check.
type Canvas struct {
	area   geom.Rect // what the browser shows, and a margin for panning
	marks  []mark
	labels []label
}

// mark is laid out as web/shaders.js reads it.
type mark struct {
	a, b  geom.Vec2
	size  float32
	shape shape
	color color.RGBA
}

type shape uint32

const (
	shapeLine shape = iota // round ends, so a disc too
	shapeRing
	shapeArrow
	shapeBox
	shapeOutline
	shapeBlock // a box that stands up from the ground; its size is that of its bevel
)

type label struct {
	At    geom.Vec2 `json:"at"`
	Text  string    `json:"text"`
	Color string    `json:"color"`
}

func (c *Canvas) reset(area geom.Rect) { c.area, c.marks, c.labels = area, c.marks[:0], c.labels[:0] }

func (c *Canvas) add(shape shape, a, b geom.Vec2, size float32, shade color.RGBA) {
	bounds := geom.Rect{Min: a, Max: a}.Include(b).Grow(size)
	if size >= 0 && bounds.Size().Finite() && bounds.Overlaps(c.area) {
		c.marks = append(c.marks, mark{a, b, size, shape, shade})
	}
}

// Disc fills a circle.
func (c *Canvas) Disc(center geom.Vec2, radius float32, shade color.RGBA) {
	c.add(shapeLine, center, center, radius, shade)
}

// Ring draws a circle's edge.
func (c *Canvas) Ring(center geom.Vec2, radius float32, shade color.RGBA) {
	c.add(shapeRing, center, center, radius, shade)
}

// Line draws a line with round ends.
func (c *Canvas) Line(from, to geom.Vec2, width float32, shade color.RGBA) {
	c.add(shapeLine, from, to, width/2, shade)
}

// Arrow draws a line with a head at to.
func (c *Canvas) Arrow(from, to geom.Vec2, width float32, shade color.RGBA) {
	c.add(shapeArrow, from, to, width/2, shade)
}

// Box fills a rectangle.
func (c *Canvas) Box(area geom.Rect, shade color.RGBA) { c.add(shapeBox, area.Min, area.Max, 0, shade) }

// Outline draws a rectangle's edge.
func (c *Canvas) Outline(area geom.Rect, shade color.RGBA) {
	c.add(shapeOutline, area.Min, area.Max, 0, shade)
}

// Bar draws a gauge, such as of health, that is filled to a fraction from 0 to 1.
func (c *Canvas) Bar(center geom.Vec2, width, fraction float32, shade color.RGBA) {
	half := geom.V(width/2, width/14)
	bar := geom.Rect{Min: center.Sub(half), Max: center.Add(half)}
	c.Box(bar.Grow(width/40), color.RGBA{8, 10, 14, 210})
	bar.Max.X = bar.Min.X + width*share(fraction)
	c.Box(bar, shade)
}

// Text writes a line of text, centred on a point. Its size does not follow the zoom.
func (c *Canvas) Text(center geom.Vec2, text string, shade color.RGBA) {
	if c.area.Contains(center) && len(c.labels) < maxLabels {
		c.labels = append(c.labels, label{center, text, css(shade)})
	}
}

func css(c color.RGBA) string { return fmt.Sprintf("#%02x%02x%02x%02x", c.R, c.G, c.B, c.A) }

// Panel is a table of names and values. All of it is shown as plain text.
type Panel struct {
	rows   []panelRow
	banner string
}

type panelRow struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	Color string `json:"color,omitempty"`
	Count bool   `json:"count,omitempty"`
}

// Add adds a row, with the value as fmt.Sprint writes it, but for commas in an int. It may have several lines.
func (p *Panel) Add(name string, value any) {
	_, count := value.(int)
	p.rows = append(p.rows, panelRow{Name: name, Value: fmt.Sprint(value), Count: count})
}

// Addf adds a row, with the value as fmt.Sprintf writes it.
func (p *Panel) Addf(name, format string, args ...any) { p.Add(name, fmt.Sprintf(format, args...)) }

// Legend is Add with a dot of colour before the name.
func (p *Panel) Legend(shade color.RGBA, name string, value any) {
	p.Add(name, value)
	p.rows[len(p.rows)-1].Color = css(shade)
}

// Banner puts a headline over the map, such as who has won.
func (p *Panel) Banner(text string) { p.banner = text }
