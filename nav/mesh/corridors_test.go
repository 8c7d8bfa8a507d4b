package mesh

import (
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/throng/throng/terrain"
)

// Rooms with one or two doors make corridors that turn back on themselves, with many corners in line.
func TestPostsCostWhatAllTheGatesOfACorridorDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	ground, _ := terrain.New(512, 512, 1)
	for line := 0; line < 512; line += 8 {
		_ = ground.Fill(0, image.Rect(line, 0, line+1, 512), terrain.Blocked)
		_ = ground.Fill(0, image.Rect(0, line, 512, line+1), terrain.Blocked)
	}
	for range 5000 {
		door := image.Pt(8*random.IntN(64), random.IntN(512))
		if random.IntN(2) == 0 {
			door.X, door.Y = door.Y, door.X
		}
		_ = ground.Fill(0, image.Rectangle{Min: door, Max: door.Add(image.Pt(1, 1))}, terrain.Open)
	}
	m, _ := FromTerrain(ground, terrain.Ground, 0)
	checked := 0
	for id := range m.Polygons() {
		in := &m.tiles[id.tile]
		for _, e := range within(in.exits, m.polygon(id).exits) {
			var s bendTree
			left, right := widen(e.left), widen(e.right)
			short := s.root(left.towards(right, 0.5).add(right.sub(left).unit().right()), 0, 1)
			s.pass(&short, &e.gate, 0)
			full := short
			for _, post := range within(in.posts, e.posts) {
				s.extend(&short, post.side, widen(post.Vec2), 0)
			}
			for way := e.portal; way.gate != e.last; checked++ {
				way = in.exits[in.onward(m.polygon(way.to), way.gate)].portal
				s.pass(&full, &way.gate, 0)
			}
			for side := range 2 {
				if got, want := s.bends[short.tips[side]].spent, s.bends[full.tips[side]].spent; math.Abs(got-want) > 0.04*want+cellSteps/2 {
					t.Fatalf("from %v to %v costs %v, and by the posts %v", e.gate, e.last, want, got)
				}
			}
		}
	}
	if checked < 1000 {
		t.Errorf("only %d gates were in corridors", checked)
	}
}
