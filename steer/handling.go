package steer

import (
	"cmp"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/lanes"
	"github.com/throng/throng/steer/internal/kernels"
)

// Handling is how an agent drives. The zero value starts, stops and turns at once.
// The limits bind its own motion: a collision still stops or shoves it.
type Handling struct {
	// Accel is the most that its velocity changes in a second; with a TurnRate, its speed.
	Accel float32
	// TurnRate, in radians a second, gives it a heading. It only drives forwards, and can turn on the spot.
	TurnRate float32
	// TimeGap is how many seconds it stays behind whoever it follows, as people do.
	TimeGap float32
	// Sampled avoids others by scoring candidate velocities instead of by ORCA.
	// That looks further ahead and turns less, which suits vehicles.
	Sampled bool
	_       [3]uint8
}

// Course is the motion of an agent that has a Handling, or that outside forces move.
type Course struct {
	Heading geom.Vec2 // a unit vector, if it has a TurnRate
	Own     geom.Vec2 // the velocity at which it last drove
	Knock   geom.Vec2 // is added to that. Agents.MaxSpeed must include its length
	// Guided agents propose their preferred velocity, whatever is in the way.
	Guided bool
	_      [3]uint8
}

// handle changes the steps that a block's agents have proposed to what they can do.
func (c *Crowd) handle(w *worker) {
	a, dt, block := &c.agents, c.config.Dt, &w.survey.Block
	discs, looked := c.scratch.next[block.First:][:block.Size], false
	for i, row := range block.Rows[:len(discs)] {
		h, course := &a.Handling[row], &a.Course[row]
		knocked := course.Knock != geom.Vec2{}
		if *h == (Handling{}) && !knocked && !course.Guided {
			continue
		}
		m, mind := &a.Memory[row].of, &c.scratch.minds[block.First+i]
		if course.Guided {
			discs[i].Step = geom.V(a.PrefX[row], a.PrefY[row]).Scale(dt)
			continue
		}
		limited := h.Accel > 0 || h.TurnRate > 0
		want := discs[i].Step.Scale(1 / dt)
		if mind.Speed == 0 && (limited || knocked) {
			want = m.Chosen // without the slide after a shove
		}
		speed := lanes.Max(block.Speed[i]-course.Knock.Len(), 0)
		if h.TimeGap > 0 && mind.Speed > 0 {
			if !looked {
				c.findHeadways(w, block)
				looked = true
			}
			speed = lanes.Min(speed, lanes.Max(w.following.Headway[i]/h.TimeGap, creep*speed))
		}
		want = want.Limit(speed)
		if limited {
			if !knocked { // A collision takes speed away, but gives none.
				course.Own = course.Own.Limit(mind.Vel.Len())
			}
			if mind.Speed > 0 && m.Notes&kernels.SeenAhead == 0 { // To be slow off the mark is not to be held up.
				m.Lag = lanes.Min(m.Lag, max(1-want.Dot(mind.Way)/mind.Speed, 0))
			}
			want = h.drive(course, want, dt)
		}
		course.Own, discs[i].Step = want, want.Add(course.Knock).Scale(dt)
	}
}

// creep is the share of its speed below which no time gap slows an agent, so that no queue locks.
const creep = 0.1

func (c *Crowd) findHeadways(w *worker, block *kernels.Block) {
	w.following.Block = *block
	w.following.Follow(c.config.ISA)
}

// drive returns the velocity nearest to want that the limits allow, and turns the heading.
func (h *Handling) drive(course *Course, want geom.Vec2, dt float32) geom.Vec2 {
	most := float32(h.Accel * dt)
	if h.TurnRate == 0 {
		return course.Own.Add(want.Sub(course.Own).Limit(most))
	}
	last := course.Own.Len()
	// Having overshot, it brakes in a straight line, and does not circle its goal.
	overshot := most > 0 && want.Dot(course.Heading) < 0 && last > want.Len()+most
	if want.LenSq() > 1e-30 && !overshot {
		course.Heading = turn(course.Heading, want.Unit(), float32(h.TurnRate*dt))
	}
	speed := lanes.Max(want.Dot(course.Heading), 0)
	if most > 0 {
		speed = lanes.Min(lanes.Max(speed, last-most), last+most)
	}
	return course.Heading.Scale(speed)
}

// turn turns one unit vector towards another, by at most an angle. That stays
// under a right angle, since an agent that turned further would be stopped as shaking.
func turn(from, to geom.Vec2, angle float32) geom.Vec2 {
	half := float32(min(angle, 1.5) / 2)
	tangent := half + half*half*half/3 // never more than the true one
	by := geom.V(1-float32(tangent*tangent), 2*tangent).Unit()
	if from.Dot(to) > 0 && geom.Abs(from.Cross(to)) <= by.Y {
		return to
	}
	if from.Cross(to) < 0 {
		by.Y = -by.Y
	}
	return from.Turn(by).Unit()
}

// horizon returns how many seconds ahead one who samples looks: long enough to stop, or to turn aside.
func (h *Handling) horizon(radius, speed float32) float32 {
	const leastBeats, mostBeats = 6, 60
	beat := radius / speed
	horizon := leastBeats * beat
	if h.Accel > 0 {
		horizon = max(horizon, speed/h.Accel)
	}
	if h.TurnRate > 0 {
		horizon = max(horizon, 1/h.TurnRate)
	}
	return min(horizon, mostBeats*beat)
}

// lookFurther lets those who sample see whoever they could meet within their horizon.
func (c *Crowd) lookFurther(s *kernels.Survey) {
	for i, row := range s.Rows[:s.Size] {
		if h := &c.agents.Handling[row]; s.Waited[i] != 0 && h.Sampled && c.config.NeighborDist == 0 {
			s.Range[i] = max(s.Range[i], 2*(s.Radius[i]+float32(s.Speed[i]*h.horizon(s.Radius[i], s.Speed[i]))))
		}
	}
}

// sample replaces ORCA's choice for those who avoid by sampling. They leave it to ORCA
// and its manners while they are held up, and on the last few radii to their goals.
func (c *Crowd) sample(w *worker) {
	const heldUp, lastRadii = 0.5, 4
	a, s, some := &c.agents, &w.sampling, false
	s.Block, s.Walls, s.WantX, s.WantY = w.survey.Block, w.survey.Walls, w.survey.WantX, w.survey.WantY
	clear(s.Horizon)
	for i, row := range s.Rows[:s.Size] {
		h, m, mind := &a.Handling[row], &a.Memory[row].of, &c.scratch.minds[s.First+i]
		if s.Waited[i] == 0 || !h.Sampled || mind.Speed == 0 || m.Lag > heldUp || m.Claim != 0 || s.Remaining[i] < lastRadii*s.Radius[i] {
			continue
		}
		horizon, heading := h.horizon(s.Radius[i], s.Speed[i]), cmp.Or(a.Course[row].Heading, mind.Vel.Unit())
		s.Horizon[i], s.HeadingX[i], s.HeadingY[i], some = min(horizon, s.Remaining[i]/s.Speed[i]), heading.X, heading.Y, true
	}
	if !some {
		return
	}
	s.Sample(c.config.ISA)
	for i, row := range s.Rows[:s.Size] {
		if chosen := geom.V(s.WantX[i], s.WantY[i]); s.Horizon[i] > 0 {
			a.Memory[row].of.Chosen, c.scratch.next[s.First+i].Step = chosen, chosen.Scale(s.Dt)
		}
	}
}
