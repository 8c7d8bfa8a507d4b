package sense

import (
	"image"
	"math"
	"math/bits"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/soa"
	"github.com/throng/throng/terrain"
)

// survey is the scratch of a refresh of the fog.
type survey struct {
	first     []int32 // by cell, one more than the index of its first lookout
	lookouts  []lookout
	reach     int // in rows of cells, of the furthest sight
	sky       *terrain.Skyline
	margin    float32
	revealJob func(band, worker int)
}

// lookout stands for all agents of one team and looks in a cell. It is the one nearest to the middle.
type lookout struct {
	pos      geom.Vec2
	offsetSq float32
	next     int32
	team     kernel.Team
	looks    looks
}

// bandRows is how many rows of cells a worker reveals at a time.
const bandRows = 32

func (f *Fog) reveal(b *kernel.Batch) {
	f.postLookouts(b)
	f.sky, f.margin = b.Skyline(), float32(min(f.cellSize, f.senses.world.Config().Terrain.CellSize())/64)
	clear(f.visible)
	f.senses.world.Runner().For(soa.Chunks(f.size.Y, bandRows), f.revealJob)
}

func (f *Fog) postLookouts(b *kernel.Batch) {
	clear(f.first)
	f.lookouts = f.lookouts[:0]
	profiles, teams, furthest := f.senses.config.Profiles, 0, float32(0)
	for row, looks := range f.senses.looks.Rows() {
		reach := profiles[looks.profile].Range
		if reach == 0 || !b.State[row].InSpace() {
			continue
		}
		pos, team := b.Pos(row), b.Team[row]
		cell := f.cellNear(pos)
		first := &f.first[cell.Y*f.size.X+cell.X]
		at, offsetSq := *first, f.Area(cell).Center().Sub(pos).LenSq()
		for at != 0 && (f.lookouts[at-1].team != team || f.lookouts[at-1].looks != looks) {
			at = f.lookouts[at-1].next
		}
		if at == 0 {
			f.lookouts = append(f.lookouts, lookout{pos, offsetSq, *first, team, looks})
			*first, teams, furthest = int32(len(f.lookouts)), max(teams, int(team)+1), max(furthest, reach)
		} else if l := &f.lookouts[at-1]; offsetSq < l.offsetSq {
			l.pos, l.offsetSq = pos, offsetSq
		}
	}
	f.reach = int(min(furthest/f.cellSize, MaxFogSide)) + 1
	if more := teams*f.planeWords() - len(f.visible); more > 0 {
		f.visible, f.explored = append(f.visible, make([]uint64, more)...), append(f.explored, make([]uint64, more)...)
	}
}

func (f *Fog) revealBand(band, _ int) {
	lo, hi := soa.Span(band, bandRows, f.size.Y)
	for _, at := range f.first[max(lo-f.reach, 0)*f.size.X : min(hi+f.reach, f.size.Y)*f.size.X] {
		for ; at != 0; at = f.lookouts[at-1].next {
			f.revealFrom(&f.lookouts[at-1], lo, hi)
		}
	}
}

// centersIn returns the cells [first, end), out of those from lo to hi, whose centres are within half of middle.
func centersIn(middle, half float32, lo, hi int) (first, end int) {
	from, to := math.Ceil(float64(middle-half-0.5)), math.Floor(float64(middle+half-0.5))+1
	if from >= float64(hi) || to <= float64(lo) {
		return 0, 0
	}
	if first, end = lo, hi; from > float64(lo) {
		first = int(from)
	}
	if to < float64(hi) {
		end = int(to)
	}
	return first, end
}

// revealFrom sets what a lookout sees in the rows [lo, hi). In an army, others have set nearly all of it.
func (f *Fog) revealFrom(l *lookout, lo, hi int) {
	config := &f.senses.config
	profile := &config.Profiles[l.looks.profile]
	plane, eye := f.visible[int(l.team)*f.planeWords():], profile.Eye*config.Postures[l.looks.posture].Height
	if own := f.cellNear(l.pos); own.Y >= lo && own.Y < hi && f.bounds.Contains(l.pos) {
		plane[own.Y*f.stride+own.X/64] |= 1 << (own.X % 64)
	}
	at, reach := l.pos.Sub(f.bounds.Min), profile.Range/f.cellSize
	at = geom.V(at.X/f.cellSize, at.Y/f.cellSize)
	for y, endRow := centersIn(at.Y, reach, lo, hi); y < endRow; y++ {
		rise := float32(y) + 0.5 - at.Y
		first, end := centersIn(at.X, geom.Sqrt(max((reach-rise)*(reach+rise), 0)), 0, f.size.X)
		for left := first &^ 63; left < end; left += 64 {
			word := &plane[y*f.stride+left>>6]
			inRange := ^uint64(0) << uint(max(first-left, 0)) & (^uint64(0) >> uint(max(left+64-end, 0)))
			for dark := inRange &^ *word; dark != 0; dark &= dark - 1 {
				if profile.Flying || f.inView(l.pos, eye, image.Pt(left+bits.TrailingZeros64(dark), y)) {
					*word |= dark & -dark
				}
			}
		}
	}
}

// inView looks, at the eye's own height, at a point just short of a cell, so that the faces of walls are seen too.
func (f *Fog) inView(eye geom.Vec2, height float32, cell image.Point) bool {
	return f.sky.Sees(eye, height, f.Area(cell).Grow(f.margin).Clamp(eye), height)
}
