package scenario

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/isa"
)

// TestORCAMatchesRVO2 applies the rule in testdata/orca/README.md.
func TestORCAMatchesRVO2(t *testing.T) {
	paths, _ := filepath.Glob("testdata/orca/*.toml")
	if len(paths) != 12 {
		t.Fatalf("found %d cases, want 12", len(paths))
	}
	for _, path := range paths {
		s, err := Load(path)
		must(t, err)
		want := readVelocities(t, strings.TrimSuffix(path, ".toml")+".expected.csv")
		for _, set := range isa.Available() {
			t.Run(filepath.Base(path)+"/"+set.String(), func(t *testing.T) {
				run := start(t, s, Options{ISA: set})
				must(t, run.Step())
				view := run.World.View()
				var fine, coarse int
				for row, id := range view.IDs {
					miss := geom.V(view.VX[row], view.VY[row]).Sub(want[id.Slot()]).Len()
					if miss <= 0.001*view.MaxSpeed[row] {
						fine++
					}
					if miss <= 0.01*view.MaxSpeed[row] {
						coarse++
					}
				}
				t.Logf("of %d agents, %d are within 0.001 and %d within 0.01", len(want), fine, coarse)
				if 100*fine < 99*len(want) || 1000*coarse < 995*len(want) {
					t.Fail()
				}
			})
		}
	}
}

func readVelocities(t *testing.T, path string) []geom.Vec2 {
	text, err := os.ReadFile(path)
	must(t, err)
	rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	must(t, err)
	var velocities []geom.Vec2
	for _, row := range rows[1:] {
		velocities = append(velocities, geom.V(parse32(t, row[0]), parse32(t, row[1])))
	}
	return velocities
}
