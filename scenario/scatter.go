package scenario

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/throng/throng/geom"
)

// rowPitch is the distance between the rows of a hexagonal lattice of spacing 1.
const rowPitch = 0.8660254037844387

// scatter spreads equal discs over an area, none overlapping another or anything else.
//
// Throwing darts alone saturates at 55% cover and slows long before. So the discs start
// on the widest hexagonal lattice that has room for them, which reaches 90%, and a few
// rounds of random moves then break up its rows as far as the density allows.
type scatter struct {
	area   geom.Rect // of the centres
	radius float32
	count  int
	free   func(geom.Vec2) bool // whether a disc there is clear of everything but the others
	rng    *rand.Rand

	points []geom.Vec2
	// The points are chained by grid cell. A link is an index plus one.
	heads, next []int32
	perCell     float64
}

// run returns count centres.
func (s *scatter) run() ([]geom.Vec2, error) {
	size, diameter := s.area.Size(), 2*float64(s.radius)
	width, height := float64(size.X), float64(size.Y)
	// Oler's bound on any packing refuses a hopeless count without trying.
	if most := width*height/(rowPitch*diameter*diameter) + (width+height)/diameter + 1; float64(s.count) > most {
		return nil, s.tooSmall(fmt.Sprintf("no packing holds more than %d", int(most)))
	}
	// The margin keeps neighbours apart after their centres are rounded to float32.
	far := max(-s.area.Min.X, -s.area.Min.Y, s.area.Max.X, s.area.Max.Y, s.radius)
	tightest := diameter + float64(float64(far)*0x1p-22)
	spacing := max(math.Sqrt(width*height/(rowPitch*float64(s.count))), max(width, height)/float64(s.count), tightest)
	phase := geom.V(s.rng.Float32(), s.rng.Float32())
	for {
		tried := s.lattice(spacing, spacing-tightest, phase)
		if len(s.points) >= s.count || spacing == tightest || tried > s.patience() {
			break
		}
		spacing = max(spacing*max(0.5, 0.99*math.Sqrt(float64(len(s.points))/float64(s.count))), tightest)
	}
	s.thin()
	s.index(spacing)
	if s.fillGaps(); len(s.points) < s.count { // In a small square, ranks and files hold more.
		most := len(s.points)
		s.points = s.points[:0]
		s.index(spacing)
		if s.ranks(2*s.radius, s.add); len(s.points) < s.count {
			return nil, s.tooSmall(fmt.Sprintf("about %d fit beside the walls and the other agents", max(most, len(s.points))))
		}
	}
	s.shake(float32(min(spacing-diameter, spacing/2)))
	return s.points, nil
}

// patience is how many sites are tried in an area that is nearly all wall.
func (s *scatter) patience() int { return 1<<21 + 16*s.count }

func (s *scatter) tooSmall(why string) error {
	return fmt.Errorf("area is too small for count = %d of radius %v: %s", s.count, s.radius, why)
}

// lattice sets points to the free sites and returns how many sites there are. The seed
// shifts a loose lattice by up to its slack; a tight one needs the whole area.
func (s *scatter) lattice(spacing, slack float64, phase geom.Vec2) (sites int) {
	size := s.area.Size()
	left := float64(s.area.Min.X) + float64(float64(phase.X)*min(slack, float64(size.X)))
	top := float64(s.area.Min.Y) + float64(float64(phase.Y)*min(slack, float64(size.Y)))
	s.points = s.points[:0]
	for row := 0; ; row++ {
		y := top + float64(float64(row)*rowPitch*spacing)
		if y > float64(s.area.Max.Y) {
			return sites
		}
		for half := row % 2; ; half += 2 {
			x := left + float64(float64(half)/2*spacing)
			if x > float64(s.area.Max.X) {
				break
			}
			if sites++; s.free(geom.V(float32(x), float32(y))) {
				s.points = append(s.points, geom.V(float32(x), float32(y)))
			}
		}
	}
}

// thin keeps count of the points, in order, each with the same chance (Knuth's algorithm S).
func (s *scatter) thin() {
	kept := s.points[:0]
	for i, p := range s.points {
		if s.rng.IntN(len(s.points)-i) < s.count-len(kept) {
			kept = append(kept, p)
		}
	}
	s.points = kept
}

