package perf

import (
	"fmt"
	"image"
	"iter"
	"math/rand/v2"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/scenario"
	"github.com/throng/throng/terrain"
	"github.com/throng/throng/terrain/movingai"
)

// Land is a map, with the cells of its largest connected part, so that any two of them make a route.
type Land struct {
	*terrain.Map
	mainland []int32
}

// LoadLand reads a Moving AI map or, if path is "", generates a square one with the given side.
func LoadLand(path string, side int) (*Land, error) {
	load := func() (*terrain.Map, error) { return movingai.Load(path) }
	if path == "" {
		load = func() (*terrain.Map, error) { return scenario.Battlefield(side, side, 1, 1) }
	}
	m, err := load()
	if err != nil {
		return nil, err
	}
	land := &Land{Map: m}
	seen := make([]bool, m.Width()*m.Height())
	for i := range seen {
		if seen[i] {
			continue
		}
		var region []int32
		for cell := range land.flood(land.cell(i), seen) {
			region = append(region, int32(cell.Y*m.Width()+cell.X))
		}
		if len(region) > len(land.mainland) {
			land.mainland = region
		}
	}
	if len(land.mainland) == 0 {
		return nil, fmt.Errorf("%s has no open cell", path)
	}
	return land, nil
}

// Anywhere returns a random cell of the mainland.
func (l *Land) Anywhere(random *rand.Rand) image.Point {
	return l.cell(int(l.mainland[random.IntN(len(l.mainland))]))
}

// Mainland returns the number of cells in the largest connected part.
func (l *Land) Mainland() int { return len(l.mainland) }

func (l *Land) cell(index int) image.Point { return image.Pt(index%l.Width(), index/l.Width()) }

// flood yields the open cells that can be reached from start without crossing a seen one,
// nearest first, and marks those that it yields.
func (l *Land) flood(start image.Point, seen []bool) iter.Seq[image.Point] {
	return func(yield func(image.Point) bool) {
		var queue []image.Point
		visit := func(cell image.Point) bool {
			i := cell.Y*l.Width() + cell.X
			if l.Cost(terrain.Ground, cell) == terrain.Blocked || seen[i] {
				return true
			}
			seen[i], queue = true, append(queue, cell)
			return yield(cell)
		}
		for more := visit(start); more && len(queue) > 0; queue = queue[1:] {
			c := queue[0]
			more = visit(c.Add(image.Pt(1, 0))) && visit(c.Add(image.Pt(0, 1))) && visit(c.Sub(image.Pt(1, 0))) && visit(c.Sub(image.Pt(0, 1)))
		}
	}
}

// camps spreads agents over the mainland in squads, one agent to every fourth cell.
func (l *Land) camps(random *rand.Rand, agents, squads int) ([][]geom.Vec2, error) {
	const cellsEach = 8 // with as much room between the squads as in them
	if agents > len(l.mainland)/cellsEach {
		return nil, fmt.Errorf("the map has room for %d agents, not %d", len(l.mainland)/cellsEach, agents)
	}
	camps := make([][]geom.Vec2, min(squads, agents))
	taken := make([]bool, l.Width()*l.Height())
	for i := range camps {
		size := agents*(i+1)/len(camps) - agents*i/len(camps)
		for tries := 0; len(camps[i]) < size; tries++ { // A squad that is hemmed in goes on elsewhere.
			if tries > len(l.mainland) {
				return nil, fmt.Errorf("the map is too narrow for %d agents", agents)
			}
			for cell := range l.flood(l.Anywhere(random), taken) {
				if cell.X%2 == 0 && cell.Y%2 == 0 {
					camps[i] = append(camps[i], l.CellCenter(cell))
				}
				if len(camps[i]) == size {
					break
				}
			}
		}
	}
	return camps, nil
}
