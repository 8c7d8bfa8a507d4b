package report

import (
	"strings"
	"testing"

	"github.com/throng/throng/isa"
	"github.com/throng/throng/perf"
)

func result(agents, workers int, set isa.Set, ns float64) perf.Result {
	ms := ns * float64(agents) / 1e6
	return perf.Result{
		Setup:  perf.Setup{Name: "<b>scene", Agents: agents, Workers: workers, ISA: set},
		Timing: perf.Timing{NsPerAgentTick: ns, TickMs: perf.Spread{Mean: ms}, StageMs: map[string]float64{"<b>stage": ms / 2}},
	}
}

func TestPage(t *testing.T) {
	var page strings.Builder
	err := Write(&page, []Source{
		{"<b>ours", perf.Summary{Results: []perf.Result{
			result(100, 1, isa.Portable, 777), result(100, 1, isa.AVX2, 911), result(100, 1, isa.AVX2, 41), result(100, 1, isa.AVX2, 50),
			result(2000, 1, isa.AVX2, 60), result(2000, 4, isa.AVX2, 20), result(5, 1, isa.AVX2, 0),
		}}},
		{"theirs", perf.Summary{Results: []perf.Result{result(100, 1, isa.NEON, 125)}}},
	})
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]int{
		"<svg": 4, "no runs to compare": 0,
		"<b>": 0, "<script": 0, " src=": 0, // names stay text, and nothing is fetched
		">911<": 0, ">50</text>": 2, ">777</text>": 2, // the median of repeats, at the end of its bars
		"2.5×": 1,
	} {
		if got := strings.Count(page.String(), text); got != want {
			t.Errorf("the page has %q %d times, not %d", text, got, want)
		}
	}
}
