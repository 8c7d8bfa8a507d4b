package scenario

import (
	"fmt"
	"image"
	"strconv"
	"strings"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/terrain"
)

func TestBlocksComeAndGoOnTime(t *testing.T) {
	run := start(t, parse(t, `dt = 0.05
		terrain.size = [9, 9]
		block = [{ rect = [4, 4, 5, 5], from = 0.15, until = 0.35 }, { rect = [4, 4, 5, 5], cost = 7, until = 0.1 }]
		`+oneAgent), Options{Workers: 1})
	var costs []uint8
	for range 9 {
		must(t, run.Step())
		costs = append(costs, run.ground.Cost(terrain.Ground, image.Pt(4, 4)))
	}
	if got, want := fmt.Sprintf("%d", costs), "[7 7 1 255 255 255 255 1 1]"; got != want {
		t.Errorf("costs during the steps = %s, want %s", got, want)
	}
}

func parse32(t *testing.T, text string) float32 {
	x, err := strconv.ParseFloat(text, 32)
	must(t, err)
	return float32(x)
}

func TestTraceIsInFileOrderAndExact(t *testing.T) {
	run := start(t, parse(t, `group = [
		{ at = [[0, 0]], exit = [-1, -1, 1, 1] },
		{ count = 60, area = [5, 0, 15, 10], shift = [-0.3, 7] }]`), Options{Workers: 1})
	for range 5 {
		must(t, run.Step())
	}
	var trace strings.Builder
	must(t, run.WriteTrace(&trace))
	rows, view := strings.Fields(trace.String()), run.World.View()
	if len(rows) != 60 {
		t.Fatalf("%d rows, want 60: an agent that has exited has none", len(rows))
	}
	for i, line := range rows {
		fields := strings.Split(line, ",")
		row, _ := run.World.Row(run.members[1][i])
		for column, values := range [][]float32{view.X, view.Y, view.VX, view.VY, view.Radius} {
			if parse32(t, fields[2+column]) != values[row] || fields[0] != "5" || fields[1] != fmt.Sprint(i+1) || fields[7] != "moving" {
				t.Fatalf("row %d is %s", i, line)
			}
		}
	}
}

func TestPictureShowsEachThingInItsPlace(t *testing.T) {
	run := start(t, parse(t, `terrain.size = [40, 20]
		block = [{ rect = [0, 0, 4, 4] }, { rect = [0, 10, 4, 14], cost = 9 }]
		obstacle = [{ points = [[30, 2], [38, 2], [34, 9]] }]
		group = [{ at = [[10, 5]] }, { at = [[20, 15]] }]`), Options{Workers: 1})
	picture, err := run.Picture()
	must(t, err)
	layout := newCanvas(run.extent(), 40)
	for p, want := range map[geom.Vec2]any{
		{X: 2, Y: 2}: stone, {X: 34, Y: 4}: stone, {X: 2, Y: 12}: mix(floor, costly, 1-1/geom.Sqrt(9)), {X: 15, Y: 10}: floor,
		{X: 10, Y: 5}: groupColor(0), {X: 20, Y: 15}: groupColor(1),
	} {
		if pixel := layout.pixel(p); picture.At(int(pixel.X), int(pixel.Y)) != want {
			t.Errorf("the picture at %v is %v, want %v", p, picture.At(int(pixel.X), int(pixel.Y)), want)
		}
	}
}

func TestVaryMovesEverythingTogether(t *testing.T) {
	s := parse(t, `ticks = 100
		terrain = { size = [60, 40], generate = "battlefield", seed = 4 }
		block = [{ rect = [3, 3, 9, 5] }]
		obstacle = [{ points = [[20, 2], [38, 2], [34, 9]] }]
		group = [{ at = [[10, 5]], shift = [1, 2], expect.arrive_by = 4 }]`)
	plain := start(t, s, Options{Workers: 1})
	for v, move := range map[Variation]func(geom.Vec2) geom.Vec2{
		{Mirror: true}:           func(p geom.Vec2) geom.Vec2 { return geom.V(60-p.X, p.Y) },
		{Turns: 1}:               func(p geom.Vec2) geom.Vec2 { return geom.V(40-p.Y, p.X) },
		{Turns: 2}:               func(p geom.Vec2) geom.Vec2 { return geom.V(60-p.X, 40-p.Y) },
		{Mirror: true, Turns: 3}: func(p geom.Vec2) geom.Vec2 { return geom.V(p.Y, p.X) },
	} {
		varied, err := s.Vary(v)
		must(t, err)
		run := start(t, varied, Options{Workers: 1})
		if discsOf(run)[0].centre() != move(geom.V(10, 5)) || run.targets[0] != move(geom.V(11, 7)) {
			t.Errorf("%+v: the agent goes from %v to %v", v, discsOf(run)[0], run.targets[0])
		}
		for i := range 60 * 40 {
			p := geom.V(float32(i%60)+0.25, float32(i/60)+0.375)
			if plain.ground.Solid(terrain.Ground, p) != run.ground.Solid(terrain.Ground, move(p)) {
				t.Fatalf("%+v: the ground at %v has changed", v, p)
			}
		}
	}
	slow, err := s.Vary(Variation{Hz: 60, ExtraTime: 0.25})
	must(t, err)
	if slow.Ticks != 375 || *slow.groups[0].expect.arriveBy != 5 {
		t.Errorf("%d ticks, arrive_by = %v", slow.Ticks, *slow.groups[0].expect.arriveBy)
	}
	if *s.groups[0].expect.arriveBy != 4 || start(t, s, Options{Workers: 1}).Hash() != plain.Hash() {
		t.Error("Vary changed the original")
	}
}
