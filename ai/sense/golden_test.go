package sense_test

import (
	"math/rand/v2"
	"testing"

	"github.com/throng/throng/ai/sense"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/soa"
)

// TestGolden pins the bits of what is sensed, for CI to check on other architectures.
// The agents are held, so that changes to their motion leave it alone.
func TestGolden(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	s := newScene(t, kernel.Config{Terrain: ruins(r)}, sense.Config{Profiles: patrolProfiles, Light: dusk, Contacts: 2})
	fog := must(s.senses.AddFog(sense.FogConfig{CellSize: 1.7}))
	var ids []kernel.ID
	for i := range 150 {
		p := s.openSpot(r)
		ids = append(ids, s.stand(p.X, p.Y, kernel.Team(i%2)))
	}
	var h soa.Hasher
	for range 30 {
		check(s.senses.MakeNoise(sense.Noise{Pos: s.openSpot(r), Loudness: 17.3}))
		for _, id := range ids {
			check(s.senses.Face(id, geom.Direction(7*r.Float32())))
			trace, _ := s.senses.LastKnown(id)
			soa.Hash(&h, s.senses.Contacts(id, nil)...)
			soa.Hash(&h, trace)
		}
		s.Step()
	}
	soa.Hash(&h, fog.Shades(0, nil)...)
	if got, want := h.Sum64(), uint64(0x3512da8cfd4a82a2); got != want {
		t.Errorf("the hash is %#x, want %#x", got, want)
	}
}
