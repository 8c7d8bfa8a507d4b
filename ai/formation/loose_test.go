package formation_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/throng/throng/ai/formation"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

func TestArrangeGivesAManagersPlacesWithoutCrossing(t *testing.T) {
	d := newDrill(t, kernel.Config{Terrain: walled(t, 100, 100)})
	d.block(geom.V(20, 50), 9, 1, 0.5, 4)
	d.world.Step()
	plan, hash := formation.Dragged(geom.V(70, 60), geom.V(70, 40)), d.world.Hash()
	want, err := d.Preview(d.ids, plan, nil)
	ok(t, err)
	ids, places, err := formation.Arrange(d.world, d.ids, plan)
	ok(t, err)
	if len(ids) != 9 || d.world.Hash() != hash {
		t.Fatalf("%d agents, and the hash went from %x to %x", len(ids), hash, d.world.Hash())
	}
	for i, id := range ids {
		agent, _ := d.world.Agent(id)
		if y := 50 + (agent.Pos.Y-50)/1.5*2.5; !slices.Contains(want, places[i]) || geom.Abs(places[i].Y-y) > 0.01 {
			t.Errorf("the agent at %v gets %v, want y = %v", agent.Pos, places[i], y)
		}
	}
	if _, _, err := formation.Arrange(d.world, nil, plan); !errors.Is(err, kernel.ErrInvalid) {
		t.Errorf("no agents gave %v", err)
	}
}
