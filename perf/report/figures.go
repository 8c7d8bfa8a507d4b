package report

import (
	"cmp"
	"fmt"
	"html/template"
	"maps"
	"slices"
	"strings"

	"gonum.org/v1/plot/plotter"

	"github.com/throng/throng/perf/chart"
)

// The sizes of charts, in points.
const (
	narrow, wide = 400, 820
	lineHeight   = 230
	barHeight    = 20
	axisHeight   = 48
)

type section struct {
	Title, About string
	Hint         string // how to get the runs that it needs
	Figures      []figure
}

type figure struct {
	Title  string
	SVG    template.HTML
	Legend []entry
	Wide   bool
}

type entry struct {
	Name  string
	Color int
}

// A facet is one way in which runs differ, as a label.
type facet func(run) string

func (r run) title() string   { return fmt.Sprintf("%s (%v)", r.Name, r.Model) }
func (r run) agents() string  { return chart.Number(float64(r.Agents)) + " agents" }
func (r run) backEnd() string { return r.ISA.String() }
func (r run) machine() string { return fmt.Sprintf("%.28s", r.Machine) }
func (r run) workers() string {
	if r.Workers == 1 {
		return "1 worker"
	}
	return fmt.Sprint(r.Workers, " workers")
}

func join(facets ...facet) func(run) string {
	return func(r run) string {
		var labels []string
		for _, f := range facets {
			if label := f(r); label != "" {
				labels = append(labels, label)
			}
		}
		return strings.Join(labels, ", ")
	}
}

// series tells machines apart by number, as their names may be alike.
func series(facets ...facet) func(run) string {
	return join(append(facets, func(r run) string { return fmt.Sprint(r.source) })...)
}

func varies(runs []run, f facet) bool { return len(groups(runs, f)) > 1 }

// drawer keeps a series' colour the same from chart to chart, and remembers the first fault.
type drawer struct {
	colors map[string]int
	err    error
}

func sections(runs []run) ([]section, error) {
	all := []section{
		{Title: "Agents", Hint: "--agents 1000,10000,100000",
			About: "The mean tick against the size of the crowd. The dashed line is a cost that stays the same for each agent."},
		{Title: "Workers", Hint: "--workers 1,2,4", About: "The mean tick against workers. The dashed line is perfect scaling."},
		{Title: "Back ends", Hint: "--isa auto,portable", About: "The same run on each instruction set. All give the same bits."},
		{Title: "Stages", About: "Where a tick goes, for each agent."},
	}
	var d drawer
	for i, plan := range []struct {
		title func(run) string
		draw  func([]run) (figure, bool)
	}{
		{run.title, d.againstAgents},
		{join(run.title, run.agents), d.againstWorkers},
		{join(run.title, run.agents, run.workers), d.backEnds},
		{run.title, d.stages},
	} {
		d.colors = map[string]int{}
		for _, alike := range groups(runs, plan.title) {
			if f, drawn := plan.draw(alike); drawn {
				f.Title = plan.title(alike[0])
				all[i].Figures = append(all[i].Figures, f)
			}
		}
	}
	return all, d.err
}

// key adds a series to a legend, in its usual colour unless that is taken there.
func (d *drawer) key(f *figure, id, name string) int {
	color, known := d.colors[id]
	if !known {
		color = len(d.colors) % chart.Colors
		d.colors[id] = color
	}
	for len(f.Legend) < chart.Colors && slices.ContainsFunc(f.Legend, func(e entry) bool { return e.Color == color }) {
		color = (color + 1) % chart.Colors
	}
	f.Legend = append(f.Legend, entry{name, color})
	return color
}

func (d *drawer) finish(f figure, c *chart.Chart, width, height int) (figure, bool) {
	svg, err := c.SVG(float64(width), float64(height))
	f.SVG, f.Wide, d.err = template.HTML(svg), width == wide, cmp.Or(d.err, err)
	return f, true
}

func (d *drawer) againstAgents(runs []run) (figure, bool) {
	return d.lines(runs, "agents", func(r run) int { return r.Agents }, func(ms, growth float64) float64 { return ms * growth },
		run.machine, run.backEnd, run.workers)
}

