package terrain_test

import (
	"cmp"
	"errors"
	"image"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/terrain"
)

// prism is a rectangle that blocks sight.
type prism struct {
	area   geom.Rect
	height float64
}

// blocks clips the line to the prism's sides, and compares its height at both ends of what is left.
func (p prism) blocks(eye, target geom.Vec2, eyeHeight, targetHeight float64) bool {
	enter, leave := 0.0, 1.0
	for _, axis := range [][4]float32{{eye.X, target.X, p.area.Min.X, p.area.Max.X}, {eye.Y, target.Y, p.area.Min.Y, p.area.Max.Y}} {
		span := float64(axis[1]) - float64(axis[0])
		a, b := (float64(axis[2])-float64(axis[0]))/span, (float64(axis[3])-float64(axis[0]))/span
		enter, leave = max(enter, min(a, b)), min(leave, max(a, b))
	}
	rise := targetHeight - eyeHeight
	return p.height > 0 && enter < leave && eyeHeight+min(enter*rise, leave*rise) < p.height
}

// town is a map under random edits, and what they should have made of it.
type town struct {
	*terrain.Map
	blocked    map[image.Point]bool
	given      map[image.Point]float64
	footprints map[terrain.FootprintID]prism
}

func (m *town) edit(r *rand.Rand) error {
	cells := image.Rect(0, 0, 1+r.IntN(3), 1+r.IntN(3)).Add(image.Pt(r.IntN(m.Width()-3), r.IntN(m.Height()-3)))
	each := func(do func(image.Point)) {
		for i := range cells.Dx() * cells.Dy() {
			do(cells.Min.Add(image.Pt(i%cells.Dx(), i/cells.Dx())))
		}
	}
	height := float32(r.IntN(3))
	switch r.IntN(7) {
	case 0:
		each(func(cell image.Point) { m.blocked[cell] = true })
		return m.Fill(0, cells, terrain.Blocked)
	case 1: // water
		each(func(cell image.Point) { delete(m.blocked, cell) })
		return errors.Join(m.Fill(0, cells, terrain.Open), m.Fill(terrain.Only(terrain.Ground), cells, terrain.Blocked))
	case 2, 3:
		each(func(cell image.Point) { m.given[cell] = float64(height) })
		return m.SetHeight(cells, height)
	case 4:
		each(func(cell image.Point) { delete(m.given, cell) })
		return m.ClearHeight(cells)
	}
	id, err := m.Place(terrain.Footprint{Cells: cells, Height: height})
	m.footprints[id] = prism{m.Area(cells), cmp.Or(float64(height), math.Inf(1))}
	if id%3 == 0 {
		delete(m.footprints, id-1)
		return errors.Join(err, m.Lift(id-1))
	}
	return err
}

func (m *town) prisms() []prism {
	prisms := slices.Collect(maps.Values(m.footprints))
	for i := range m.Width() * m.Height() {
		cell := image.Pt(i%m.Width(), i/m.Width())
		height, given := m.given[cell]
		if !given && m.blocked[cell] {
			height = math.Inf(1)
		}
		if height > 0 {
			prisms = append(prisms, prism{m.Area(image.Rect(0, 0, 1, 1).Add(cell)), height})
		}
	}
	return prisms
}

func TestSkylineAgainstPrisms(t *testing.T) {
	const width, height, cellSize = 90, 20, 0.5
	r := rand.New(rand.NewPCG(4, 4))
	empty, err := terrain.New(width, height, cellSize)
	ground, sky := town{empty, map[image.Point]bool{}, map[image.Point]float64{}, map[terrain.FootprintID]prism{}}, terrain.NewSkyline(empty)
	polygon := prism{geom.R(20.2, 4.1, 21.3, 5.4), 1.25}
	err = errors.Join(err, ground.AddLowObstacle([]geom.Vec2{polygon.area.Min, geom.V(21.3, 4.1), polygon.area.Max, geom.V(20.2, 5.4)}, 0, 1.25))
	seen := 0
	for range 60 {
		if err := errors.Join(err, ground.edit(r)); err != nil {
			t.Fatal(err)
		}
		sky.Update()
		prisms := append(ground.prisms(), polygon)
		for range 100 {
			eye := geom.V(r.Float32()*width, r.Float32()*height).Scale(cellSize)
			target := ground.Bounds().Grow(-0.01).Clamp(eye.Add(geom.V(r.Float32()-0.5, r.Float32()-0.5).Scale(20)))
			eyeHeight, targetHeight, area := 3*r.Float32(), 3*r.Float32(), geom.Rect{Min: eye, Max: eye}.Include(target)
			want, open, inside := true, true, false
			for _, p := range prisms {
				want = want && !p.blocks(eye, target, float64(eyeHeight), float64(targetHeight))
				open, inside = open && !p.area.Overlaps(area), inside || p.area.Contains(eye)
			}
			if inside || polygon.area.Contains(target) {
				continue
			}
			if got := sky.Sees(eye, eyeHeight, target, targetHeight); got != want || sky.Open(area) != open {
				t.Fatalf("%v at %v to %v at %v: seen %v and open %v, want %v and %v", eye, eyeHeight, target, targetHeight, got, sky.Open(area), want, open)
			}
			if want {
				seen++
			}
		}
	}
	if seen < 1000 || seen > 5000 {
		t.Errorf("%d of 6000 lines were clear, which tests too little", seen)
	}
}

func TestSightFindsNoGapAtACorner(t *testing.T) {
	ground, _ := terrain.New(4, 4, 1)
	if err := errors.Join(ground.Fill(0, image.Rect(1, 2, 2, 3), terrain.Blocked), ground.Fill(0, image.Rect(2, 1, 3, 2), terrain.Blocked)); err != nil {
		t.Fatal(err)
	}
	if terrain.NewSkyline(ground).Sees(geom.V(0.5, 0.5), 1, geom.V(3.5, 3.5), 1) {
		t.Error("sight passed between two cells that touch")
	}
}

func TestHeightsCountTowardsTheChecksum(t *testing.T) {
	ground, _ := terrain.New(40, 40, 1)
	cells, plain := image.Rect(10, 10, 20, 20), ground.Checksum()
	if ground.SetHeight(cells, -1) == nil || ground.SetHeight(cells, float32(math.NaN())) == nil || ground.Checksum() != plain {
		t.Error("a bad height was taken")
	}
	if err := ground.SetHeight(cells, 1); err != nil || ground.Checksum() == plain {
		t.Errorf("a height left the checksum alone: %v", err)
	}
	clone := ground.Clone()
	if err := ground.ClearHeight(cells); err != nil || ground.Checksum() != plain {
		t.Errorf("clearing did not restore the checksum: %v", err)
	}
	if got := terrain.NewSkyline(clone).Height(cells.Min); got != 1 {
		t.Errorf("the clone's height is %v", got)
	}
}
