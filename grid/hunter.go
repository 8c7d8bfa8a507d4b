package grid

import (
	"math"
	"math/bits"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/grid/internal/kernels"
	"github.com/throng/throng/internal/lanes"
	"github.com/throng/throng/soa"
)

// Hunter finds the best body in range for each of many seekers, a patch of them at a time, which is
// several times quicker than asking for each. Each goroutine needs its own. The zero value is ready,
// and allocates only for more seekers than ever before.
type Hunter struct {
	seekers, spare []kernels.Seeker
	kernel         kernels.Hunt
	stack          [kernels.StackSize]int32
	pending        [kernels.MaxPending]int32
	usual          float32 // how far the last few patches needed to look

	curve curve
	order []int32
	x, y  []float32
}

// Clear forgets the seekers.
func (h *Hunter) Clear() { h.seekers = h.seekers[:0] }

// Add adds a seeker, with a number of the caller's. It looks from a finite point for bodies of the given
// teams and layers whose surfaces are within reach, other than the one in the row self, or -1.
func (h *Hunter) Add(number int, pos geom.Vec2, reach float32, teams uint64, layers uint8, self int) {
	if !(reach >= 0) {
		reach, teams = 0, 0
	}
	h.seekers = append(h.seekers, kernels.Seeker{})
	setSeeker(&h.seekers[len(h.seekers)-1], number, pos, reach, teams, layers, self)
}

func setSeeker(s *kernels.Seeker, number int, pos geom.Vec2, reach float32, teams uint64, layers uint8, self int) {
	s.Pos, s.Range, s.Wanted, s.Self, s.Number = pos, lanes.Min(reach, endless), kindsOf(teams, layers), int32(self), int32(number)
}

// Arrange reorders the seekers so that neighbours come together. It only saves time,
// and is not needed if they come from AddPatch.
func (h *Hunter) Arrange(t *Tree) {
	n := len(h.seekers)
	h.x, h.y, h.order, h.spare = resized(h.x, n, 0), resized(h.y, n, 0), resized(h.order, n, 0), resized(h.spare, n, 0)
	for i := range h.seekers {
		h.x[i], h.y[i], h.order[i] = h.seekers[i].Pos.X, h.seekers[i].Pos.Y, int32(i)
	}
	h.curve.reserve(n)
	h.curve.sort(t.set, h.order, h.x, h.y)
	for i, from := range h.order {
		h.spare[i] = h.seekers[from]
	}
	h.seekers, h.spare = h.spare, h.seekers
}

// ForgetSelves lets the seekers hunt in a Tree whose rows are not theirs.
func (h *Hunter) ForgetSelves() {
	for i := range h.seekers {
		h.seekers[i].Self = -1
	}
}

// Len returns the number of seekers.
func (h *Hunter) Len() int { return len(h.seekers) }

// Hunt finds, for each seeker, the body of the highest priority, then the nearest, then that of the lowest row.
// priority is by row, or nil if all are equal. No priority is above top; the lower that is, the sooner
// a search can end. A body whose priority is NaN is never chosen.
func (h *Hunter) Hunt(t *Tree, priority []float32, top float32) {
	t.mustBeFresh()
	k, n := &h.kernel, len(h.seekers)
	k.Tree, k.Seekers, k.Stack, k.Pending = t.tree, h.seekers, h.stack[:], h.pending[:]
	k.Rows, k.Gaps = resized(k.Rows, n+lanes.MaxWidth, 0), resized(k.Gaps, n+lanes.MaxWidth, 0)
	k.Priority, k.Low, k.Top = priority, 0, 0
	if priority != nil {
		if len(priority) < len(t.entry) {
			panic("grid: there are fewer priorities than rows")
		}
		k.Low, k.Top = float32(math.Inf(-1)), top
	}
	for first, width := 0, t.set.Lanes(); first < n; first += width {
		end := min(first+width, n)
		if !h.chase(t, first, end) {
			for i := first; i < end; i++ {
				h.chase(t, i, i+1)
			}
		}
	}
}

// chase searches for some seekers together, unless they prove to be too far apart for that.
func (h *Hunter) chase(t *Tree, first, end int) bool {
	k := &h.kernel
	k.First, k.Size, k.MaxLonely = first, end-first, math.MaxInt32
	if k.Size > 1 {
		k.MaxLonely = kernels.MaxLonely
	}
	var low, high, layers int32
	common, selves := int32(-1), int32(-1)
	seekers := h.seekers[first:end]
	for i := range seekers {
		s := &seekers[i]
		low, high, layers = low|s.Wanted.LowTeams, high|s.Wanted.HighTeams, layers|s.Wanted.Layers
		common, selves = common&s.Wanted.Layers, selves&s.Self
	}
	k.Wanted, k.Plain = kernels.Kinds{LowTeams: low, HighTeams: high, Layers: layers}, 0
	if common == layers && selves < 0 && high&t.tree.Words[t.tree.Root+kernels.HighTeams] == 0 {
		k.Plain = 1
	}
	k.Guess = h.usual * (1.25 + 0.4/float32(k.Size))
	k.Chase(t.set)
	needed := lanes.Max(lanes.FromBits(int32(k.Needed)), 1e-9)
	h.usual = lanes.Min(h.usual+float32((needed-h.usual)/4), 2*needed)
	return k.Lonely <= k.MaxLonely
}

// Result returns the number of the i-th seeker, and what the last Hunt found for it.
func (h *Hunter) Result(i int) (number int, found Match) {
	if row := h.kernel.Rows[i]; row != kernels.NoRow {
		return int(h.seekers[i].Number), Match{int(row), h.kernel.Gaps[i]}
	}
	return int(h.seekers[i].Number), Match{Row: -1}
}

// Patches returns how many patches the bodies are divided into.
func (t *Tree) Patches() int { return soa.Chunks(t.used, group) }

// Wants says what the bodies of a Tree look for, as seekers.
type Wants struct {
	Teams [64]uint64 // by the seeker's team
	// Of gives the reach and the layers of a row. If it is nil, all have Reach and Layers.
	Of     func(row int) (reach float32, layers uint8)
	Reach  float32
	Layers uint8
}

// AddPatch adds as seekers a few hundred discs of a Tree that lie together, each numbered by its row.
// Which those are depends on the Tree's past.
func (h *Hunter) AddPatch(t *Tree, patch int, wants *Wants) {
	t.mustBeFresh()
	n, reach, layers := len(h.seekers), wants.Reach, wants.Layers
	seekers := resized(h.seekers, n+group, 0)
	for leaf := patch * fan; leaf < (patch+1)*fan; leaf++ {
		w := (*[kernels.MaxX]int32)(t.tree.Words[leaf*t.tree.LeafWords:])
		for i := range fan {
			if w[kernels.Tag+i] == 0 {
				continue
			}
			row, own := int(w[kernels.Tag+i]&kernels.RowMask), uint64(uint32(w[kernels.LowTeams+i]))|uint64(w[kernels.HighTeams+i])<<32
			if wants.Of != nil {
				reach, layers = wants.Of(row)
			}
			if !(reach >= 0) {
				continue
			}
			teams, self := wants.Teams[bits.TrailingZeros64(own)%64], -1
			if teams&own != 0 {
				self = row
			}
			setSeeker(&seekers[n], row, geom.V(lanes.FromBits(w[kernels.MinX+i]), lanes.FromBits(w[kernels.MinY+i])), reach, teams, layers, self)
			n++
		}
	}
	h.seekers = seekers[:n]
}