// fillGaps throws darts, for the nooks that a lattice misses.
func (s *scatter) fillGaps() {
	size := s.area.Size()
	for darts := 1<<18 + 4*s.count; darts > 0 && len(s.points) < s.count; darts-- {
		s.add(s.area.Min.Add(geom.V(float32(size.X*s.rng.Float32()), float32(size.Y*s.rng.Float32()))))
	}
}

// add puts a disc at p if it fits.
func (s *scatter) add(p geom.Vec2) {
	if s.fits(p, -1) {
		s.points = append(s.points, p)
		s.link(len(s.points) - 1)
	}
}

// inRanks returns count centres in ranks and files, passing over places that are taken.
func (s *scatter) inRanks(spacing float32) ([]geom.Vec2, error) {
	s.ranks(spacing, func(p geom.Vec2) {
		if s.free(p) {
			s.points = append(s.points, p)
		}
	})
	if len(s.points) < s.count {
		return nil, s.tooSmall(fmt.Sprintf("%d fit at spacing %v", len(s.points), spacing))
	}
	return s.points, nil
}

// ranks offers the sites of a square lattice, row by row, until there are enough points.
func (s *scatter) ranks(spacing float32, offer func(geom.Vec2)) {
	fit := func(length float32) int64 { return int64(min(float64(length)/float64(spacing)*(1+0x1p-20), 1<<30)) + 1 }
	cols, rows := fit(s.area.Size().X), fit(s.area.Size().Y)
	for site := int64(0); site < min(cols*rows, int64(s.patience())) && len(s.points) < s.count; site++ {
		offer(s.area.Min.Add(geom.V(float32(site%cols), float32(site/cols)).Scale(spacing)))
	}
}

// shake offers each disc a few random moves of up to reach along each axis.
func (s *scatter) shake(reach float32) {
	const rounds = 5
	for range rounds {
		for i, from := range s.points {
			step := geom.V(float32(s.rng.Float32())-0.5, float32(s.rng.Float32())-0.5).Scale(2 * reach)
			if to := from.Add(step); s.fits(to, i) {
				s.unlink(i)
				s.points[i] = to
				s.link(i)
			}
		}
	}
}

func (s *scatter) index(cellSize float64) {
	s.heads, s.next = make([]int32, 2<<bits.Len(uint(s.count))), make([]int32, s.count)
	s.perCell = 1 / cellSize
	for i := range s.points {
		s.link(i)
	}
}

// head returns the chain of the cell that is some cells right of and up from p's.
func (s *scatter) head(p geom.Vec2, right, up int64) *int32 {
	col := int64((float64(p.X) - float64(s.area.Min.X)) * s.perCell)
	row := int64((float64(p.Y) - float64(s.area.Min.Y)) * s.perCell)
	return &s.heads[cellKey(col+right, row+up)&uint32(len(s.heads)-1)]
}

func (s *scatter) link(i int) {
	head := s.head(s.points[i], 0, 0)
	s.next[i], *head = *head, int32(i+1)
}

func (s *scatter) unlink(i int) {
	at := s.head(s.points[i], 0, 0)
	for *at != int32(i+1) {
		at = &s.next[*at-1]
	}
	*at = s.next[i]
}

// fits reports whether the point numbered self may be at p.
func (s *scatter) fits(p geom.Vec2, self int) bool {
	if !s.area.Contains(p) {
		return false
	}
	for cell := range int64(9) {
		for link := *s.head(p, cell%3-1, cell/3-1); link != 0; link = s.next[link-1] {
			if int(link-1) != self && closer(p, s.points[link-1], 2*float64(s.radius)) {
				return false
			}
		}
	}
	return s.free(p)
}

// closer reports whether a and b are less than distance apart, in double precision.
func closer(a, b geom.Vec2, distance float64) bool {
	dx, dy := float64(a.X)-float64(b.X), float64(a.Y)-float64(b.Y)
	return float64(dx*dx)+float64(dy*dy) < distance*distance
}
