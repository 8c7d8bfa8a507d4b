package perf

import (
	"image"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

// divide has a wall with one gap, and a pocket of 7 x 7 cells in a corner.
const divide = "testdata/divide.map"

func loadDivide(t *testing.T) *Land {
	land, err := LoadLand(divide, 0)
	if err != nil {
		t.Fatal(err)
	}
	return land
}

func TestCampsStandApartOnTheMainland(t *testing.T) {
	land := loadDivide(t)
	if want := 84*48 - 4*42 - 8*8; land.Mainland() != want {
		t.Errorf("the mainland has %d cells, want %d", land.Mainland(), want)
	}
	camps, err := land.camps(rand.New(rand.NewPCG(1, 1)), 401, 7)
	if err != nil {
		t.Fatal(err)
	}
	places := map[geom.Vec2]bool{}
	for _, p := range slices.Concat(camps...) {
		places[p] = true
		if land.Depth(terrain.Ground, p, Radius) > 0 || land.CellAt(p).In(image.Rect(76, 0, 84, 8)) {
			t.Errorf("an agent stands at %v", p)
		}
	}
	if len(camps) != 7 || len(places) != 401 {
		t.Errorf("%d places in %d camps", len(places), len(camps))
	}
	if _, err := land.camps(nil, 5000, 7); err == nil || !strings.Contains(err.Error(), "has room for") {
		t.Errorf("too many agents: %v", err)
	}
}

func TestSealedGoalsCannotBeReached(t *testing.T) {
	land, err := LoadLand("", 320)
	if err != nil {
		t.Fatal(err)
	}
	for _, sealed := range []bool{false, true} {
		c, err := newCampaign(land, Setup{Agents: 40, Workers: 1})
		if err != nil {
			t.Fatal(err)
		}
		defer c.world.Close()
		before, err := bursts(sealed)(c)
		for tick := 0; tick < 30 && err == nil; tick++ {
			err = before(tick)
			c.world.Step()
			c.watch()
		}
		if err != nil || c.longestWait == 0 || len(c.waiting) > 0 {
			t.Fatalf("%d agents wait after %d ticks: %v", len(c.waiting), c.longestWait, err)
		}
		if i := slices.IndexFunc(c.world.View().State, func(s kernel.State) bool { return (s == kernel.Unreachable) != sealed }); i >= 0 {
			t.Errorf("sealed is %v, but an agent is %v", sealed, c.world.View().State[i])
		}
	}
}

func TestOrdersAndVastTakeAMap(t *testing.T) {
	got := results(t, Options{Names: []string{"orders", "vast"}, Map: divide, Agents: []int{30}, Workers: []int{1}, Ticks: 6})
	want := [][2]string{
		{"orders-quiet", "s-until-under-way"}, {"orders-burst", "p99/quiet"}, {"orders-sealed", "route-time/burst"},
		{"orders-edits", "p99/quiet"}, {"vast", "B/cell"},
	}
	if len(got) != len(want) {
		t.Fatalf("%d results", len(got))
	}
	for i, r := range got {
		if _, measured := r.Figures[want[i][1]]; r.Name != want[i][0] || !measured || r.Agents != 30 || r.Model != kernel.Crowd {
			t.Errorf("got %+v, want %v", r, want[i])
		}
	}
}
