package influence

import (
	"encoding/binary"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/influence/internal/kernels"
	"github.com/throng/throng/internal/lanes"
	"github.com/throng/throng/isa"
	"github.com/throng/throng/soa"
)

// Agents is columns of equal length. An agent that is off the map counts for nothing.
// Any order gives the same values but for rounding; one that follows y is the fastest.
type Agents struct {
	X, Y  []float32
	Team  []uint8 // nil: all are on team 0
	Flags []uint8 // may be nil
	Hide  uint8   // an agent with any of these flags counts for nothing
}

func (m *Map) checkAgents(a *Agents) error {
	n := len(a.X)
	if len(a.Y) != n || a.Team != nil && len(a.Team) != n || a.Flags != nil && len(a.Flags) != n {
		return invalid("the agents have %d X, %d Y, %d Team and %d Flags", n, len(a.Y), len(a.Team), len(a.Flags))
	}
	for _, l := range m.layers {
		if s, ok := l.maker.(*source); ok && s.Strength != nil && len(s.Strength()) != n {
			return invalid("layer %q has %d strengths for %d agents", l.name, len(s.Strength()), n)
		}
	}
	return nil
}

const agentsPerChunk = 1024

// census is the cell of each agent, found at most once in an Update.
type census struct {
	agents  Agents
	located bool
	homes   []int32
	ranges  []struct{ least, most int } // bounds on the cells of each chunk
	locate  func(chunk, worker int)
}

func (m *Map) locateAgents(runner soa.Runner) {
	if !m.located {
		n, chunks := len(m.agents.X), soa.Chunks(len(m.agents.X), agentsPerChunk)
		m.homes, m.ranges, m.located = resized(m.homes, n), resized(m.ranges, chunks), true
		runner.For(chunks, m.locate)
	}
}

func resized[T any](values []T, n int) []T {
	if n > cap(values) {
		return make([]T, n, n+n/4)
	}
	return values[:n]
}

func (m *Map) locateChunk(chunk, _ int) {
	a := &m.agents
	from, to := soa.Span(chunk, agentsPerChunk, len(a.X))
	k := kernels.Locator{Lattice: m.lattice, X: a.X, Y: a.Y, Cells: m.homes, From: from, To: to &^ (lanes.MaxWidth - 1), Least: len(m.links)}
	k.Locate(m.config.ISA)
	k.From, k.To = k.To, to
	k.Locate(isa.Portable) // the columns have no spare elements for a vector to run into

	homes := m.homes[from:to]
	if m.splits > 0 {
		links := m.links
		for i, home := range homes {
			if home != kernels.Nowhere && links[home]&cellSplit != 0 {
				homes[i] = int32(m.ownerAt(int(home), geom.V(a.X[from+i], a.Y[from+i])))
			}
		}
	}
	if a.Flags != nil {
		hide(homes, a.Flags[from:to], a.Hide)
	}
	m.ranges[chunk].least, m.ranges[chunk].most = k.Least-m.stride, k.Most+m.stride // an owner is at most a row away
}

func hide(homes []int32, flags []uint8, hidden uint8) {
	for i := 0; i < len(flags); {
		if i+8 <= len(flags) && binary.LittleEndian.Uint64(flags[i:])&(uint64(hidden)*0x0101010101010101) == 0 {
			i += 8
			continue
		}
		if flags[i]&hidden != 0 {
			homes[i] = kernels.Nowhere
		}
		i++
	}
}

// teamZero stands in for a chunk of a missing column.
var teamZero [agentsPerChunk]uint8

// pileUp sums the strengths in each cell of one part of the map. A cell's agents are added in
// the order of their rows, so how the map is divided cannot change a result.
func (s *source) pileUp(part, _ int) {
	m := s.layer.m
	first, last := part*m.bands()/s.parts, (part+1)*m.bands()/s.parts-1
	start, _ := m.band(first)
	_, end := m.band(last)
	piles := s.piles[start:end]
	clear(piles)
	for chunk, r := range m.ranges {
		if r.most < start || r.least >= end {
			continue
		}
		from, to := soa.Span(chunk, agentsPerChunk, len(m.homes))
		teams := teamZero[:]
		if m.agents.Team != nil {
			teams = m.agents.Team[from:]
		}
		if s.strengths == nil {
			addWeights(piles, start, m.homes[from:to], teams, &s.weights)
		} else {
			addStrengths(piles, start, m.homes[from:to], teams, &s.weights, s.strengths[from:])
		}
	}
	for band := first; band <= last; band++ {
		s.measure(band)
	}
}

// measure notes where a band has piles, and whether any is below zero.
func (s *source) measure(band int) {
	m := s.layer.m
	from, to := m.band(band)
	s.negative[band] = false
	for tile := range m.tiles {
		k := kernels.Extent{Values: s.piles[from+tile*kernels.Tile:], Rows: (to - from) / m.stride, Stride: m.stride}
		k.Measure(m.config.ISA)
		s.occupied[band*m.tiles+tile] = ^uint64(0) << k.First & (1<<(k.Last+1) - 1)
		s.negative[band] = s.negative[band] || k.Negative > 0
	}
}

// teamWeights has a place for every uint8, which saves checking the team.
type teamWeights [256]float32

// addWeights and addStrengths stay out of line, where their loops have the registers to themselves.
//
//go:noinline
func addWeights(piles []float32, start int, homes []int32, teams []uint8, weights *teamWeights) {
	teams, _ = teams[:len(homes)], *weights // takes the checks out of the loop
	for i, home := range homes {
		if cell := uint(int(home) - start); cell < uint(len(piles)) {
			piles[cell] += weights[teams[i]]
		}
	}
}

//go:noinline
func addStrengths(piles []float32, start int, homes []int32, teams []uint8, weights *teamWeights, strengths []float32) {
	teams, strengths, _ = teams[:len(homes)], strengths[:len(homes)], *weights
	for i, home := range homes {
		if cell := uint(int(home) - start); cell < uint(len(piles)) {
			piles[cell] += float32(weights[teams[i]] * bounded(strengths[i]))
		}
	}
}
