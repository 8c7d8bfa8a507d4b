package steer_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/grid"
	"github.com/throng/throng/isa"
	"github.com/throng/throng/orca"
	"github.com/throng/throng/soa"
	"github.com/throng/throng/steer"
	"github.com/throng/throng/terrain"
)

// herd is the least that a user of this package writes round it.
type herd struct {
	steer.Agents
	crowd  *steer.Crowd
	ground *terrain.Map
	tick   uint64
}

func newHerd(t testing.TB, set isa.Set, dt float32, ground *terrain.Map) *herd {
	crowd, err := steer.NewCrowd(steer.Config{Config: orca.Config{ISA: set, Dt: dt}}, soa.Serial{})
	if err != nil {
		t.Fatal(err)
	}
	return &herd{crowd: crowd, ground: ground, Agents: steer.Agents{StripHeight: grid.StripHeight(0.5)}}
}

func (h *herd) add(pos, pref geom.Vec2, radius, speed float32) {
	h.X, h.Y, h.VX, h.VY = append(h.X, pos.X), append(h.Y, pos.Y), append(h.VX, 0), append(h.VY, 0)
	h.PrefX, h.PrefY, h.Radius, h.MaxSpeed = append(h.PrefX, pref.X), append(h.PrefY, pref.Y), append(h.Radius, radius), append(h.MaxSpeed, speed)
	h.Key, h.Flags, h.Team, h.Class = append(h.Key, uint32(len(h.Key))), append(h.Flags, 0), append(h.Team, 0), append(h.Class, terrain.Ground)
	h.Traits, h.Memory, h.Goal = append(h.Traits, steer.Traits{}), append(h.Memory, steer.Memory{}), append(h.Goal, pos)
	h.Purpose, h.Remaining, h.Mixed = append(h.Purpose, steer.Ranked(1)), append(h.Remaining, 1e3), h.Mixed || radius != h.Radius[0]
}

func (h *herd) pos(i int) geom.Vec2 { return geom.V(h.X[i], h.Y[i]) }

func (h *herd) step() {
	h.crowd.Bin(&h.Agents)
	h.crowd.Decide(&h.Agents, h.ground, h.tick)
	h.crowd.Move()
	h.tick++
}

func (h *herd) overlap(i int, pos geom.Vec2, radius float32) (worst float32) {
	for j := range i {
		worst = max(worst, 1-pos.Sub(h.pos(j)).Len()/(radius+h.Radius[j]))
	}
	return worst
}

// crush fills a slanted pen, which has a thin wall in it, with agents of many sizes and speeds.
func crush(t testing.TB, set isa.Set, seed uint64, dt float32) *herd {
	rng, ground := rand.New(rand.NewPCG(seed, 2)), terrain.Plane()
	corners := []geom.Vec2{{X: -9, Y: -11}, {X: 11, Y: -9}, {X: 9, Y: 11}, {X: -11, Y: 9}, {X: -9, Y: -11}, {X: 1, Y: -2}}
	for i := range corners[1:] {
		if err := ground.AddObstacle(corners[i:i+2], 0); err != nil {
			t.Fatal(err)
		}
	}
	h := newHerd(t, set, dt, ground)
	for len(h.X) < 150 {
		pos, radius := geom.V(rng.Float32()*17-8.5, rng.Float32()*17-8.5), 0.2+0.4*rng.Float32()
		if len(h.X) == 0 {
			radius = 2.5
		}
		if h.overlap(len(h.X), pos, radius) == 0 && ground.Depth(terrain.Ground, pos, radius) == 0 {
			h.add(pos, geom.Vec2{}, radius, float32(rng.IntN(12)))
			h.Traits[len(h.X)-1].Priority = int8(rng.IntN(4))
		}
	}
	return h
}

// press drives three agents in four at one point, which changes now and then.
func (h *herd) press() {
	sin, cos := math.Sincos(float64(h.tick / 40 * 2))
	for i := range h.X {
		pref := geom.V(float32(sin), float32(cos)).Scale(12).Sub(h.pos(i)).Unit().Scale(h.MaxSpeed[i] * float32(min(i%4, 1)))
		h.PrefX[i], h.PrefY[i] = pref.X, pref.Y
	}
}

