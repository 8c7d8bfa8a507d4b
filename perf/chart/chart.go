// Package chart draws the project's charts in one style, as SVG or PNG.
package chart

import (
	"bytes"
	"image/color"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

var (
	faint   = color.Gray{Y: 0xe4}
	axis    = color.Gray{Y: 0x90}
	glyphs  = []draw.GlyphDrawer{draw.CircleGlyph{}, draw.PyramidGlyph{}, draw.BoxGlyph{}, draw.RingGlyph{}}
	palette = []uint32{0x1f66b4, 0xe07b1a, 0x2e9e6b, 0xc8404a, 0x8661c1, 0x5bb8d4, 0xd9b526, 0xd977b0, 0x8a6240, 0x8fb83a}
)

// Colors is how many series can be told apart by colour.
const Colors = 10

// Color returns the colour of the nth series. A negative n gives grey.
func Color(n int) color.RGBA {
	rgb := uint32(0xb4b8be)
	if n >= 0 {
		rgb = palette[n%Colors]
	}
	return color.RGBA{R: uint8(rgb >> 16), G: uint8(rgb >> 8), B: uint8(rgb), A: 0xff}
}

// Chart is one pair of axes. It remembers its first fault, which drawing it returns.
type Chart struct {
	*plot.Plot
	err error
}

// New returns an empty chart.
func New(title, x, y string) *Chart {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = title, x, y
	for _, style := range []*draw.TextStyle{&p.X.Label.TextStyle, &p.Y.Label.TextStyle, &p.X.Tick.Label, &p.Y.Tick.Label, &p.Legend.TextStyle} {
		style.Font.Variant, style.Font.Size = "Sans", 9.5
	}
	p.Title.TextStyle.Font.Variant = "Sans"
	for _, a := range []*plot.Axis{&p.X, &p.Y} {
		a.Color, a.Tick.Color, a.Label.Padding = axis, axis, 3
	}
	p.Add(&plotter.Grid{Horizontal: draw.LineStyle{Color: faint, Width: 0.5}, Vertical: draw.LineStyle{Color: faint, Width: 0.5}})
	return &Chart{Plot: p}
}

func (c *Chart) ok(err error) bool {
	if c.err == nil {
		c.err = err
	}
	return c.err == nil
}

func (c *Chart) name(name string, sample ...plot.Thumbnailer) {
	if name != "" {
		c.Legend.Add(name, sample...)
	}
}

// Dots adds the nth series as points. A name puts it in the legend.
func (c *Chart) Dots(name string, n int, points plotter.XYs) {
	if dots, err := plotter.NewScatter(points); c.ok(err) {
		dots.GlyphStyle = draw.GlyphStyle{Color: Color(n), Radius: 2.8, Shape: glyphs[n%len(glyphs)]}
		c.Add(dots)
		c.name(name, dots)
	}
}

// Line adds the nth series as a line. A negative n gives a dashed one, to compare with.
func (c *Chart) Line(name string, n int, points plotter.XYs) {
	if line, err := plotter.NewLine(points); c.ok(err) {
		if line.Color, line.Width = Color(n), 1.5; n < 0 {
			line.Color, line.Width, line.Dashes = axis, 1, []vg.Length{4, 3}
		}
		c.Add(line)
		c.name(name, line)
	}
}

// Band shades what lies between two lines.
func (c *Chart) Band(name string, low, high plotter.XYs) {
	back := slices.Clone(high)
	slices.Reverse(back)
	if band, err := plotter.NewPolygon(slices.Concat(low, back)); c.ok(err) {
		band.Color, band.LineStyle.Color = faint, faint
		c.Add(band)
		c.name(name, band)
	}
}

// Part is one series of stacked bars, with a value for each bar.
type Part struct {
	Color  int
	Values []float64
}

// Bars adds horizontal bars from the top down, and writes the total at the end of each.
func (c *Chart) Bars(names []string, parts []Part) {
	var below *plotter.BarChart
	totals := plotter.XYLabels{XYs: make(plotter.XYs, len(names))}
	for _, part := range parts {
		values := slices.Clone(part.Values)
		slices.Reverse(values)
		bars, err := plotter.NewBarChart(plotter.Values(values), 13)
		if !c.ok(err) {
			return
		}
		if bars.Horizontal, bars.Color, bars.LineStyle.Width = true, Color(part.Color), 0; below != nil {
			bars.StackOn(below)
		}
		c.Add(bars)
		below = bars
		for i, value := range values {
			totals.XYs[i] = plotter.XY{X: totals.XYs[i].X + value, Y: float64(i)}
		}
	}
	for _, total := range totals.XYs {
		totals.Labels = append(totals.Labels, Number(total.X))
	}
	if labels, err := plotter.NewLabels(totals); c.ok(err) {
		for i := range labels.TextStyle {
			labels.TextStyle[i].Font, labels.TextStyle[i].YAlign = c.X.Tick.Label.Font, draw.YCenter
		}
		labels.Offset.X = 4
		c.Add(labels)
	}
	names = slices.Clone(names)
	slices.Reverse(names)
	c.NominalY(names...)
	c.X.Min, c.X.Max, c.Y.Min, c.Y.Max = 0, 1.1*c.X.Max, -0.5, float64(len(names))-0.5
	c.Y.Padding, c.X.Tick.Marker = margin, plot.TickerFunc(roundTicks)
}

// roundTicks marks up to six multiples of a round number, from zero.
func roundTicks(_, most float64) (ticks []plot.Tick) {
	step := math.Pow(10, math.Floor(math.Log10(most)))
	switch {
	case most < 1.2*step:
		step /= 5
	case most < 3*step:
		step /= 2
	case most >= 6*step:
		step *= 2
	}
	for i := 0.0; i < 6 && i*step <= most; i++ {
		ticks = append(ticks, plot.Tick{Value: i * step, Label: Number(i * step)})
	}
	return ticks
}

// Log makes an axis logarithmic, once all its data is there and above zero. It marks the given
// values, or without any round ones.
func Log(a *plot.Axis, marks ...float64) {
	a.Min, a.Max, a.Scale = a.Min/1.15, a.Max*1.15, plot.LogScale{}
	if marks == nil {
		steps := []float64{1, 2, 5}
		if a.Max > 200*a.Min {
			steps = steps[:1]
		} else if a.Max < 4*a.Min {
			steps = []float64{1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8}
		}
		for power := math.Floor(math.Log10(a.Min)); power <= math.Log10(a.Max); power++ {
			for _, step := range steps {
				marks = append(marks, step*math.Pow(10, power))
			}
		}
	}
	var ticks plot.ConstantTicks
	for _, mark := range marks {
		if mark >= a.Min && mark <= a.Max {
			ticks = append(ticks, plot.Tick{Value: mark, Label: Number(mark)})
		}
	}
	a.Tick.Marker = ticks
}

// Number writes a number of zero or more to three digits, or whole with its thousands grouped.
func Number(x float64) string {
	if x < 999.5 {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 3, 64), 64)
		return strconv.FormatFloat(rounded, 'f', -1, 64)
	}
	text := strconv.FormatFloat(x, 'f', 0, 64)
	for i := len(text) - 3; i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

