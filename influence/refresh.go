package influence

import (
	"slices"

	"github.com/throng/throng/influence/internal/kernels"
	"github.com/throng/throng/soa"
)

// scratch is one worker's memory.
type scratch struct {
	columns []float32
	clear   []int32
	term    []float32
}

func (m *Map) newScratch() *scratch {
	return &scratch{
		columns: make([]float32, (MaxReach+kernels.Group)*(m.stride+kernels.Tile)),
		clear:   make([]int32, (MaxReach+1)*kernels.Tile),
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
	s.signed = s.signed || slices.ContainsFunc(s.extents, func(e extent) bool { return e.negative })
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
		k.From, k.To, k.Old, k.New, k.Sign = from, to, s.waves[sign].old, s.waves[sign].next, float32(1-2*sign)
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
	first, last := m.stride, -1
	for _, e := range s.extents[above:below] {
		first, last = min(first, e.first), max(last, e.last)
	}
	if first > last {
		return
	}
	var walled [MaxSide/kernels.Tile + 2]uint64 // with a tile to spare at each end
	if !s.OverWalls && s.reach > 0 {
		for y := above; y < below; y++ {
			for tile, cells := range m.walled[y*m.tiles:][:m.tiles] {
				walled[tile+1] |= cells
			}
		}
	}
	shadowed := func(tile int) bool {
		return walled[tile]>>(kernels.Tile-s.reach)|walled[tile+1]|walled[tile+2]<<(kernels.Tile-s.reach) != 0
	}
	open, walk := s.open, s.walk
	open.Piles, open.Out, open.Columns = s.piles, out, scratch.columns
	walk.Piles, walk.Out, walk.Clear = s.piles, out, scratch.clear
	end := min((last+s.reach)/kernels.Tile+1, m.tiles)
	for tile := max(first-s.reach, 0) / kernels.Tile; tile < end; {
		run := 1
		for tile+run < end && !shadowed(tile) && !shadowed(tile+run) {
			run++
		}
		for y := top; y < bottom; y++ {
			from := m.rowStart(y) + tile*kernels.Tile
			if to := from + run*kernels.Tile; shadowed(tile) {
				walk.From, walk.To = from, to
				walk.Walk(m.config.ISA)
			} else {
				open.From, open.To = from, to
				open.Convolve(m.config.ISA)
			}
		}
		tile += run
	}
}
