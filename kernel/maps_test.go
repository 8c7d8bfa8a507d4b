package kernel_test

import (
	"path/filepath"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/testenv"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain/movingai"
)

// A body exactly as wide as a cell is what users will type, and wedges most easily.
func TestBodiesWalkRealMapsToTheEnd(t *testing.T) {
	const walkers, stride = 12, 0.4
	for _, path := range must(filepath.Glob(filepath.Join(testenv.Data(t, "maps"), "*.map"))) {
		ground, problems := must(movingai.Load(path)), must(movingai.LoadProblems(path+".scen"))
		w := newWorld(t, kernel.Config{Terrain: ground, Dt: stride / 4})
		for i := range walkers {
			p := problems[i*len(problems)/walkers]
			if p.Optimal == 0 {
				continue
			}
			start, goal := ground.CellCenter(p.Start), ground.CellCenter(p.Goal)
			id := must(w.Spawn(walker(start.X, start.Y)))
			check(w.MoveEach([]kernel.ID{id}, []geom.Vec2{goal}))
			for ticks := int(1.25*p.Optimal/stride) + 40; ticks > 0 && must(w.State(id)) == kernel.Moving; ticks-- {
				w.Step()
			}
			if state := must(w.State(id)); state != kernel.Arrived {
				t.Errorf("%s.scen:%d: %v at %v, on the way to %v", filepath.Base(path), p.Line, state, posOf(w, id), goal)
			}
			check(w.Remove(id))
		}
	}
}
