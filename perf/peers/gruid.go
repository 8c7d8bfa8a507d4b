package main

import (
	"fmt"
	"image"
	"io"
	"math"
	"path/filepath"
	"time"

	"codeberg.org/anaseto/gruid"
	"codeberg.org/anaseto/gruid/paths"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/nav/astar"
	"github.com/throng/throng/perf"
	"github.com/throng/throng/terrain"
	"github.com/throng/throng/terrain/movingai"
)

// octile gives gruid the same rules as ours: eight ways, and no cutting of corners.
type octile struct {
	size      image.Point
	costs     []uint8
	neighbors []gruid.Point
}

const straight, diagonal = 2378, 3363

func (o *octile) open(p gruid.Point) bool {
	return uint(p.X) < uint(o.size.X) && uint(p.Y) < uint(o.size.Y) && o.costs[p.Y*o.size.X+p.X] != terrain.Blocked
}

func (o *octile) Neighbors(p gruid.Point) []gruid.Point {
	o.neighbors = o.neighbors[:0]
	before, wasOpen := gruid.Point{Y: -1}, o.open(p.Shift(0, -1))
	for _, step := range [...]gruid.Point{{X: 1}, {Y: 1}, {X: -1}, {Y: -1}} {
		open := o.open(p.Add(step))
		if open {
			o.neighbors = append(o.neighbors, p.Add(step))
		}
		if corner := p.Add(step).Add(before); open && wasOpen && o.open(corner) {
			o.neighbors = append(o.neighbors, corner)
		}
		before, wasOpen = step, open
	}
	return o.neighbors
}

func (o *octile) Cost(p, q gruid.Point) int {
	if p.X != q.X && p.Y != q.Y {
		return diagonal
	}
	return straight
}

func (o *octile) Estimation(p, q gruid.Point) int {
	dx, dy := max(p.X-q.X, q.X-p.X), max(p.Y-q.Y, q.Y-p.Y)
	return max(dx, dy)*straight + min(dx, dy)*(diagonal-straight)
}

func lengthOf(path []gruid.Point) (length float64) {
	for i := 1; i < len(path); i++ {
		length += math.Hypot(float64(path[i].X-path[i-1].X), float64(path[i].Y-path[i-1].Y))
	}
	return length
}

// The searches that compareSearches times.
const (
	theirAStar = iota
	ourAStar
	theirJumps
	ourJumps
	numSearches
)

func runSearches(out io.Writer, maps []string, rows int) error {
	if rows < 1 || len(maps) == 0 {
		return fmt.Errorf("-paths needs 1 or more rows, not %d, and maps with their .scen files beside them", rows)
	}
	fmt.Fprintf(out, "%s, one thread, µs per path\n\n%-20s %9s %9s %6s %10s %10s %6s %19s\n", perf.ThisMachine().CPU,
		"map", "gruid A*", "our A*", "ratio", "gruid JPS", "our JPS", "ratio", "gruid JPS's length")
	for _, path := range maps {
		m, err := movingai.Load(path)
		if err != nil {
			return err
		}
		problems, err := movingai.LoadProblems(path + ".scen")
		if err != nil {
			return err
		}
		var sample []movingai.Problem
		for i := range min(rows, len(problems)) {
			p := problems[(2*i+1)*len(problems)/(2*min(rows, len(problems)))]
			if !m.SolidCell(terrain.Ground, p.Start) && !m.SolidCell(terrain.Ground, p.Goal) {
				sample = append(sample, p)
			}
		}
		t, err := compareSearches(m, sample)
		if err != nil {
			return err
		}
		micros := func(k int) float64 { return t[k].time.Seconds() * 1e6 / float64(len(sample)) }
		fmt.Fprintf(out, "%-20s %9.0f %9.0f %6.1f %10.0f %10.1f %6.1f %19.3f\n", filepath.Base(path),
			micros(theirAStar), micros(ourAStar), micros(theirAStar)/micros(ourAStar),
			micros(theirJumps), micros(ourJumps), micros(theirJumps)/micros(ourJumps), t[theirJumps].distance/t[ourJumps].distance)
	}
	return nil
}

// compareSearches takes the better of two passes over the problems for each search, in turn.
func compareSearches(m *terrain.Map, problems []movingai.Problem) (best [numSearches]tally, err error) {
	grid, err := astar.NewGrid(m, flow.Body{Radius: m.CellSize() / 2})
	if err != nil {
		return best, err
	}
	grid.Prepare(astar.JumpPoints)
	peer, rules := paths.NewPathRange(gruid.NewRange(0, 0, m.Width(), m.Height())), &octile{size: m.Cells().Size(), costs: m.Costs(terrain.Ground)}
	var search astar.GridSearch
	var ours []geom.Vec2
	var theirs []gruid.Point
	for turn := range 2 * numSearches {
		var sum tally
		k := turn % numSearches
		for _, p := range problems {
			start := time.Now()
			switch from, to := gruid.Point(p.Start), gruid.Point(p.Goal); k {
			case theirAStar:
				theirs = peer.AstarPath(rules, from, to)
			case theirJumps:
				theirs = peer.JPSPath(theirs[:0], from, to, rules.open, true)
			default:
				options := astar.Options{Method: [numSearches]astar.Method{ourJumps: astar.JumpPoints}[k]}
				if err := search.Start(grid, m.CellCenter(p.Start), m.CellCenter(p.Goal), options); err != nil {
					return best, err
				}
				search.Run(astar.Unlimited)
				ours = search.Path(ours[:0])
			}
			sum.time += time.Since(start)
			if k == theirAStar || k == theirJumps {
				sum.distance += lengthOf(theirs)
			} else {
				sum.distance += search.Cost()
			}
		}
		if turn < numSearches || sum.time < best[k].time {
			best[k] = sum
		}
	}
	if theirs, ours := best[theirAStar].distance, best[ourAStar].distance; math.Abs(theirs-ours) > 0.01*float64(len(problems)) {
		return best, fmt.Errorf("the paths of gruid's A* add up to %v, and ours to %v", theirs, ours)
	}
	return best, nil
}
