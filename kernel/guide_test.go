package kernel_test

import (
	"math"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

func TestGuidesAdjustTheWalkUntilTheNextGoal(t *testing.T) {
	for _, c := range []struct {
		guide kernel.Guide
		want  geom.Vec2
	}{
		{kernel.Guide{Pace: 1, Steers: true}, geom.V(4, 0)},
		{kernel.Guide{Active: true, Pace: 1}, geom.V(1, 0)},
		{kernel.Guide{Active: true, Steers: true, Velocity: geom.V(0, 9)}, geom.V(0, 4)},
		{kernel.Guide{Active: true, Steers: true, Velocity: geom.V(float32(math.NaN()), 0), Pace: 2}, geom.V(2, 0)},
	} {
		w, err := kernel.New(kernel.Config{Workers: 1})
		if err != nil {
			t.Fatal(err)
		}
		id, _ := w.Spawn(kernel.Agent{Radius: 0.5, MaxSpeed: 4})
		_ = w.Move([]kernel.ID{id}, kernel.To(geom.V(100, 0)))
		*w.Guides().Of(id) = c.guide
		for range 20 {
			w.Step()
		}
		if agent, _ := w.Agent(id); agent.Vel.Sub(c.want).Len() > 0.01 || agent.Order == 0 {
			t.Errorf("with %+v it is %+v, want the velocity %v", c.guide, agent, c.want)
		}
		if _ = w.Move([]kernel.ID{id}, kernel.Stop()); *w.Guides().Of(id) != (kernel.Guide{}) {
			t.Errorf("%+v outlasts a new goal", c.guide)
		}
		w.Close()
	}
}
