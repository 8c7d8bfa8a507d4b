package sense_test

import (
	"image"
	"math/rand/v2"
	"testing"

	"github.com/throng/throng/ai/sense"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/influence"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

func TestFogAgainstLookingAtAll(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 9))
	profiles := []sense.Profile{{Range: 9, HalfAngle: 1, Eye: 1}, {Range: 5, Flying: true}, {}}
	s := newScene(t, kernel.Config{Terrain: ruins(r)}, sense.Config{Profiles: profiles})
	fog := must(s.senses.AddFog(sense.FogConfig{Period: 0.05}))
	check(s.SetRelation(0, 2, kernel.Ally))
	for i := range 16 {
		check(s.senses.SetProfile(s.stand(1, 1, kernel.Team(i%4)), i%3))
	}
	explored, counts := map[image.Point]bool{}, map[sense.Shade]int{}
	for range 5 {
		for _, id := range s.View().IDs {
			check(s.Teleport(id, s.openSpot(r)))
		}
		check(s.Suspend(s.View().IDs[r.IntN(s.Len())]))
		s.Step()
		view := s.View()
		shades := fog.Shades(0, nil)
		if len(shades) != ruinsSide*ruinsSide {
			t.Fatalf("%d shades", len(shades))
		}
		for i, got := range shades {
			cell, want := image.Pt(i%fog.Size().X, i/fog.Size().X), sense.Unexplored
			area := fog.Area(cell)
			if explored[cell] {
				want = sense.Explored
			}
			for row, id := range view.IDs {
				profile, pos := profiles[id.Slot()%3], view.Pos(row)
				if view.Team[row]%2 == 0 && view.State[row].InSpace() && area.Center().Sub(pos).Len() < profile.Range &&
					(profile.Flying || s.Skyline().Sees(pos, 1, area.Grow(1.0/64).Clamp(pos), 1)) {
					want, explored[cell] = sense.Visible, true
				}
			}
			if counts[want]++; got != want || fog.Visible(2, area.Center()) != (want == sense.Visible) || fog.Explored(0, area.Center()) != explored[cell] {
				t.Fatalf("cell %v has shade %v, want %v", cell, got, want)
			}
		}
	}
	if min(counts[sense.Unexplored], counts[sense.Explored], counts[sense.Visible]) < 1000 {
		t.Errorf("the shades %v test too little", counts)
	}
}

func TestFogShowsAWallButNotBeyondAndFeedsTheUnseenLayer(t *testing.T) {
	s := field(t, sense.Config{})
	check(s.ground.Fill(0, image.Rect(20, 0, 24, 40), terrain.Blocked))
	fog := must(s.senses.AddFog(sense.FogConfig{}))
	unseen := must(must(s.AddInfluence(influence.Config{})).AddUnseen("unseen", 60))
	check(fog.Feed(0, unseen))
	scout := s.stand(15, 20, 0)
	s.run(20, 0)
	near, beyond := geom.V(10, 20), geom.V(30, 20)
	if !fog.Visible(0, geom.V(20.5, 22)) || fog.Explored(0, beyond) || fog.Visible(1, near) || fog.Visible(0, geom.V(-1, 20)) {
		t.Error("the scout should see the wall's face and no more, for its own team alone")
	}
	if unseen.At(near) > 1 || unseen.At(beyond) != 60 {
		t.Errorf("unseen for %v near and %v beyond", unseen.At(near), unseen.At(beyond))
	}
	check(s.Remove(scout))
	s.run(100, 0)
	if got := unseen.At(near); got < 4.5 || got > 6 || fog.Visible(0, near) || !fog.Explored(0, near) {
		t.Errorf("five seconds after the scout, unseen for %v", got)
	}
}