func TestNoPressureBreaksTheGuarantees(t *testing.T) {
	for seed, dt := range []float32{1.0 / 60, 0.05, 0.1, 0.25} {
		h, pressed := crush(t, isa.Auto, uint64(seed), dt), float32(0)
		for range 160 {
			x, y, vx, vy := slices.Clone(h.X), slices.Clone(h.Y), slices.Clone(h.VX), slices.Clone(h.VY)
			h.press()
			h.step()
			for i := range h.X {
				from, to := geom.V(x[i], y[i]), h.pos(i)
				overlap, depth := h.overlap(i, to, h.Radius[i]), h.ground.Depth(terrain.Ground, to, h.Radius[i])/h.Radius[i]
				pressed = max(pressed, overlap)
				if overlap > 0.061 || depth > 0.031 || h.ground.Crosses(terrain.Ground, from, to) {
					t.Fatalf("dt %v, tick %d: agent %d overlaps another by %v and a wall by %v", dt, h.tick, i, overlap, depth)
				}
				if !(to.Sub(from).Len() <= 1.25*h.MaxSpeed[i]*dt) || geom.V(vx[i], vy[i]).Dot(geom.V(h.VX[i], h.VY[i])) < -1e-6 {
					t.Fatalf("dt %v, tick %d: agent %d went too far or turned straight back, from %v to %v", dt, h.tick, i, from, to)
				}
			}
		}
		if pressed < 0.05 {
			t.Errorf("dt %v: the worst overlap is only %v, so nothing was tested", dt, pressed)
		}
	}
}

func TestBackEndsAgree(t *testing.T) {
	var want string
	for _, set := range isa.Available() {
		h := crush(t, set, 9, 0.05)
		for range 90 {
			h.press()
			h.step()
		}
		if got := fmt.Sprint(h.X, h.Y, h.Memory); want == "" {
			want = got
		} else if got != want {
			t.Errorf("%v differs from %v", set, isa.Available()[0])
		}
	}
}

func TestSleepersAreLeftOutUntilSomeoneComes(t *testing.T) {
	h := newHerd(t, isa.Auto, 0.05, nil)
	for i := range 2500 {
		h.add(geom.V(float32(i%50), float32(i/50)).Scale(1.5), geom.Vec2{}, 0.5, 2)
	}
	for range 15 {
		h.step()
	}
	if binned := h.crowd.Index().Len(); binned != 0 {
		t.Fatalf("%d sleepers are still binned", binned)
	}
	h.add(geom.V(-3, 30), geom.V(2, 0), 0.5, 2)
	for range 400 {
		h.step()
		if overlap := h.overlap(2500, h.pos(2500), 0.5); overlap > 0.061 {
			t.Fatalf("tick %d: the walker is %v into a sleeper", h.tick, overlap)
		}
	}
	if binned := h.crowd.Index().Len(); binned == 0 || binned > 800 || h.X[2500] < 25 {
		t.Errorf("%d are binned round a walker that got to x = %v", binned, h.X[2500])
	}
}

func TestAStalledAgentDoesNotTakeItsOwnGoal(t *testing.T) {
	h := newHerd(t, isa.Auto, 0.05, nil)
	h.add(geom.V(0, 0), geom.V(2, 0), 0.5, 2)
	h.add(geom.V(0.6, 0.72), geom.Vec2{}, 0.5, 0)
	h.add(geom.V(0.6, -0.72), geom.Vec2{}, 0.5, 0)
	h.Goal[0], h.Remaining[0] = geom.V(0.5, 0), 0.5
	h.Goal[1], h.Goal[2] = geom.V(50, 50), geom.V(50, -50)
	stalled := false
	for range 60 {
		h.step()
		if stalled = stalled || h.Memory[0].Stalled() > 0; h.Memory[0].TouchesGathered() {
			t.Fatalf("tick %d: it finds its goal taken, though no one else wants it", h.tick)
		}
	}
	if !stalled {
		t.Error("it never stalled, so nothing was tested")
	}
}
