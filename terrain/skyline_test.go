package terrain_test

import (
	"errors"
	"image"
	"math"
	"math/rand/v2"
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

func TestSkylineAgainstPrisms(t *testing.T) {
	const width, height, cellSize = 90, 20, 0.5
	r := rand.New(rand.NewPCG(4, 4))
	ground, err := terrain.New(width, height, cellSize)
	sky := terrain.NewSkyline(ground)
	var blocked, given [height][width]float64 // given is one more than the height
	footprints := map[terrain.FootprintID]prism{}
	polygon := prism{geom.R(20.2, 4.1, 21.3, 5.4), 1.25}
	err = errors.Join(err, ground.AddLowObstacle([]geom.Vec2{polygon.area.Min, geom.V(21.3, 4.1), polygon.area.Max, geom.V(20.2, 5.4)}, 0, 1.25))
	seen := 0
	for range 60 {
		cells := image.Rect(0, 0, 1+r.IntN(3), 1+r.IntN(3)).Add(image.Pt(r.IntN(width-3), r.IntN(height-3)))
		paint := func(grid *[height][width]float64, value float64) {
			for y := cells.Min.Y; y < cells.Max.Y; y++ {
				for x := cells.Min.X; x < cells.Max.X; x++ {
					grid[y][x] = value
				}
			}
		}
		low, editErr := float32(r.IntN(3)), error(nil)
		switch r.IntN(7) {
		case 0:
			editErr = ground.Fill(0, cells, terrain.Blocked)
			paint(&blocked, math.Inf(1))
		case 1: // water
			editErr = errors.Join(ground.Fill(0, cells, terrain.Open), ground.Fill(terrain.Only(terrain.Ground), cells, terrain.Blocked))
			paint(&blocked, 0)
		case 2, 3:
			editErr = ground.SetHeight(cells, low)
			paint(&given, float64(low)+1)
		case 4:
			editErr = ground.ClearHeight(cells)
			paint(&given, 0)
		default:
			var id terrain.FootprintID
			id, editErr = ground.Place(terrain.Footprint{Cells: cells, Height: low})
			footprints[id] = prism{ground.Area(cells), []float64{math.Inf(1), 1, 2}[int(low)]}
			if id%3 == 0 {
				editErr = errors.Join(editErr, ground.Lift(id-1))
				delete(footprints, id-1)
			}
		}
		if err := errors.Join(err, editErr); err != nil {
			t.Fatal(err)
		}
		sky.Update()
		prisms := []prism{polygon}
		for _, p := range footprints {
			prisms = append(prisms, p)
		}
		for i := range width * height {
			p := prism{ground.Area(image.Rect(0, 0, 1, 1).Add(image.Pt(i%width, i/width))), blocked[i/width][i%width]}
			if h := given[i/width][i%width]; h > 0 {
				p.height = h - 1
			}
			if p.height > 0 {
				prisms = append(prisms, p)
			}
		}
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
