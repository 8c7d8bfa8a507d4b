// Package report sets benchmark results, of one machine or several, in one web page that needs no other file.
package report

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"

	"github.com/throng/throng/perf"
	"github.com/throng/throng/perf/chart"
)

//go:embed page.html
var pageText string

// Source is the results of one machine, under a short name.
type Source struct {
	Name string
	perf.Summary
}

// run is a result with its source. Of repeats, it is the median.
type run struct {
	perf.Result
	source  int
	Machine string // empty if there is only one
	Repeats int
	// Relative is its time over that of the first source to have the same run, if that is another.
	Relative float64
}

// Write writes the page.
func Write(w io.Writer, sources []Source) error {
	runs := collect(sources)
	timed := slices.DeleteFunc(slices.Clone(runs), func(r run) bool { return r.Searched() || r.Agents == 0 || r.TickMs.Mean < 1e-6 })
	all, err := sections(timed)
	if err != nil {
		return err
	}
	page, err := template.New("").Funcs(template.FuncMap{
		"number": chart.Number,
		"count":  func(n int) string { return chart.Number(float64(n)) },
		"color":  func(n int) string { c := chart.Color(n); return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) },
	}).Parse(pageText)
	if err != nil {
		return err
	}
	return page.Execute(w, map[string]any{"Sources": sources, "Sections": all, "Runs": runs, "Several": len(sources) > 1})
}

// collect puts like runs of different machines next to each other.
func collect(sources []Source) (runs []run) {
	for i, source := range sources {
		for _, repeats := range groups(source.Results, func(r perf.Result) perf.Setup {
			if r.Searched() {
				r.Agents = 0
			}
			return r.Setup
		}) {
			slices.SortFunc(repeats, func(a, b perf.Result) int { return cmp.Compare(a.NsPerAgentTick, b.NsPerAgentTick) })
			r := run{Result: repeats[(len(repeats)-1)/2], source: i, Repeats: len(repeats)}
			if len(sources) > 1 {
				r.Machine = source.Name
			}
			runs = append(runs, r)
		}
	}
	benchmarks := groups(runs, run.title)
	for _, alike := range benchmarks {
		slices.SortStableFunc(alike, func(a, b run) int { return cmp.Or(a.Agents-b.Agents, a.Workers-b.Workers) })
		first := map[[2]int]run{}
		for i, r := range alike {
			// Machines differ in their back ends, so each is set against the first one's fastest.
			size := [2]int{r.Agents, r.Workers}
			if base, known := first[size]; !known || base.source == r.source && r.NsPerAgentTick < base.NsPerAgentTick {
				first[size] = r
			} else if base.source != r.source && base.NsPerAgentTick > 0 {
				alike[i].Relative = r.NsPerAgentTick / base.NsPerAgentTick
			}
		}
	}
	return slices.Concat(benchmarks...)
}

// groups splits items by key, in the order of first appearance.
func groups[T any, K comparable](items []T, key func(T) K) (all [][]T) {
	index := map[K]int{}
	for _, item := range items {
		k := key(item)
		if _, known := index[k]; !known {
			index[k], all = len(all), append(all, nil)
		}
		all[index[k]] = append(all[index[k]], item)
	}
	return all
}
