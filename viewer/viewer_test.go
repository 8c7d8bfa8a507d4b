package viewer

import (
	"context"
	"errors"
	"image"
	"image/color"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/throng/throng/ai/formation"
	"github.com/throng/throng/ai/sense"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/influence"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

var selectAll = command{Do: "select", Area: wholeField}

func TestFrameHoldsTheWorld(t *testing.T) {
	w := field(t)
	check(w.Config().Terrain.Fill(terrain.Only(terrain.Ground), image.Rect(0, 0, 1, 1), terrain.Blocked))
	check(w.Config().Terrain.AddObstacle([]geom.Vec2{{X: 60, Y: 5}, {X: 65, Y: 5}, {X: 62, Y: 9}}, 0))
	b, f := watch(t, start(t, w, Config{}))
	view, ground, colors := w.View(), part[uint8](f, "ground"), part[color.RGBA](f, "color")
	if !slices.Equal(part[float32](f, "x"), view.X) || !slices.Equal(part[float32](f, "y"), view.Y) || colors[0] != Blue || colors[49] != Red {
		t.Error("the agents differ from the World's")
	}
	if len(ground) != 80*60 || ground[0] != water || ground[1] != terrain.Open || ground[40] != terrain.Blocked || len(part[seenMark](f, "walls")) != 3 {
		t.Error("the ground differs from the map")
	}
	check(w.Config().Terrain.Fill(0, image.Rect(5, 6, 7, 7), 9))
	if f = b.do(); f.Setup != nil || *f.Patch != (patch{5, 6, 2, 1}) || !slices.Equal(part[uint8](f, "ground"), []uint8{9, 9}) {
		t.Errorf("an edit was sent as %+v", f.Patch)
	}
	if f = b.do(); f.Patch != nil {
		t.Error("the ground was sent again")
	}
}

func TestALargeMapComesSampledAndInBands(t *testing.T) {
	ground := must(terrain.New(2*maxGroundSide-1, 301, 1))
	check(ground.Fill(0, image.Rect(8190, 300, 8191, 301), 7))
	w := must(kernel.New(kernel.Config{Terrain: ground, Model: kernel.ORCA, Workers: 1}))
	defer w.Close()
	b, f := watch(t, start(t, w, Config{}))
	size, texels, bands := *f.Setup.Ground, []uint8{}, 0
	for ; f.Patch != nil; f = b.do() {
		texels, bands = append(texels, part[uint8](f, "ground")...), bands+1
	}
	if size != (raster{geom.R(0, 0, 8192, 302), 4096, 151}) || bands < 2 || len(texels) != 4096*151 || slices.Index(texels, 7) != len(texels)-1 {
		t.Errorf("%v came as %d texels in %d bands", size, len(texels), bands)
	}
}

func TestWatchingLeavesTheHashAlone(t *testing.T) {
	game := func() (*kernel.World, Config) {
		w := field(t)
		must(must(w.AddInfluence(influence.Config{})).AddSource("all", influence.Source{Radius: 8}))
		fog := must(must(sense.New(w, sense.Config{Profiles: []sense.Profile{{Range: 10}}})).AddFog(sense.FogConfig{}))
		check(w.Move(w.View().IDs, kernel.To(geom.V(70, 10))))
		return w, Config{Fog: fog}
	}
	alone, _ := game()
	w, config := game()
	b, _ := watch(t, start(t, w, config))
	for tick := range 60 {
		pointer := geom.V(float32(tick), 20)
		l := look{Overlays: overlayNames, Tool: new(tick % 3), Pointer: &pointer, Stroke: &stroke{geom.V(41, 5), pointer, "line"}}
		view := w.View()
		choice := command{Do: "pick", At: view.Pos(tick % 50), Reach: 50}
		if tick%2 == 0 {
			choice = selectAll
		}
		f := b.do(looking(l), choice)
		if tick > 20 && (f.Fog == nil || tick%2 == 1 && f.Subject == nil || len(marksOf(f, "over", shapeArrow)) == 0) {
			t.Fatalf("tick %d showed too little to prove anything", tick)
		}
		w.Step()
		if alone.Step(); w.Hash() != alone.Hash() {
			t.Fatalf("the hashes part at tick %d", tick)
		}
	}
}

func TestOrdersGoToThePlayersAgentsAlone(t *testing.T) {
	w, told := field(t), 0
	b, _ := watch(t, start(t, w, Config{Player: kernel.TeamsOf(0), Ordered: func(ids []kernel.ID) { told += len(ids) }}))
	f := b.do(selectAll, command{Do: "move", At: geom.V(30, 14)})
	steps(w, 100)
	view, states := w.View(), part[uint8](f, "state")
	for row, team := range view.Team {
		if moved := view.X[row] > 22; moved != (team == 0) {
			t.Fatalf("an agent of team %d is at %v", team, view.Pos(row))
		}
	}
	if f.Selected != 25 || f.Obedient != 25 || told != 25 || states[0]&selectedBit == 0 || states[49]&selectedBit != 0 {
		t.Errorf("%d selected, %d obedient, and the game was told of %d", f.Selected, f.Obedient, told)
	}
	f = b.do(command{Do: "select", Area: geom.R(0, 35, 20, 60)}, command{Do: "hold"})
	if f.Selected != 25 || f.Obedient != 0 || len(f.Notices) != 1 || slices.Contains(view.State, kernel.Held) {
		t.Errorf("the other team took an order: %d selected, %d obedient, %q", f.Selected, f.Obedient, f.Notices)
	}
	check(w.Remove(b.sessions[0].selected[0]))
	if f = b.do(command{Do: "pick", At: geom.V(30, 14), Reach: 2, Add: true}); f.Selected != 25 || f.Obedient != 1 {
		t.Errorf("after one died and one was added, %d are selected and %d obedient", f.Selected, f.Obedient)
	}
}

func TestAFormationEndsWhereItWasPreviewed(t *testing.T) {
	for _, shape := range []string{"line", "box", "wedge", "column", "ring"} {
		for _, managed := range []bool{false, true} {
			w, config := field(t), Config{Player: kernel.TeamsOf(0)}
			if managed {
				config.Formations = must(formation.New(w))
			}
			b, _ := watch(t, start(t, w, config))
			line := stroke{geom.V(60, 35), geom.V(60, 47), shape}
			places := marksOf(b.do(selectAll, looking(look{Stroke: &line})), "over", shapeLine)
			b.do(command{Do: "form", Stroke: line})
			steps(w, 500)
			for _, place := range places {
				if !w.Any(kernel.Circle(place.A, 0.5), kernel.Among(kernel.TeamsOf(0))) || shape == "line" && place.A.X > 60.01 {
					t.Errorf("%s, managed %v: %v is empty, or ahead of the front", shape, managed, place.A)
				}
			}
			if len(places) != 25 {
				t.Errorf("%s has %d places", shape, len(places))
			}
		}
	}
}

func TestBuildAndDemolish(t *testing.T) {
	w := field(t)
	b, _ := watch(t, start(t, w, Config{}))
	blocks := marksOf(b.do(command{Do: "use", Tool: 0, At: geom.V(60.2, 39.8)}), "under", shapeBlock)
	if len(blocks) != 1 || blocks[0].A != geom.V(57, 37) || !w.Config().Terrain.Solid(terrain.Ground, geom.V(62.5, 42.5)) {
		t.Fatalf("built %v", blocks)
	}
	for _, at := range []geom.Vec2{{X: 60, Y: 40}, {X: 79, Y: 10}, {X: -3e38, Y: 3e38}} {
		f := b.do(command{Do: "use", Tool: 0, At: at}, looking(look{Tool: new(0), Pointer: &at}))
		if len(f.Notices) != 1 || f.Objection != f.Notices[0] || len(marksOf(f, "under", shapeBlock)) != 1 {
			t.Errorf("at %v: notices %q, objection %q", at, f.Notices, f.Objection)
		}
	}
	if b.do(command{Do: "use", Tool: 2, At: geom.V(58, 38)}); w.Config().Terrain.Solid(terrain.Ground, geom.V(60, 40)) {
		t.Error("the building still stands")
	}
}

func TestTheGameSuppliesItsOwn(t *testing.T) {
	w, nan := field(t), float32(math.NaN())
	var got Click
	b, _ := watch(t, start(t, w, Config{
		Tools: []Tool{{Name: "Tower", Cells: image.Pt(3, 1), Use: func(c Click) error { got = c; return errors.New("no gold") }}},
		Color: func(row int) color.RGBA { return Mix(color.RGBA{}, White, float32(row)) },
		Draw: func(c *Canvas) {
			c.Bar(geom.V(50, 50), 4, 0.25, Green)
			c.Text(geom.V(5, 5), "<b>", Red)
			c.Box(geom.R(900, 0, 901, 1), Red)
			c.Box(geom.R(nan, 0, 1, 1), Red)
			c.Text(geom.V(nan, 5), "nowhere", Red)
		},
		Status:  func(p *Panel) { p.Legend(Red, "Gold", 3); p.Banner("Lost") },
		Inspect: func(_ kernel.ID, p *Panel) { p.Addf("Health", "%d%%", 50) },
	}))
	f := b.do(looking(look{}), command{Do: "pick", At: geom.V(10, 10)}, command{Do: "use", At: geom.V(20.4, 20.9)})
	if got.Cells != image.Rect(19, 20, 22, 21) || len(got.Selected) != 1 || !slices.Equal(f.Notices, []string{"no gold"}) {
		t.Errorf("the tool got %+v, and the player %q", got, f.Notices)
	}
	if boxes := marksOf(f, "over", shapeBox); len(boxes) != 2 || boxes[1].B.X != 49 || len(f.Labels) != 1 || f.Labels[0].Text != "<b>" {
		t.Errorf("boxes %v, labels %v", boxes, f.Labels)
	}
	if f.Banner != "Lost" || f.Status[0] != (panelRow{"Gold", "3", "#ff6b5eff", true}) || part[color.RGBA](f, "color")[7] != White ||
		!slices.Contains(f.Subject.Rows, panelRow{Name: "Health", Value: "50%"}) {
		t.Errorf("%+v, %+v", f.Status, f.Subject)
	}
}

func TestInfluenceAndFog(t *testing.T) {
	w := field(t)
	m := must(w.AddInfluence(influence.Config{}))
	must(m.AddPainted("worth"))
	layer := must(m.AddSource("all", influence.Source{Radius: 8}))
	fog := must(must(sense.New(w, sense.Config{Profiles: []sense.Profile{{Range: 8}}})).AddFog(sense.FogConfig{}))
	steps(w, 20)
	b, _ := watch(t, start(t, w, Config{Fog: fog}))
	f := b.do(looking(look{Overlays: []string{"influence", "fog"}, Layer: 1, Team: 1}), selectAll)
	if !slices.Equal(f.Layers, []string{"worth", "all"}) || !slices.Equal(part[float32](f, "influence"), layer.AppendValues(nil)) {
		t.Error("the influence differs from the layer's")
	}
	if !slices.Equal(part[sense.Shade](f, "fog"), fog.Shades(1, nil)) || f.Selected != 25 {
		t.Errorf("the fog differs from the team's, or hides nobody: %d selected", f.Selected)
	}
}

func TestBadCommandsAreAnswered(t *testing.T) {
	w := field(t)
	b, _ := watch(t, start(t, w, Config{}))
	b.do(selectAll, looking(look{Tool: new(99), Pointer: &geom.Vec2{}, Layer: -1, Overlays: overlayNames}))
	hash := w.Hash()
	for _, c := range []command{
		{Do: "dance"}, {Do: "use", Tool: -1}, {Do: "use", Tool: 3}, {Do: "speed", Speed: -1}, {Do: "restart"}, {Do: "move", At: geom.V(1e30, 0)},
		{Do: "form", Stroke: stroke{Shape: "blob"}}, {Do: "form", Stroke: stroke{geom.V(-3e38, 0), geom.V(3e38, 0), "line"}},
	} {
		if f := b.do(c); len(f.Notices) != 1 || w.Hash() != hash {
			t.Errorf("%+v was answered with %q", c, f.Notices)
		}
	}
}

func TestBadConfigs(t *testing.T) {
	for want, config := range map[string]Config{
		"no Use": {Tools: []Tool{{Name: "x"}}}, `"smoke"`: {Overlays: []string{"smoke"}}, "missing port": {Addr: "7117"},
	} {
		if _, err := New(field(t), config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestPauseStepAndRestartInAGamesOwnLoop(t *testing.T) {
	fresh := must(kernel.New(kernel.Config{Workers: 1}))
	defer fresh.Close()
	v := start(t, field(t), Config{Restart: func() (*kernel.World, Config, error) { return fresh, Config{Title: "again"}, nil }})
	b, _ := watch(t, v)
	if f := b.do(selectAll, command{Do: "step"}, command{Do: "step"}); !f.Paused || !v.Update() || !v.Update() || v.Update() {
		t.Error("two steps were not two")
	}
	if f := b.do(command{Do: "restart"}, looking(look{Overlays: overlayNames})); f.Setup.Title != "again" || f.Agents != 0 || f.Selected != 0 || !v.Update() {
		t.Errorf("after a restart: %+v", f)
	}
}

// A browser that reads nothing and one that draws nothing are each owed one frame, and Run goes on.
func TestStalledBrowsersCostNothing(t *testing.T) {
	w, frames := field(t), 0
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var v *Viewer
	var since time.Time
	v = start(t, w, Config{
		Draw: func(c *Canvas) {
			frames++
			for range 500_000 { // more than a socket holds
				c.Disc(geom.Vec2{}, 1, Red)
			}
		},
		Step: func() {
			if w.Step(); frames < 2 {
				since = time.Now()
			} else if w.Tick() > 500 && time.Since(since) > 5*v.sessions[0].frameTime+2*framePeriod {
				cancel()
			}
		},
	})
	dial(t, v).send(command{Do: "speed"})
	b := dial(t, v)
	go func() { _, _, _ = b.conn.Read(b.ctx) }()
	check(v.Run(ctx))
	if frames != 2 || w.Tick() <= 500 {
		t.Errorf("%d frames in %d ticks", frames, w.Tick())
	}
}

func TestRunWaitsForABrowserAndEndsOnClose(t *testing.T) {
	w := field(t)
	v := start(t, w, Config{})
	time.AfterFunc(20*time.Millisecond, func() { _ = v.Close() })
	if err := v.Run(t.Context()); err != nil || w.Tick() != 0 {
		t.Errorf("%v after %d ticks", err, w.Tick())
	}
}

func TestPolygonsFollowARestore(t *testing.T) {
	w := field(t)
	var before kernel.Snapshot
	check(w.Save(&before))
	fence := func(x float32) { check(w.AddObstacle([]geom.Vec2{geom.V(x, 5), geom.V(x, 9)}, 0, 1)) }
	fence(60)
	b, _ := watch(t, start(t, w, Config{}))
	check(w.Restore(&before))
	fence(70)
	if walls := marksOf(b.do(looking(look{})), "walls", shapeLine); len(walls) == 0 || walls[0].A.X != 70 {
		t.Errorf("the browser was sent %v", walls)
	}
}
