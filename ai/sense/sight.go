package sense

import (
	"cmp"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/enum"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

// Verdict is how far a target gets through the steps of sight.
type Verdict uint8

// The verdicts, in the order of the steps.
const (
	OutOfSpace Verdict = iota // one of the two is suspended, or inside a link
	NoEnemy
	OutOfRange // or the observer is blind
	OutsideCone
	Hidden       // no point of it is seen, or its rate is zero
	Unattended   // it is in view, but is not one of the observer's contacts
	GaugeNotFull // it is in view, and will be noticed if it stays so
	Aware        // it is in view, and noticed
)

// String returns the verdict in words.
func (v Verdict) String() string {
	return enum.Name(v, "out of space", "no enemy", "out of range", "outside the cone", "hidden", "unattended", "gauge not full", "aware")
}

// Report says whether an observer sees a target, and if not why.
type Report struct {
	Verdict Verdict
	Share   float32 // of the target's points that are seen, once it is in the cone
	Rate    float32 // that the gauge gains each second
	Gauge   float32 // as of the last poll
}

// Explain takes a target through the steps of an observer's sight, as they stand now. It changes nothing.
func (s *Senses) Explain(observer, target kernel.ID) (Report, error) {
	row, err := s.row(observer)
	other, targetErr := s.row(target)
	if err := cmp.Or(err, targetErr); err != nil {
		return Report{}, err
	}
	view := s.world.View()
	e := s.newEyes(&view)
	e.open(row, s.minds.Rows()[row].heading(&view, row).Unit())
	report := e.look(other)
	if c := s.contactWith(row, target); c != nil {
		if report.Gauge = c.Gauge; report.Verdict == Unattended && c.Noticed {
			report.Verdict = Aware
		} else if report.Verdict == Unattended {
			report.Verdict = GaugeNotFull
		}
	}
	return report, nil
}

func (s *Senses) contactWith(row int, target kernel.ID) *Contact {
	for _, column := range s.contacts {
		if c := &column.Rows()[row]; c.Target == target {
			return c
		}
	}
	return nil
}

// eyes is the sight of one observer at a time.
type eyes struct {
	senses *Senses
	view   *kernel.View
	looks  []looks
	sky    *terrain.Skyline

	row     int
	profile *Profile
	pos     geom.Vec2
	height  float32
	cone    geom.Sector
	enemies kernel.Teams
}

func (s *Senses) newEyes(view *kernel.View) eyes {
	return eyes{senses: s, view: view, looks: s.looks.Rows(), sky: s.world.Skyline()}
}

// open takes a facing of length 1.
func (e *eyes) open(row int, facing geom.Vec2) {
	s, own := e.senses, e.looks[row]
	e.row, e.profile, e.pos = row, &s.config.Profiles[own.profile], e.view.Pos(row)
	e.height, e.enemies = e.profile.Eye*s.config.Postures[own.posture].Height, s.world.Related(e.view.Team[row], kernel.Enemy)
	e.cone.Facing, e.cone.HalfAngle, e.cone.Reach = facing, s.cones[own.profile], e.profile.Range
}

// look takes the steps, cheapest first. The best verdict that it gives is Unattended.
func (e *eyes) look(target int) Report {
	v := e.view
	switch {
	case !e.enemies.Has(v.Team[target]) || target == e.row:
		return Report{Verdict: NoEnemy}
	case !v.State[target].InSpace() || !v.State[e.row].InSpace():
		return Report{Verdict: OutOfSpace}
	}
	to := v.Pos(target).Sub(e.pos)
	distance := to.Len() - v.Radius[target]
	switch {
	case distance > e.profile.Range || e.profile.Range == 0:
		return Report{Verdict: OutOfRange}
	case !e.cone.Touches(to, v.Radius[target]):
		return Report{Verdict: OutsideCone}
	}
	share, rate := e.measure(target, distance)
	if rate == 0 {
		return Report{Verdict: Hidden, Share: share}
	}
	return Report{Verdict: Unattended, Share: share, Rate: rate}
}

// measure is for a target in the cone. A rate that is too small to count is zero.
func (e *eyes) measure(target int, distance float32) (share, rate float32) {
	config, v, their := &e.senses.config, e.view, e.looks[target]
	profile, posture, pos := &config.Profiles[their.profile], config.Postures[their.posture], v.Pos(target)
	if share = 1; !e.profile.Flying && !profile.Flying {
		if share = e.shareSeen(pos, v.Radius[target], profile.Height*posture.Height); share == 0 {
			return 0, 0
		}
	}
	r := &e.profile.Rates
	rate = lerp(r.Near, r.Far, max(distance, 0)/e.profile.Range) * posture.Exposure * share
	rate *= 1 + float32(r.Speed*geom.V(v.VX[target], v.VY[target]).Len())
	if config.Light != nil {
		if light := config.Light(pos); light > 0 {
			rate *= lerp(r.Dark, 1, min(light, 1))
		} else {
			rate *= r.Dark
		}
	}
	if rate < 1e-6 {
		return share, 0
	}
	return share, rate
}

func lerp(a, b, t float32) float32 { return a + float32((b-a)*t) }

func (e *eyes) shareSeen(pos geom.Vec2, radius, height float32) float32 {
	if e.sky.Open(geom.Rect{Min: pos, Max: pos}.Grow(radius).Include(e.pos)) {
		return 1
	}
	points, across := e.senses.config.Points, pos.Sub(e.pos).Unit().Left().Scale(radius)
	var seen, horizon float32
	for i, p := range points {
		if i == 0 || p.Side != points[i-1].Side {
			horizon = e.sky.Horizon(e.pos, e.height, pos.Add(across.Scale(p.Side)))
		}
		if horizon <= p.Up*height {
			seen++
		}
	}
	return seen / float32(len(points))
}
