package formation_test

import (
	"image"
	"testing"

	"github.com/throng/throng/ai/formation"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

const ticksPerSecond = 20

// drill is a World with one formation.
type drill struct {
	testing.TB
	*formation.Manager
	world *kernel.World
	ids   []kernel.ID
	id    formation.ID
}

func ok(t testing.TB, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

// walled returns a map of cells 1 wide, with the given ones blocked.
func walled(t testing.TB, width, height int, walls ...image.Rectangle) *terrain.Map {
	ground, err := terrain.New(width, height, 1)
	ok(t, err)
	for _, wall := range walls {
		ok(t, ground.Fill(terrain.Surface, wall, terrain.Blocked))
	}
	return ground
}

func newDrill(t testing.TB, config kernel.Config) *drill {
	config.Workers = max(config.Workers, 1)
	world, err := kernel.New(config)
	ok(t, err)
	t.Cleanup(world.Close)
	manager, err := formation.New(world)
	ok(t, err)
	return &drill{TB: t, Manager: manager, world: world}
}

// block spawns ranks that face along x, round a point, at the default spacing of a formation.
func (d *drill) block(center geom.Vec2, files, ranks int, radius, speed float32) []kernel.ID {
	first := len(d.ids)
	for i := range files * ranks {
		offset := geom.V(float32(ranks-1)/2-float32(i/files), float32(files-1)/2-float32(i%files))
		id, err := d.world.Spawn(kernel.Agent{Pos: center.Add(offset.Scale(3 * radius)), Radius: radius, MaxSpeed: speed})
		ok(d, err)
		d.ids = append(d.ids, id)
	}
	return d.ids[first:]
}

func (d *drill) order(plan formation.Plan) {
	d.Helper()
	var err error
	d.id, err = d.Move(d.ids, plan)
	ok(d, err)
}

func (d *drill) phase() formation.Phase {
	status, err := d.Status(d.id)
	ok(d, err)
	return status.Phase
}

func (d *drill) pos(id kernel.ID) geom.Vec2 {
	agent, err := d.world.Agent(id)
	ok(d, err)
	return agent.Pos
}

func (d *drill) members() []kernel.ID {
	ids, err := d.Members(d.id, nil)
	ok(d, err)
	return ids
}

func (d *drill) bounds() geom.Rect {
	ids := d.members()
	bounds := geom.Rect{Min: d.pos(ids[0]), Max: d.pos(ids[0])}
	for _, id := range ids {
		bounds = bounds.Include(d.pos(id))
	}
	return bounds
}

// disorder returns how far the worst member is from its slot.
func (d *drill) disorder() (worst float32) {
	for _, id := range d.members() {
		slot, _ := d.SlotOf(id)
		worst = max(worst, slot.Now.Sub(d.pos(id)).Len())
	}
	return worst
}

// until steps until done holds, and returns how many seconds that took.
func (d *drill) until(what string, seconds float32, done func() bool) float32 {
	d.Helper()
	for tick := 1; tick <= int(seconds*ticksPerSecond); tick++ {
		if d.world.Step(); done() {
			return float32(tick) / ticksPerSecond
		}
	}
	d.Fatalf("not %s after %v s: %v within %v, and up to %v from their slots", what, seconds, d.phase(), d.bounds(), d.disorder())
	return 0
}

func (d *drill) run(seconds float32) {
	for range int(seconds * ticksPerSecond) {
		d.world.Step()
	}
}

// form steps until all stand on their slots. It calls each watcher after every tick.
func (d *drill) form(seconds float32, watchers ...func()) float32 {
	d.Helper()
	return d.until("formed", seconds, func() bool {
		for _, watch := range watchers {
			watch()
		}
		return d.phase() == formation.Formed && d.disorder() < 0.2
	})
}
