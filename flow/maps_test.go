package flow_test

import (
	"flag"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/testenv"
	"github.com/throng/throng/terrain"
	"github.com/throng/throng/terrain/movingai"
)

var every = flag.Int("every", 150, "walk one in this many rows of each benchmark map")

var benchmarkMaps = []string{
	"16room_000", "AR0011SR", "Aftershock", "Aurora", "Berlin_0_1024", "BigGameHunters", "TheFrozenSea",
	"arena", "brc202d", "icecrown", "maze512-8-0", "random512-20-0", "scene_mp_2p_01",
}

func loadBenchmark(t testing.TB, name string) (*terrain.Map, []movingai.Problem) {
	t.Helper()
	path := testenv.Data(t, "maps/"+name+".map")
	return must(movingai.Load(path)), must(movingai.LoadProblems(path + ".scen"))
}

// anyAngleLengths returns the optimal lengths by row, for the maps that have them.
func anyAngleLengths(t *testing.T, name string) (lengths []float64) {
	t.Helper()
	if name != "Aftershock" && name != "Berlin_0_1024" && name != "TheFrozenSea" {
		return nil
	}
	for word := range strings.FieldsSeq(string(must(os.ReadFile(testenv.Data(t, "anyangle/"+name+".anyangle.txt"))))) {
		lengths = append(lengths, must(strconv.ParseFloat(word, 64)))
	}
	return lengths
}

func TestBenchmarkMapsAreWalkedNearOptimally(t *testing.T) {
	for _, name := range benchmarkMaps {
		t.Run(name, func(t *testing.T) {
			m, problems := loadBenchmark(t, name)
			anyAngle := anyAngleLengths(t, name)
			r := newRouter(m)
			var walked, eightWay, straightest, worst float64
			var path []geom.Vec2
			for row := 0; row < len(problems); row += *every {
				p := problems[row]
				if m.SolidCell(terrain.Ground, p.Start) {
					continue
				}
				route := open(r, flow.Point(m.CellCenter(p.Goal)))
				var arrived bool
				if path, arrived = r.Trace(route, m.CellCenter(p.Start), path[:0]); !arrived {
					t.Errorf("row %d ends at %v, short of %v", row, path[len(path)-1], p.Goal)
					continue
				}
				r.Release(route)
				checkClear(t, m, path)
				walked, eightWay = walked+length(path), eightWay+p.Optimal
				if anyAngle != nil {
					straightest += anyAngle[row]
				}
				if ratio := length(path) / p.Optimal; p.Optimal > 50 {
					if worst = max(worst, ratio); ratio > 1.1 {
						t.Errorf("row %d is %.3f of its 8-way optimum, %.1f", row, ratio, p.Optimal)
					}
				}
			}
			t.Logf("%.4f of 8-way, worst row %.4f, %.4f of any-angle", walked/eightWay, worst, walked/straightest)
			if walked > eightWay || anyAngle != nil && walked > 1.03*straightest {
				t.Error("too long")
			}
		})
	}
}
