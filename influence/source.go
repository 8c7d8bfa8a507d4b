package influence

import (
	"cmp"
	"math"
	"slices"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/influence/internal/kernels"
)

// The limits of a Source.
const (
	MaxSteps = 256
	MaxEvery = 1 << 16
)

// Source describes a layer that agents and beacons stamp. With no field set, it counts the agents in each cell.
type Source struct {
	// Strength returns what each agent stamps, by row: the Rows method of a column will do.
	// The default is 1. NaN counts as zero.
	Strength func() []float32
	// Radius is how far an agent is felt from the middle of its cell, in world units.
	Radius float32
	// Falloff shapes the stamps of agents and beacons. The default is Linear.
	Falloff Falloff
	// OverWalls lets agents' stamps pass over walls, as arrows do. Otherwise walls cast shadows.
	OverWalls bool
	// BeaconsOnly leaves the agents out.
	BeaconsOnly bool

	// Spread carries what is stamped on, round walls. It halves with each Spread world units walked.
	Spread float32
	// Steps is how many cells it travels in one refresh. The default is 1.
	Steps int

	// Memory is the seconds in which half of an influence that has gone is forgotten.
	Memory float32
	// Rise is the seconds in which half of a new influence shows.
	Rise float32

	// Every staggers a refresh over this many Updates. The default is 1.
	Every int
}

// Beacon is influence that is no agent's, such as a tower's range. It is felt over walls, since towers stand on solid ground.
type Beacon struct {
	Pos      geom.Vec2
	Radius   float32 // of any size. The cell at Pos always gets the middle of the falloff
	Strength float32
	Team     uint8
}

// source is the maker of a Source's layer. Its state is plain data: the settings, progress and planes.
type source struct {
	Source
	layer   *Layer
	falloff curve
	weights teamWeights
	beacons []Beacon
	progress

	piles, glow []float32                        // what agents have put in each cell, and what beacons shed on it
	stamped     []float32                        // only if it must outlast the first pass
	waves       [2]struct{ old, next []float32 } // what has spread: above zero, and below
	next        []float32                        // the values that are being made

	stencil
	spreading kernels.Spreading
	settling  kernels.Settling
	occupied  []uint64 // by band and tile, the columns from the first pile to the last
	negative  []bool   // by band

	strengths      []float32
	parts          int
	pileJob, doJob func(chunk, worker int)
}

// progress is how far a source has come.
type progress struct {
	done     int  // bands of the present refresh, counting through its passes
	underWay bool // a refresh has begun
	signed   bool // something below zero has been stamped
	relight  bool // the glow is out of date
}

// AddSource adds a layer that agents and beacons stamp. Every team counts with weight 1 until SetWeights.
// The layer is complete after the next Update, whatever its Every.
func (m *Map) AddSource(name string, config Source) (*Layer, error) {
	s, size := &source{Source: config}, m.config.CellSize
	s.Steps, s.Every = cmp.Or(s.Steps, 1), cmp.Or(s.Every, 1)
	err := cmp.Or(m.checkNames(name), checkRange("Radius", s.Radius, 0, MaxValue), s.falloff.sample(s.Falloff),
		checkRange("Spread", s.Spread, 0, MaxValue), checkRange("Steps", s.Steps, 1, MaxSteps),
		checkRange("Memory", s.Memory, 0, MaxValue), checkRange("Rise", s.Rise, 0, MaxValue), checkRange("Every", s.Every, 1, MaxEvery))
	switch {
	case err != nil:
		return nil, err
	case s.Radius > MaxReach*size:
		return nil, invalid("Radius is %v, and may be at most %d cells of %v: use larger cells, Spread or beacons", s.Radius, MaxReach, size)
	case s.Steps > 1 && s.Spread == 0:
		return nil, invalid("Steps needs a Spread")
	}
	copy(s.weights[:], slices.Repeat([]float32{1}, MaxTeams))
	s.layer, s.next = m.addLayer(name, s), newPlane[float32](m)
	s.pileJob, s.doJob = s.pileUp, s.doBand
	if !s.BeaconsOnly {
		s.piles, s.occupied, s.negative = newPlane[float32](m), make([]uint64, m.bands()*m.tiles), make([]bool, m.bands())
		s.stencil = m.newStencil(&s.falloff, s.Radius/size)
	}
	if s.Steps > 1 {
		s.stamped = newPlane[float32](m)
	}
	if s.Spread > 0 {
		s.spreading = kernels.Spreading{
			Stride: m.stride, Links: m.links, Straight: left(size, s.Spread), Diagonal: left(size*math.Sqrt2, s.Spread),
		}
		for sign := range s.waves {
			s.waves[sign].old, s.waves[sign].next = newPlane[float32](m), newPlane[float32](m)
		}
	}
	period := float32(s.Every) * m.config.Dt
	s.settling = kernels.Settling{Limit: MaxValue, Rise: left(period, s.Rise), Fall: left(period, s.Memory)}
	return s.layer, nil
}

func (l *Layer) source() (*source, error) {
	s, ok := l.maker.(*source)
	if !ok {
		return nil, invalid("layer %q is no source", l.name)
	}
	return s, nil
}

// SetWeights sets what the strengths of each team are multiplied by, from a source's next refresh:
// 1 for allies and -1 for enemies, say. Teams beyond the list count for nothing.
func (l *Layer) SetWeights(byTeam ...float32) error {
	s, err := l.source()
	if err := cmp.Or(err, checkRange("the number of teams", len(byTeam), 0, MaxTeams), checkValues("a team's weight", byTeam...)); err != nil {
		return err
	}
	var weights teamWeights
	copy(weights[:], byTeam)
	s.weights, s.relight = weights, s.relight || weights != s.weights
	return nil
}

// SetBeacons replaces a source's beacons from its next refresh. They cost time only when they change.
func (l *Layer) SetBeacons(beacons ...Beacon) error {
	s, err := l.source()
	err = cmp.Or(err, checkBeacons(beacons))
	if err != nil || slices.Equal(beacons, s.beacons) {
		return err
	}
	if s.glow == nil {
		s.glow = newPlane[float32](l.m)
	}
	s.beacons, s.relight = append(s.beacons[:0], beacons...), true
	return nil
}

func checkBeacons(beacons []Beacon) (err error) {
	for _, b := range beacons {
		err = cmp.Or(err, checkValues("a beacon's position", b.Pos.X, b.Pos.Y), checkValues("a beacon's strength", b.Strength),
			checkRange("a beacon's radius", b.Radius, 0, MaxValue), checkRange("a beacon's team", b.Team, 0, MaxTeams-1))
	}
	return err
}

func (s *source) lightBeacons() {
	m := s.layer.m
	clear(s.glow)
	for _, b := range s.beacons {
		strength, home := s.weights[b.Team]*b.Strength, m.indexAt(b.Pos)
		s.signed = s.signed || strength < 0
		if home != kernels.Nowhere {
			s.glow[home] += float32(strength * s.falloff[0])
		}
		for cell := range points(m.cellsNear(geom.Rect{Min: b.Pos, Max: b.Pos}.Grow(b.Radius))) {
			if i := m.index(cell); i != home {
				s.glow[i] += float32(strength * s.falloff.at(m.Center(cell).Sub(b.Pos).Len(), b.Radius))
			}
		}
	}
}
