package influence

import (
	"math/bits"
	"slices"

	"github.com/throng/throng/influence/internal/kernels"
	"github.com/throng/throng/internal/lanes"
	"github.com/throng/throng/soa"
)

// scratch is one worker's memory.
type scratch struct {
	columns []float32
	through []int32
	term    []float32
}

func (m *Map) newScratch() *scratch {
	return &scratch{
		columns: make([]float32, (MaxReach+kernels.Group)*(m.stride+kernels.Tile)),
		through: make([]int32, (MaxReach+1)*lanes.MaxWidth),
		term:    make([]float32, bandRows*m.stride),
	}
}

// advance does a tick's share of a refresh. The first tick notes where the agents are, and the others
// share the passes over the map, band by band. Sources with the same Every thus show the same moment.
func (s *source) advance(runner soa.Runner) bool {
	m := s.layer.m
	bands, phase := m.bands(), int(m.updates%uint64(s.Every))
	all := s.Steps * bands
	atOnce := s.Every == 1 || s.layer.version == 0
	if atOnce || phase == 0 {
		s.begin(runner)
	}
	if !s.underWay {
		return false
	}
	due := all
	if !atOnce {
		due = int(int64(all) * int64(phase) / int64(s.Every-1))
	}
	for s.done < due {
		count := min(due-s.done, bands-s.done%bands)
		runner.For(count, s.doJob)
		if s.done += count; s.done%bands == 0 {
			for sign := range s.signs() {
				w := &s.waves[sign]
				w.old, w.next = w.next, w.old
			}
		}
	}
	if s.done < all {
		return false
	}
	s.layer.values, s.next, s.done, s.underWay = s.next, s.layer.values, 0, false
	return true
}

func (s *source) begin(runner soa.Runner) {
	m := s.layer.m
	if s.relight {
		s.lightBeacons()
	}
	s.underWay, s.relight = true, false
	if s.BeaconsOnly {
		return
	}
	m.locateAgents(runner)
	if s.Strength != nil {
		s.strengths = s.Strength()
	}
	s.parts = min(runner.Workers(), m.bands())
	runner.For(s.parts, s.pileJob)
	s.strengths = nil
	s.signed = s.signed || slices.Contains(s.negative, true)
}

// signs returns how many waves spread.
func (s *source) signs() int {
	switch {
	case s.Spread == 0:
		return 0
	case s.signed:
		return 2
	}
	return 1
}

// doBand takes one band through a pass. The first pass also stamps and the last settles, while the band is in the cache.
func (s *source) doBand(chunk, worker int) {
	m := s.layer.m
	pass, band := s.done/m.bands(), s.done%m.bands()+chunk
	from, to := m.band(band)
	stamped := s.stamped
	if stamped == nil {
		stamped = s.next
	}
	if pass == 0 {
		if s.glow == nil {
			clear(stamped[from:to])
		} else {
			copy(stamped[from:to], s.glow[from:])
		}
		if !s.BeaconsOnly {
			s.stamp(band, stamped, m.scratch[worker])
		}
	}
	sides := [2][]float32{stamped}
	for sign := range s.signs() {
		k := s.spreading
		k.From, k.To, k.Sign = from, to, float32(1-2*sign)
		k.Stamped, k.Old, k.New = stamped, s.waves[sign].old, s.waves[sign].next
		k.Spread(m.config.ISA)
		sides[sign] = k.New
	}
	if pass == s.Steps-1 {
		k := s.settling
		k.From, k.To, k.Plus, k.Minus, k.New = from, to, sides[0], sides[1], s.next
		if k.Rise+k.Fall > 0 {
			k.Old = s.layer.values
		}
		k.Settle(m.config.ISA)
	}
}

// stamp adds the piles' stamps to a band. It leaves out the tiles that no pile reaches,
// and looks for shadows only in those that are within reach of a wall.
func (s *source) stamp(band int, out []float32, scratch *scratch) {
	m := s.layer.m
	top, bottom := soa.Span(band, bandRows, m.size.Y)
	above, below := max(top-s.reach, 0), min(bottom+s.reach, m.size.Y)
	reached := m.within(s.reach, s.occupied[above/bandRows*m.tiles:soa.Chunks(below, bandRows)*m.tiles])
	var shadowed [maxTiles]uint64
	if !s.OverWalls && s.reach > 0 {
		shadowed = m.within(s.reach, m.walled[above*m.tiles:below*m.tiles])
	}
	open, walk := s.open, s.walk
	open.Piles, open.Out, open.Columns = s.piles, out, scratch.columns
	walk.Piles, walk.Out, walk.Through = s.piles, out, scratch.through
	for tile := 0; tile < m.tiles; tile++ {
		from, columns := m.rowStart(top)+tile*kernels.Tile, reached[tile]
		switch {
		case columns == 0:
		case shadowed[tile] != 0:
			walk.From, walk.To = from+bits.TrailingZeros64(columns)&^(lanes.MaxWidth-1), from+bits.Len64(columns)
			walk.Walk(m.config.ISA)
		default:
			open.From, open.To = from, from+kernels.Tile
			for ; tile+1 < m.tiles && reached[tile+1] != 0 && shadowed[tile+1] == 0; tile++ {
				open.To += kernels.Tile
			}
			for range bottom - top {
				open.Convolve(m.config.ISA)
				open.From, open.To = open.From+m.stride, open.To+m.stride
			}
		}
	}
}

const maxTiles = MaxSide / kernels.Tile

// within returns, for each tile, the columns that are within reach of one that is set in any of some rows.
func (m *Map) within(reach int, rows []uint64) (near [maxTiles]uint64) {
	var set [1 + maxTiles + 1]uint64
	for row := range slices.Chunk(rows, m.tiles) {
		for tile, columns := range row {
			set[1+tile] |= columns
		}
	}
	for tile := range m.tiles {
		left, own, right := set[tile], set[tile+1], set[tile+2]
		for by := range reach + 1 {
			near[tile] |= own<<by | left>>(kernels.Tile-by) | own>>by | right<<(kernels.Tile-by)
		}
	}
	return near
}
