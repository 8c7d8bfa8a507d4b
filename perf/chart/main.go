// Chart sets simulated pedestrians against real ones. It prints the measurements, and draws them in a PNG file.
package main

import (
	"errors"
	"fmt"
	"image/color"
	"log"
	"os"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"github.com/throng/throng/kernel"
	"github.com/throng/throng/perf/people"
)

const seeds = 3

var (
	grey   = color.Gray{Y: 0xe0}
	blue   = color.RGBA{R: 0x1f, G: 0x66, B: 0xb4, A: 0xff}
	orange = color.RGBA{R: 0xd9, G: 0x6b, B: 0x0c, A: 0xff}
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: chart FILE.png")
	}
	if err := run(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(path string) error {
	left, right := plot.New(), plot.New()
	if err := errors.Join(corridor(left), bottleneck(right)); err != nil {
		return err
	}
	canvas := vgimg.NewWith(vgimg.UseWH(26*vg.Centimeter, 10*vg.Centimeter), vgimg.UseDPI(110))
	const pad = 4 * vg.Millimeter
	tiles := plot.Align([][]*plot.Plot{{left, right}}, draw.Tiles{Rows: 1, Cols: 2, PadX: 2 * pad, PadTop: pad, PadBottom: pad, PadLeft: pad, PadRight: pad}, draw.New(canvas))
	left.Draw(tiles[0][0])
	right.Draw(tiles[0][1])
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = vgimg.PngCanvas{Canvas: canvas}.WriteTo(file)
	return errors.Join(err, file.Close())
}

func corridor(p *plot.Plot) error {
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = "Corridor", "people per square metre", "speed, m/s"
	p.Legend.Top, p.Y.Min, p.Y.Max = true, 0, 1.7
	densities, curve := []float64{0.5, 0.75, 1, 1.25, 1.5, 1.75, 2, 2.25, 2.5, 2.75, 3}, plotter.NewFunction(people.Weidmann)
	err := band(p, "within 0.25 m/s", densities, func(x float64) (float64, float64) { return people.Weidmann(x) - 0.25, people.Weidmann(x) + 0.25 })
	p.Add(curve)
	p.Legend.Add("Weidmann", curve)
	return errors.Join(err, series(p, "Throng", draw.GlyphStyle{Color: blue, Shape: draw.CircleGlyph{}}, densities, people.Trial.Corridor))
}

func bottleneck(p *plot.Plot) error {
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = "Bottleneck", "width, m", "people per second"
	p.Legend.Top, p.Legend.Left, p.Y.Min = true, true, 0
	widths := []float64{0.8, 1, 1.2, 1.4, 1.6, 1.8, 2, 2.2, 2.4}
	through := func(length float32) func(people.Trial, float64) (float64, error) {
		return func(t people.Trial, width float64) (float64, error) { return t.Bottleneck(float32(width), length) }
	}
	return errors.Join(
		band(p, "real people: 1.6 to 2.4 per metre", widths, func(x float64) (float64, float64) { return 1.6 * x, 2.4 * x }),
		series(p, "Throng, 0.4 m long", draw.GlyphStyle{Color: blue, Shape: draw.CircleGlyph{}}, widths, through(0.4)),
		series(p, "Throng, 2.8 m long", draw.GlyphStyle{Color: orange, Shape: draw.TriangleGlyph{}}, widths, through(2.8)),
	)
}

func band(p *plot.Plot, name string, xs []float64, limits func(float64) (low, high float64)) error {
	outline := make(plotter.XYs, 2*len(xs))
	for i, x := range xs {
		low, high := limits(x)
		outline[i], outline[len(outline)-1-i] = plotter.XY{X: x, Y: low}, plotter.XY{X: x, Y: high}
	}
	polygon, err := plotter.NewPolygon(outline)
	if err != nil {
		return err
	}
	polygon.Color, polygon.LineStyle.Color = grey, grey
	p.Add(polygon)
	p.Legend.Add(name, polygon)
	return nil
}

// series measures at each x, once for each seed.
func series(p *plot.Plot, name string, style draw.GlyphStyle, xs []float64, measure func(people.Trial, float64) (float64, error)) error {
	var points plotter.XYs
	for _, x := range xs {
		fmt.Printf("%s, %s, at %.2f:", p.Title.Text, name, x)
		for seed := range uint64(seeds) {
			y, err := measure(people.Trial{Person: kernel.Pedestrian(), Seed: seed}, x)
			if err != nil {
				return err
			}
			fmt.Printf(" %.2f", y)
			points = append(points, plotter.XY{X: x, Y: y})
		}
		fmt.Println()
	}
	scatter, err := plotter.NewScatter(points)
	if err != nil {
		return err
	}
	scatter.GlyphStyle, scatter.Radius = style, vg.Points(2.5)
	p.Add(scatter)
	p.Legend.Add(name, scatter)
	return nil
}
