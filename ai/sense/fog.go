package sense

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"math"
	"math/bits"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/influence"
	"github.com/throng/throng/kernel"
)

// MaxFogSide is the most cells that a fog has along either axis.
const MaxFogSide = 4096

// FogConfig describes a fog of war. A zero field means a default that works.
type FogConfig struct {
	// Bounds is the area that it covers: by default the map. An endless plane needs it.
	Bounds geom.Rect
	// CellSize is by default the least number of the terrain's cells that leaves at most 256 along a side.
	CellSize float32
	// Period is the seconds between refreshes, in whole ticks. The default is 0.5.
	Period float32
}

// Fog is what each team sees and has ever seen, by cell. A team shares in the sight of its present allies.
// Its methods that only read may be called from parallel stages.
type Fog struct {
	senses   *Senses
	bounds   geom.Rect
	cellSize float32
	size     image.Point
	stride   int // words in a row of cells
	every    uint64

	// A plane of bits for each team, up to the highest that has had an agent who sees.
	visible, explored []uint64
	feeds             []feed
	survey
}

type feed struct {
	layer *influence.Layer
	sees  func(geom.Vec2) bool
}

// AddFog adds the stage "fog". Call it once, between steps.
func (s *Senses) AddFog(config FogConfig) (*Fog, error) {
	ground := s.world.Config().Terrain
	bounds := cmp.Or(config.Bounds, ground.Bounds())
	extent := bounds.Size()
	if !(extent.X > 0 && extent.Y > 0 && max(bounds.Min.Len(), bounds.Max.Len()) <= huge) {
		return nil, fmt.Errorf("%w: the fog's Bounds, %v, must be a finite area, and on an endless plane must be given", kernel.ErrInvalid, bounds)
	}
	side := max(extent.X, extent.Y)
	cellSize := cmp.Or(config.CellSize, float32(math.Ceil(float64(side/ground.CellSize()/256)))*ground.CellSize())
	if err := errors.Join(within("the fog's CellSize", cellSize, side/MaxFogSide, huge), within("the fog's Period", config.Period, 0, kernel.MaxTime)); err != nil {
		return nil, err
	}
	f := &Fog{
		senses: s, bounds: bounds, cellSize: cellSize, every: uint64(periodsIn(cmp.Or(config.Period, 0.5), s.world.Config().Dt)),
		size: image.Pt(int(math.Ceil(float64(extent.X/cellSize))), int(math.Ceil(float64(extent.Y/cellSize)))),
	}
	f.size = image.Pt(max(f.size.X, 1), max(f.size.Y, 1))
	f.stride = (f.size.X + 63) / 64
	if err := s.world.AddStage(kernel.Stage{Name: "fog", NoRows: true, Run: f.refresh}); err != nil {
		return nil, err
	}
	f.first, f.revealJob = make([]int32, f.size.X*f.size.Y), f.revealBand
	kernel.AddState(s.world, "sense.visible", &f.visible)
	kernel.AddState(s.world, "sense.explored", &f.explored)
	s.world.CheckRestored(f.checkRestored)
	return f, nil
}

// Size returns how many cells there are along x and y.
func (f *Fog) Size() image.Point { return f.size }

// Area returns what a cell covers.
func (f *Fog) Area(cell image.Point) geom.Rect {
	corner := f.bounds.Min.Add(geom.V(float32(cell.X), float32(cell.Y)).Scale(f.cellSize))
	return geom.Rect{Min: corner, Max: corner.Add(geom.V(f.cellSize, f.cellSize))}
}

// cellNear returns the cell that is nearest to a finite point.
func (f *Fog) cellNear(p geom.Vec2) image.Point {
	p = f.bounds.Clamp(p).Sub(f.bounds.Min)
	return image.Pt(min(int(p.X/f.cellSize), f.size.X-1), min(int(p.Y/f.cellSize), f.size.Y-1))
}

// Visible reports whether a team saw the cell of a point at the last refresh. Outside the Bounds it did not.
func (f *Fog) Visible(team kernel.Team, p geom.Vec2) bool { return f.has(f.visible, team, p) }

// Explored reports whether a team has ever seen the cell of a point.
func (f *Fog) Explored(team kernel.Team, p geom.Vec2) bool { return f.has(f.explored, team, p) }

func (f *Fog) planeWords() int { return f.stride * f.size.Y }

func (f *Fog) has(planes []uint64, team kernel.Team, p geom.Vec2) bool {
	if !f.bounds.Contains(p) {
		return false
	}
	cell := f.cellNear(p)
	for sharers := f.senses.world.Related(team, kernel.Ally) | kernel.TeamsOf(team); sharers != 0; sharers &= sharers - 1 {
		at := bits.TrailingZeros64(uint64(sharers))*f.planeWords() + cell.Y*f.stride + cell.X/64
		if at < len(planes) && planes[at]>>(cell.X%64)&1 != 0 {
			return true
		}
	}
	return false
}

// Shade is how much a team knows of a cell.
type Shade uint8

// The shades.
const (
	Unexplored Shade = iota
	Explored
	Visible
)

// Shades appends a team's shade of every cell, row by row, as for a texture.
func (f *Fog) Shades(team kernel.Team, dst []Shade) []Shade {
	sharers := f.senses.world.Related(team, kernel.Ally) | kernel.TeamsOf(team)
	for word := range f.planeWords() {
		var visible, explored uint64
		for at, other := word, kernel.Team(0); at < len(f.visible); at, other = at+f.planeWords(), other+1 {
			if sharers.Has(other) {
				visible, explored = visible|f.visible[at], explored|f.explored[at]
			}
		}
		for bit := range min(64, f.size.X-word%f.stride*64) {
			dst = append(dst, Shade(visible>>bit&1+explored>>bit&1))
		}
	}
	return dst
}

// Feed tells a layer from [influence.Map.AddUnseen] what a team sees, now and after every refresh.
func (f *Fog) Feed(team kernel.Team, unseen *influence.Layer) error {
	if err := within("the team", int(team), 0, kernel.MaxTeams-1); err != nil {
		return err
	}
	sees := func(p geom.Vec2) bool { return f.Visible(team, p) }
	err := unseen.See(sees)
	if err == nil {
		f.feeds = append(f.feeds, feed{unseen, sees})
	}
	return err
}

func (f *Fog) refresh(b *kernel.Batch) {
	if b.Tick%f.every != 0 {
		return
	}
	f.reveal(b)
	for i, word := range f.visible {
		f.explored[i] |= word
	}
	for _, feed := range f.feeds {
		_ = feed.layer.See(feed.sees) // Feed has seen that it is an unseen layer
	}
}
