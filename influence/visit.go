package influence

import (
	"fmt"

	"github.com/throng/throng/internal/state"
)

// Visit declares all that decides the Map's future values, except the terrain. Each layer has a scope of its own
// within the given one. A load keeps the settings that the layers were added with, and the layers that it lacks.
func (m *Map) Visit(v *state.Visitor, scope string) {
	defer v.Enter(v.Enter(scope))
	if !v.Has("lattice") {
		return
	}
	if !state.Setting(v, "lattice", m.lattice) {
		v.Refuse(fmt.Errorf("%w: %s has other cells", state.ErrMismatch, scope))
	}
	state.Setting(v, "dt", m.config.Dt)
	state.Setting(v, "class", m.config.Class)
	state.Value(v, "updates", &m.updates)
	for _, l := range m.layers {
		if l.within != scope {
			l.within, l.scope = scope, scope+"/"+l.name
		}
		if v.Enter(l.scope); v.Has("version") {
			state.Value(v, "version", &l.version)
			m.visitPlane(v, "values", l.values)
			l.maker.visit(v)
		}
	}
}

// SetUp is equal for Maps that have the same cells and the same layers, so that they can take each other's state.
func (m *Map) SetUp() uint64 {
	if m.setUp == 0 {
		m.setUp = state.Digest(m.lattice) | 1
		for _, l := range m.layers {
			m.setUp = state.Mix(m.setUp+state.Digest(l.name)) + l.maker.setUp() | 1
		}
	}
	return m.setUp
}

// Hash digests the Map's state. Two Maps that were used alike agree, whatever their workers.
func (m *Map) Hash() uint64 {
	return new(state.Visitor).Hash(func(v *state.Visitor) { m.Visit(v, "influence") })
}

func (m *Map) visitPlane(v *state.Visitor, name string, plane []float32) {
	if plane != nil {
		state.Fixed(v, name, plane[m.first:m.rowStart(m.size.Y)])
	}
}

type sourceSettings struct {
	radius, spread, memory, rise float32
	steps, every                 int
	overWalls, beaconsOnly       bool
}

func (s *source) settings() sourceSettings {
	return sourceSettings{s.Radius, s.Spread, s.Memory, s.Rise, s.Steps, s.Every, s.OverWalls, s.BeaconsOnly}
}

func (s *source) setUp() uint64  { return state.Digest(s.settings()) }
func (c *canvas) setUp() uint64  { return state.Digest(c.limit) }
func (f *formula) setUp() uint64 { return uint64(len(f.terms)) }

func (s *source) visit(v *state.Visitor) {
	m, glowing := s.layer.m, s.glow != nil
	same := state.Setting(v, "source", s.settings())
	same = state.Setting(v, "falloff", s.falloff) && same
	state.Fixed(v, "weights", s.weights[:MaxTeams])
	state.Slice(v, "beacons", &s.beacons)
	state.Value(v, "progress", &s.progress)
	if state.Value(v, "glowing", &glowing); !glowing {
		s.glow = nil
	} else if s.glow == nil {
		s.glow = newPlane[float32](m)
	}
	m.visitPlane(v, "piles", s.piles)
	m.visitPlane(v, "glow", s.glow)
	m.visitPlane(v, "stamped", s.stamped)
	m.visitPlane(v, "next", s.next)
	for _, wave := range s.waves {
		m.visitPlane(v, "wave.old", wave.old)
		m.visitPlane(v, "wave.next", wave.next)
	}
	if !s.BeaconsOnly {
		state.Fixed(v, "occupied", s.occupied)
	}
	if !same || v.Foreign() { // the refresh under way is dropped
		s.done, s.underWay, s.relight = 0, false, true
	}
	if v.Checking() {
		v.Check("an influence layer", checkValues("a team's weight", s.weights[:]...))
		v.Check("an influence layer", checkBeacons(s.beacons))
		v.Require(s.done >= 0 && s.done < s.Steps*m.bands() && (glowing || len(s.beacons) == 0), "an influence layer has lost track of its refresh")
	}
}

func (c *canvas) visit(v *state.Visitor) {
	state.Setting(v, "limit", c.limit)
	state.Value(v, "dirty", &c.dirty)
	c.layer.m.visitPlane(v, "painted", c.next)
}

func (f *formula) visit(v *state.Visitor) {
	same := state.Setting(v, "formula", [...]bool{f.product, f.front})
	for _, t := range f.terms {
		same = state.Setting(v, "term.layer", state.Key{Name: t.layer.name}.Digest()) && same
		same = state.Setting(v, "term", t.shape) && same
	}
	if state.Value(v, "seen", &f.seen); !same {
		f.seen = 0
	}
}
