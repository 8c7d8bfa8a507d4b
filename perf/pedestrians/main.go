// Pedestrians sets simulated people against real ones. It prints the measurements, and draws them in a PNG file.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"os"

	"gonum.org/v1/plot/plotter"

	"github.com/throng/throng/kernel"
	"github.com/throng/throng/perf/chart"
	"github.com/throng/throng/perf/people"
)

const seeds = 3

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: pedestrians FILE.png")
	}
	if err := run(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(path string) error {
	left, right := chart.New("Corridor", "people per square metre", "speed, m/s"), chart.New("Bottleneck", "width, m", "people per second")
	var picture bytes.Buffer
	if err := errors.Join(corridor(left), bottleneck(right), chart.WritePNG(&picture, 370, 285, left, right)); err != nil {
		return err
	}
	return os.WriteFile(path, picture.Bytes(), 0o666)
}

func corridor(c *chart.Chart) error {
	c.Legend.Top, c.Y.Min, c.Y.Max = true, 0, 1.7
	densities := []float64{0.5, 0.75, 1, 1.25, 1.5, 1.75, 2, 2.25, 2.5, 2.75, 3}
	weidmann := func(plus float64) plotter.XYs {
		return curve(densities, func(x float64) float64 { return people.Weidmann(x) + plus })
	}
	c.Band("within 0.25 m/s", weidmann(-0.25), weidmann(0.25))
	c.Line("Weidmann", -1, weidmann(0))
	return series(c, "Throng", 0, densities, people.Trial.Corridor)
}

func bottleneck(c *chart.Chart) error {
	c.Legend.Top, c.Legend.Left, c.Y.Min = true, true, 0
	widths := []float64{0.8, 1, 1.2, 1.4, 1.6, 1.8, 2, 2.2, 2.4}
	perMetre := func(flow float64) plotter.XYs { return curve(widths, func(x float64) float64 { return flow * x }) }
	through := func(length float32) func(people.Trial, float64) (float64, error) {
		return func(t people.Trial, width float64) (float64, error) { return t.Bottleneck(float32(width), length) }
	}
	c.Band("real people: 1.6 to 2.4 per metre", perMetre(1.6), perMetre(2.4))
	return errors.Join(series(c, "Throng, 0.4 m long", 0, widths, through(0.4)), series(c, "Throng, 2.8 m long", 1, widths, through(2.8)))
}

func curve(xs []float64, y func(float64) float64) (points plotter.XYs) {
	for _, x := range xs {
		points = append(points, plotter.XY{X: x, Y: y(x)})
	}
	return points
}

// series measures at each x, once for each seed.
func series(c *chart.Chart, name string, n int, xs []float64, measure func(people.Trial, float64) (float64, error)) error {
	var points plotter.XYs
	for _, x := range xs {
		fmt.Printf("%s, %s, at %.2f:", c.Title.Text, name, x)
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
	c.Dots(name, n, points)
	return nil
}