func (d *drawer) againstWorkers(runs []run) (figure, bool) {
	return d.lines(runs, "workers", func(r run) int { return r.Workers }, func(ms, growth float64) float64 { return ms / growth },
		run.machine, run.backEnd)
}

// lines draws the series that have more than one x, and the ideal from the first point of the first.
// A machine without such a series shows its single points.
func (d *drawer) lines(runs []run, axis string, x func(run) int, ideal func(ms, growth float64) float64, by ...facet) (f figure, _ bool) {
	c := chart.New("", axis, "ms a tick")
	var marks []float64
	all, lined := groups(runs, series(by...)), map[int]bool{}
	for _, alike := range all {
		if len(alike) > 1 {
			lined[alike[0].source] = true
		}
	}
	if len(lined) == 0 {
		return f, false
	}
	slices.SortStableFunc(all, func(a, b []run) int { return min(len(b), 2) - min(len(a), 2) })
	for _, alike := range all {
		if len(alike) < 2 && lined[alike[0].source] {
			continue
		}
		var points plotter.XYs
		for _, r := range alike {
			points, marks = append(points, plotter.XY{X: float64(x(r)), Y: r.TickMs.Mean}), append(marks, float64(x(r)))
		}
		if first, last := points[0], points[len(points)-1]; f.Legend == nil {
			c.Line("", -1, plotter.XYs{first, {X: last.X, Y: ideal(first.Y, last.X/first.X)}})
		}
		color := d.key(&f, series(by...)(alike[0]), join(by...)(alike[0]))
		c.Line("", color, points)
		c.Dots("", color, points)
	}
	slices.Sort(marks)
	if marks = slices.Compact(marks); len(marks) > 7 {
		marks = nil
	}
	chart.Log(&c.X, marks...)
	chart.Log(&c.Y)
	return d.finish(f, c, narrow, lineHeight)
}

func (d *drawer) backEnds(runs []run) (f figure, _ bool) {
	machines := groups(runs, series())
	if !slices.ContainsFunc(machines, func(own []run) bool { return varies(own, run.backEnd) }) {
		return f, false
	}
	var names []string
	var parts []chart.Part
	for _, own := range machines {
		part := chart.Part{Color: own[0].source, Values: make([]float64, len(runs))}
		for _, r := range own {
			part.Values[len(names)], names = r.NsPerAgentTick, append(names, join(run.machine, run.backEnd)(r))
		}
		parts = append(parts, part)
	}
	return d.bars(f, names, parts, narrow)
}

func (d *drawer) bars(f figure, names []string, parts []chart.Part, width int) (figure, bool) {
	c := chart.New("", "ns for each agent and tick", "")
	c.Bars(names, parts)
	return d.finish(f, c, width, axisHeight+barHeight*len(names))
}

// stages gives the largest stages a colour each. The rest of the tick is grey.
func (d *drawer) stages(runs []run) (f figure, _ bool) {
	const most, leastShare = 8, 0.02
	shares := map[string]float64{}
	var names []string
	rest := chart.Part{Color: -1}
	for _, r := range runs {
		for stage, ms := range r.StageMs {
			shares[stage] = max(shares[stage], ms/r.TickMs.Mean)
		}
		names, rest.Values = append(names, join(run.agents, run.workers, run.backEnd, run.machine)(r)), append(rest.Values, r.NsPerAgentTick)
	}
	stages := slices.SortedFunc(maps.Keys(shares), func(a, b string) int { return cmp.Or(cmp.Compare(shares[b], shares[a]), cmp.Compare(a, b)) })
	var parts []chart.Part
	for _, stage := range stages[:min(most, len(stages))] {
		if shares[stage] < leastShare {
			break
		}
		part := chart.Part{Color: d.key(&f, stage, stage)}
		for i, r := range runs {
			part.Values = append(part.Values, r.NsPerAgentTick*r.StageMs[stage]/r.TickMs.Mean)
			rest.Values[i] = max(rest.Values[i]-part.Values[i], 0)
		}
		parts = append(parts, part)
	}
	f.Legend = append(f.Legend, entry{"the rest", rest.Color})
	return d.bars(f, names, append(parts, rest), wide)
}
