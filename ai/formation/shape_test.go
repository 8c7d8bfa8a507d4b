package formation_test

import (
	"image"
	"math/rand/v2"
	"testing"

	"github.com/throng/throng/ai/formation"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

// places gives an order, and returns the places by member. It checks that no two are closer than a gap.
func (d *drill) places(plan formation.Plan, gap float32) (places []geom.Vec2, bounds geom.Rect) {
	d.Helper()
	d.order(plan)
	radii := d.world.View().Radius
	for i, id := range d.ids {
		slot, _ := d.SlotOf(id)
		if i == 0 {
			bounds = geom.Rect{Min: slot.Place, Max: slot.Place}
		}
		for j, other := range places {
			if apart := other.Sub(slot.Place).Len() - radii[i] - radii[j]; apart < gap {
				d.Fatalf("%+v: bodies of %v and %v, of %d, are %v apart", plan, radii[i], radii[j], len(d.ids), apart)
			}
		}
		places, bounds = append(places, slot.Place), bounds.Include(slot.Place)
	}
	return places, bounds
}

func TestShapesHaveTheirSize(t *testing.T) {
	for _, c := range []struct {
		members int
		plan    formation.Plan
		want    geom.Rect
	}{
		{16, formation.Plan{}, geom.R(-2.25, -2.25, 2.25, 2.25)},
		{40, formation.Plan{Shape: formation.Box(8), Gap: 1}, geom.R(-4, -7, 4, 7)},
		{10, formation.Plan{Shape: formation.Column(0)}, geom.R(-6, -0.75, 0, 0.75)},
		{10, formation.Plan{Shape: formation.Wedge()}, geom.R(-2.25, -2.25, 2.25, 2.25)},
		{5, formation.Plan{Shape: formation.Line(0)}, geom.R(0, -3, 0, 3)},
		{4, formation.Plan{Shape: formation.Ring(5), Facing: geom.V(1, 1)}, geom.R(-5, -5, 5, 5)},
		{5, formation.Dragged(geom.V(0, 3), geom.V(20, 3)), geom.R(0, 3, 20, 3)},
		{12, formation.Dragged(geom.V(0, 3), geom.V(7, 3)), geom.R(0, 0, 7, 3)},
		{12, formation.Dragged(geom.V(7, 3), geom.V(0, 3)), geom.R(0, 3, 7, 6)},
		{1, formation.Dragged(geom.V(7, 3), geom.V(7, 3)), geom.R(7, 3, 7, 3)},
	} {
		d := newDrill(t, kernel.Config{})
		d.block(geom.V(-50, 0), c.members, 1, 0.5, 1)
		if _, got := d.places(c.plan, 0.49); got.Min.Sub(c.want.Min).Len()+got.Max.Sub(c.want.Max).Len() > 0.01 {
			t.Errorf("%d in %+v cover %v, want %v", c.members, c.plan, got, c.want)
		}
	}
}

func TestMixedBodiesGetRoomOnGoodGround(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 120 {
		ground := terrain.Plane()
		if round%2 == 1 {
			ground = walled(t, 128, 128)
			for range 25 {
				corner := image.Pt(40+random.IntN(50), 40+random.IntN(50))
				ok(t, ground.Fill(terrain.Surface, image.Rect(0, 0, 1+random.IntN(8), 1+random.IntN(8)).Add(corner), terrain.Blocked))
			}
		}
		d := newDrill(t, kernel.Config{Terrain: ground})
		for range 1 + random.IntN(4) {
			for _, id := range d.block(geom.V(20, 20), 1+random.IntN(5), 1+random.IntN(6), 0.25+float32(random.IntN(6))/5, 1) {
				ok(t, d.SetRank(id, int8(random.IntN(1+round%3))))
			}
		}
		shapes := []formation.Shape{{}, formation.Column(3), formation.Line(0), formation.Line(12), formation.Wedge(), formation.Ring(0), formation.Ring(0.5)}
		plan := formation.Plan{At: geom.V(64, 64), Facing: geom.Direction(float32(round)), Shape: shapes[round%len(shapes)], Gap: 0.3}
		preview, err := d.Preview(d.ids, plan, nil)
		ok(t, err)
		places, _ := d.places(plan, 0.25)
		shown := map[geom.Vec2]bool{}
		for _, place := range preview {
			shown[place] = true
		}
		for row, place := range places {
			if depth := ground.Depth(terrain.Ground, place, d.world.View().Radius[row]); depth > 0.02 || !shown[place] {
				t.Fatalf("round %d: %v is %v inside a wall; previewed: %v", round, place, depth, shown[place])
			}
		}
	}
}

func TestOneBadSlotMovesNoFurtherThanItMust(t *testing.T) {
	d := newDrill(t, kernel.Config{Terrain: walled(t, 60, 60, image.Rect(28, 29, 32, 33))})
	d.block(geom.V(30, 10), 1, 3, 0.5, 1)
	places, _ := d.places(formation.Dragged(geom.V(20, 30), geom.V(40, 30)), 0.5)
	for i, want := range []geom.Vec2{{X: 40, Y: 30}, {X: 30, Y: 28.5}, {X: 20, Y: 30}} {
		if step := float32(i%2) * 0.75; places[i].Sub(want).Len() > step+0.001 {
			t.Errorf("place %d is %v, want %v", i, places[i], want)
		}
	}
}

func TestBadSlotsMoveToTheNearestGoodPlace(t *testing.T) {
	polygon := terrain.Plane()
	ok(t, polygon.AddObstacle([]geom.Vec2{{X: 49, Y: 29}, {X: 51, Y: 29}, {X: 51, Y: 31}, {X: 49, Y: 31}}, terrain.Surface))
	for name, c := range map[string]struct {
		ground *terrain.Map
		within geom.Rect
	}{
		"pillar":    {walled(t, 100, 60, image.Rect(49, 29, 51, 31)), geom.R(44.5, 24.5, 55.5, 35.5)},
		"polygon":   {polygon, geom.R(44.5, 24.5, 55.5, 35.5)},
		"sealed":    {walled(t, 100, 60, image.Rect(51, 0, 52, 60)), geom.R(42, 21, 50.51, 39)},
		"long wall": {walled(t, 100, 60, image.Rect(51, 3, 52, 60)), geom.R(42, 21, 50.51, 39)},
		"island":    {walled(t, 100, 60, image.Rect(30, 0, 35, 60)), geom.R(20, 20, 29.51, 40)},
		"corridor":  {walled(t, 100, 60, image.Rect(20, 0, 100, 29), image.Rect(20, 31, 100, 60)), geom.R(20, 29.49, 80, 30.51)},
		"off map":   {walled(t, 40, 60), geom.R(30, 20, 39.51, 40)},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDrill(t, kernel.Config{Terrain: c.ground})
			d.block(geom.V(10, 30), 6, 6, 0.5, 5)
			if _, got := d.places(formation.Plan{At: geom.V(50, 30)}, 0.45); !c.within.Contains(got.Min) || !c.within.Contains(got.Max) {
				t.Errorf("the places cover %v, want them within %v", got, c.within)
			}
			d.form(30)
		})
	}
}
