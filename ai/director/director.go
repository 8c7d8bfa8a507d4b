// Package director paces a game. It tracks how tense each subject is, such as a player or a village, tells hunters
// a rough area to search and never the exact position, and pulls them back and holds off waves when the tension
// has been high for too long.
//
// A [Director] is compiled once and shared, and runs [State] values without a World. [Attach] runs it in one.
package director

import (
	"cmp"
	"fmt"
	"math"

	"github.com/throng/throng/ai/internal/check"
	"github.com/throng/throng/ai/internal/mind"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/enum"
	"github.com/throng/throng/internal/lanes"
	"github.com/throng/throng/kernel"
)

// Definition describes the pacing. Tension runs from 0 to 1, and times are in seconds.
// A zero field means the default that follows it in brackets.
type Definition struct {
	Near float32 // a hunter within this distance puts pressure on its subject, the more the nearer (16)
	Rise float32 // the time in which full pressure takes tension from 0 to 1 (5)
	Fall float32 // the time in which it goes from 1 to 0 without any (20)

	High   float32 // the tension that counts as high (0.75)
	Low    float32 // the tension at which a subject has recovered (a third of High)
	Endure float32 // how long tension may be high in all, before it has recovered (8)
	Rest   float32 // how long the calm lasts, from the recovery (15)

	Blur    float32 // the side of the area that hunters are told (24)
	Refresh float32 // the time between hints, and between the spots that a hunter is given (5)
	Retreat float32 // how far from the area's middle hunters are pulled back (Blur + 2 x Near)

	WaveEvery float32 // the time between waves at no tension, which doubles towards High (no waves)
}

// Director is a compiled [Definition]. It never changes, and any number of goroutines may share it.
type Director struct{ def Definition }

// Compile checks a definition.
func Compile(def Definition) (*Director, error) {
	def.Near, def.Rise, def.Fall = cmp.Or(def.Near, 16), cmp.Or(def.Rise, 5), cmp.Or(def.Fall, 20)
	def.High, def.Endure, def.Rest = cmp.Or(def.High, 0.75), cmp.Or(def.Endure, 8), cmp.Or(def.Rest, 15)
	def.Blur, def.Refresh = cmp.Or(def.Blur, 24), cmp.Or(def.Refresh, 5)
	def.Low, def.Retreat = cmp.Or(def.Low, def.High/3), cmp.Or(def.Retreat, def.Blur+float32(2*def.Near))
	if err := cmp.Or(
		check.Range("Near", def.Near, kernel.MinRadius, kernel.MaxRadius), check.Range("Blur", def.Blur, kernel.MinRadius, kernel.MaxRadius),
		check.Range("Rise", def.Rise, kernel.MinTime, 1e6), check.Range("Fall", def.Fall, kernel.MinTime, 1e6),
		check.Range("High", def.High, 0, 1), check.Range("Low", def.Low, 0, math.Nextafter32(def.High, 0)),
		check.Seconds("Endure", def.Endure), check.Seconds("Rest", def.Rest), check.Seconds("Refresh", def.Refresh),
		check.Length("Retreat", def.Retreat), check.Seconds("WaveEvery", def.WaveEvery),
	); err != nil {
		return nil, err
	}
	return &Director{def}, nil
}

// Phase is a part of the cycle of pacing.
type Phase uint8

// The phases, in the order in which they come round.
const (
	BuildUp Phase = iota // hunters search, and waves come
	Peak                 // tension is high: hunters search, and waves wait
	Retreat              // it has been high for too long: hunters are pulled back
	Rest                 // the subject has recovered, and is left alone for a while more
)

// String returns the phase's name in lower case.
func (p Phase) String() string {
	return enum.Name(p, "build-up", "peak", "retreat", "rest")
}

// State is one subject. It is plain data, and the zero State is calm. It never holds the subject's position.
type State struct {
	// Clocks are float64, which a short tick still moves after hours.
	high, rested, hinted, brewed float64

	area         geom.Rect
	tension      float32
	pressure     float32 // at the last update
	hints, waves uint32
	phase        Phase
}

// Tension returns the subject's tension, from 0 to 1.
func (s *State) Tension() float32 { return s.tension }

// Phase returns the subject's phase.
func (s *State) Phase() Phase { return s.phase }

// Stress adds to the tension at once, as for a wound. Below zero it soothes. NaN does nothing.
func (s *State) Stress(amount float32) {
	if !math.IsNaN(float64(amount)) {
		s.tension = unit(s.tension + float32(amount))
	}
}

// unit takes NaN for zero.
func unit(x float32) float32 {
	if x > 0 {
		return lanes.Min(x, 1)
	}
	return 0
}

// Wave is a call for more enemies.
type Wave struct {
	Number   int       // from 1
	Area     geom.Rect // roughly where the subject is
	Strength float32   // from 1 for a calm subject down to 0 at High
}

// Pressure returns the pressure of a hunter at some distance, from 0 to 1.
func (d *Director) Pressure(distance float32) float32 { return unit(1 - distance/d.def.Near) }