const margin = 8 // points

// SVG returns an element for a web page, of a size in points. All text in it is escaped.
func (c *Chart) SVG(width, height float64) (string, error) {
	if c.err != nil {
		return "", c.err
	}
	canvas := vgsvg.New(vg.Length(width), vg.Length(height))
	c.Draw(draw.Crop(draw.New(canvas), 0, -margin, 2, -margin))
	var file bytes.Buffer
	if _, err := canvas.WriteTo(&file); err != nil {
		return "", err
	}
	_, element, _ := strings.Cut(file.String(), "<svg")
	return "<svg" + element, nil
}

// WritePNG draws charts side by side, each of a size in points.
func WritePNG(w io.Writer, width, height float64, charts ...*Chart) error {
	var plots []*plot.Plot
	for _, c := range charts {
		if c.err != nil {
			return c.err
		}
		plots = append(plots, c.Plot)
	}
	canvas := vgimg.NewWith(vgimg.UseWH(vg.Length(width*float64(len(charts))), vg.Length(height)), vgimg.UseDPI(110))
	tiles := draw.Tiles{Rows: 1, Cols: len(plots), PadX: 3 * margin, PadTop: margin, PadBottom: margin, PadLeft: margin, PadRight: margin}
	for i, tile := range plot.Align([][]*plot.Plot{plots}, tiles, draw.New(canvas))[0] {
		plots[i].Draw(tile)
	}
	_, err := vgimg.PngCanvas{Canvas: canvas}.WriteTo(w)
	return err
}
