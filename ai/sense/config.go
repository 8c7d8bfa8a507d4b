package sense

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

// Limits on a Config.
const (
	MaxProfiles = 256
	MaxPostures = 256
	MaxPoints   = 32
	MaxContacts = 8
)

// Config describes the senses of a World. A zero field means a default that works, but for a Profile's Range.
type Config struct {
	// Profiles are the kinds of agent. Every agent starts as the first.
	Profiles []Profile
	// Postures are by default those named by Standing, Crouching and Prone. Every agent starts in the first.
	Postures []Posture
	// Points are where on a body an observer looks: by default the head, the chest, both shoulders and the knees.
	Points []Point
	// Light gives the light at a place, from 0 to 1; by default it is 1. It is called on many goroutines at once.
	Light func(geom.Vec2) float32

	// Period is the seconds between an agent's polls, in whole ticks. The default is 0.2.
	Period float32
	// Contacts is how many enemies an agent attends to at once, each with its own gauge. The default is 1.
	Contacts int
	// Glance is the seconds between looks for a plainer enemy, while an agent's attention is all taken
	// and some of it by one that is hidden or not yet noticed. The default is 1.
	Glance float32
}

// Profile is how a kind of agent senses and is sensed.
type Profile struct {
	Range     float32 // of sight, from its centre to a target's surface; zero is blind
	HalfAngle float32 // of its cone of sight, in radians; zero is all round
	Eye       float32 // above the ground when it stands; the default is 0.9 of Height
	Height    float32 // the default is 1.8
	Flying    bool    // nothing blocks its sight or its hearing, or hides it
	Deaf      bool
	Rates     Rates // if all are zero, DefaultRates
}

// Rates say how an observer's gauge moves. A full gauge is 1, and each second it gains
//
//	lerp(Near, Far, distance / Range) × lerp(Dark, 1, light) × exposure × (1 + Speed × speed) × share of points seen
type Rates struct {
	Near, Far float32
	Dark      float32
	Speed     float32
	Drain     float32 // what it loses each second while the target is not seen
}

// DefaultRates notice one who stands in the open within a second, and lose it two seconds after it hides.
func DefaultRates() Rates { return Rates{Near: 5, Far: 1, Dark: 0.2, Speed: 0.25, Drain: 0.5} }

// Posture is a way of holding the body.
type Posture struct {
	Height   float32 // multiplies the Profile's Height and Eye
	Exposure float32 // multiplies the rate at which it is noticed; zero is invisible
}

// The default postures.
const (
	Standing  = iota // height 1, exposure 1
	Crouching        // height 0.55, exposure 0.6
	Prone            // height 0.2, exposure 0.3
)

// Point is a place on a body, as an observer faces it.
type Point struct {
	Side float32 // from -1 to 1, in radii
	Up   float32 // from 0 to 1, in heights
}

const huge = 1e9

// resolve checks a config, fills in its defaults, and copies its slices.
func (c Config) resolve() (Config, error) {
	c.Period, c.Glance, c.Contacts = cmp.Or(c.Period, 0.2), cmp.Or(c.Glance, 1), cmp.Or(c.Contacts, 1)
	c.Profiles, c.Postures, c.Points = slices.Clone(c.Profiles), slices.Clone(c.Postures), slices.Clone(c.Points)
	if len(c.Postures) == 0 {
		c.Postures = []Posture{Standing: {1, 1}, Crouching: {0.55, 0.6}, Prone: {0.2, 0.3}}
	}
	if len(c.Points) == 0 {
		c.Points = []Point{{0, 0.95}, {0, 0.65}, {-0.8, 0.75}, {0.8, 0.75}, {0, 0.25}}
	}
	errs := []error{
		within("the number of Profiles", len(c.Profiles), 1, MaxProfiles),
		within("the number of Postures", len(c.Postures), 1, MaxPostures),
		within("the number of Points", len(c.Points), 1, MaxPoints),
		within("Contacts", c.Contacts, 1, MaxContacts),
		within("Period", c.Period, 0, kernel.MaxTime),
		within("Glance", c.Glance, 0, kernel.MaxTime),
	}
	for i := range c.Profiles {
		errs = append(errs, c.Profiles[i].resolve(fmt.Sprintf("Profiles[%d].", i)))
	}
	for _, p := range c.Postures {
		errs = append(errs, within("a Posture's Height", p.Height, 0, 1e3), within("a Posture's Exposure", p.Exposure, 0, 1e3))
	}
	for _, p := range c.Points {
		errs = append(errs, within("a Point's Side", p.Side, -1, 1), within("a Point's Up", p.Up, 0, 1))
	}
	if err := errors.Join(errs...); err != nil {
		return c, err
	}
	slices.SortFunc(c.Points, func(a, b Point) int { return cmp.Compare(a.Side, b.Side) }) // those above each other share a line
	return c, nil
}

func (p *Profile) resolve(name string) error {
	p.HalfAngle, p.Height, p.Rates = cmp.Or(p.HalfAngle, math.Pi), cmp.Or(p.Height, 1.8), cmp.Or(p.Rates, DefaultRates())
	p.Eye = cmp.Or(p.Eye, 0.9*p.Height)
	r := p.Rates
	return cmp.Or(
		within(name+"Range", p.Range, 0, huge), within(name+"HalfAngle, in radians,", p.HalfAngle, 0, math.Pi),
		within(name+"Height", p.Height, 0, huge), within(name+"Eye", p.Eye, 0, huge),
		within(name+"Rates.Near", r.Near, 0, huge), within(name+"Rates.Far", r.Far, 0, huge), within(name+"Rates.Dark", r.Dark, 0, 1),
		within(name+"Rates.Speed", r.Speed, 0, huge), within(name+"Rates.Drain", r.Drain, 0, huge),
	)
}

// within refuses NaN too.
func within[T int | float32](name string, value, lo, hi T) error {
	if value >= lo && value <= hi {
		return nil
	}
	return fmt.Errorf("%w: %s is %v, and must be from %v to %v", kernel.ErrInvalid, name, value, lo, hi)
}

// periodsIn rounds a time to a whole number of periods, and at least one.
func periodsIn(seconds, period float32) int {
	return int(min(max(math.Round(float64(seconds)/float64(period)), 1), math.MaxInt32))
}