// Update lets some seconds pass for a subject that is at pos, and under a pressure from 0 to 1.
// It reports whether a wave is due.
func (d *Director) Update(s *State, pos geom.Vec2, pressure, seconds float32) (Wave, bool) {
	if !(seconds >= 0) || !geom.Finite(seconds) {
		return Wave{}, false
	}
	def, passed := &d.def, float64(seconds)
	if s.pressure = unit(pressure); s.pressure > 0 {
		s.Stress(s.pressure * seconds / def.Rise)
	} else {
		s.Stress(-seconds / def.Fall)
	}
	d.pace(s, passed)
	if s.hinted += passed; (s.hints == 0 || s.hinted >= float64(def.Refresh)) && pos.Finite() {
		s.area, s.hinted, s.hints = d.areaOf(pos), 0, s.hints+1
	}
	if def.WaveEvery == 0 || s.phase != BuildUp {
		return Wave{}, false
	}
	share := s.tension / def.High
	if s.brewed += passed / float64(1+share); s.brewed < float64(def.WaveEvery) {
		return Wave{}, false
	}
	s.brewed, s.waves = 0, s.waves+1
	return Wave{int(s.waves), s.area, 1 - share}, true
}

func (d *Director) pace(s *State, passed float64) {
	switch def := &d.def; {
	case s.phase <= Peak && s.tension >= def.High:
		if s.phase, s.high = Peak, s.high+passed; s.high >= float64(def.Endure) {
			s.phase = Retreat
		}
	case s.phase <= Peak:
		if s.phase = BuildUp; s.tension <= def.Low {
			s.high = 0
		}
	case s.tension >= def.High, s.phase == Retreat && s.tension > def.Low:
		s.phase, s.rested = Retreat, 0
	case s.rested+passed < float64(def.Rest):
		s.phase, s.rested = Rest, s.rested+passed
	default:
		s.phase, s.high, s.rested = BuildUp, 0, 0
	}
}

// areaOf returns a square of a fixed grid. Random offsets would give the position away, as their average.
// The grid is shifted by an odd share, so that round coordinates fall on neither its middles nor its lines.
func (d *Director) areaOf(pos geom.Vec2) geom.Rect {
	const shift = 0.381966
	side := float64(d.def.Blur)
	edges := func(x float32) (lo, hi float32) {
		cell := math.Floor(float64(x)/side-shift) + shift
		return float32(cell * side), float32((cell + 1) * side)
	}
	x0, x1 := edges(pos.X)
	y0, y1 := edges(pos.Y)
	return geom.R(x0, y0, x1, y1)
}

// Hint is all that a hunter is told.
type Hint struct {
	Area     geom.Rect // where the subject was, at most Refresh ago
	Withdraw bool      // it must keep away
	Spot     geom.Vec2 // where to go: a place in the area, or away from it
}

// Hint returns what a hunter at some place is told, or false before the subject's first update.
// Hunters with different keys get different spots.
func (d *Director) Hint(s *State, hunter geom.Vec2, key uint64) (Hint, bool) {
	h := Hint{Area: s.area, Withdraw: s.phase >= Retreat, Spot: hunter}
	x, y := mind.Random(0, uint64(s.hints), key), mind.Random(1, uint64(s.hints), key)
	middle, size := s.area.Center(), s.area.Size()
	if away := hunter.Sub(middle); !h.Withdraw {
		h.Spot = s.area.Min.Add(geom.V(float32(x*size.X), float32(y*size.Y)))
	} else if away.Len() < d.def.Retreat {
		h.Spot = middle.Add(cmp.Or(away.Unit(), geom.V(1, 0)).Scale(d.def.Retreat))
	}
	return h, s.hints > 0
}

// Explanation is why a subject is in its phase.
type Explanation struct {
	Phase             Phase
	Tension, Pressure float32
	Reason            string
	Area              geom.Rect
	Waves             int
}

// String writes the explanation on one line.
func (e Explanation) String() string {
	return fmt.Sprintf("%v at tension %.2f and pressure %.2f: %s", e.Phase, e.Tension, e.Pressure, e.Reason)
}

// Why explains a subject's phase.
func (d *Director) Why(s *State) Explanation {
	e := Explanation{Phase: s.phase, Tension: s.tension, Pressure: s.pressure, Area: s.area, Waves: int(s.waves)}
	switch def := &d.def; s.phase {
	case BuildUp:
		e.Reason = fmt.Sprintf("it is below %.2f", def.High)
	case Peak:
		e.Reason = fmt.Sprintf("it has been high for %.1f of %g s", s.high, def.Endure)
	case Retreat:
		e.Reason = fmt.Sprintf("it was high for %.1f s, and must fall to %.2f", s.high, def.Low)
	default:
		e.Reason = fmt.Sprintf("%.1f of %g s of calm have passed", s.rested, def.Rest)
	}
	return e
}
