package scenario

import (
	"math/rand/v2"

	"github.com/throng/throng/terrain"
)

// noise is smooth random relief over a grid, in integers so that every machine draws the same map.
type noise struct {
	period, across int
	knots          []int32
}

func newNoise(rng *rand.Rand, width, height, period int) noise {
	n := noise{period: period, across: width/period + 2}
	n.knots = make([]int32, n.across*(height/period+2))
	for i := range n.knots {
		n.knots[i] = rng.Int32N(2001) - 1000
	}
	return n
}

// at returns a value from -1000 to 1000.
func (n noise) at(col, row int) int32 {
	blend := func(a, b int32, offset int) int32 {
		t := int32(offset * 64 / n.period)
		return a + (b-a)*(t*t*(3*64-2*t))/(64*64*64) // smoothstep
	}
	k := n.knots[row/n.period*n.across+col/n.period:]
	return blend(blend(k[0], k[1], col%n.period), blend(k[n.across], k[n.across+1], col%n.period), row%n.period)
}

// Battlefield generates open country with crags over about a tenth of it, and some marsh
// of cost 4. Every open cell can be reached from every other. A seed gives the same map everywhere.
func Battlefield(width, height int, cellSize float32, seed uint64) (*terrain.Map, error) {
	ground, err := terrain.New(width, height, cellSize)
	if err != nil {
		return nil, err
	}
	const marsh = 4
	rng := rand.New(rand.NewPCG(seed, 0))
	hills, crags, rubble := newNoise(rng, width, height, 44), newNoise(rng, width, height, 19), newNoise(rng, width, height, 7)
	wet := newNoise(rng, width, height, 57)
	costs := make([]uint8, 0, width*height)
	for row := range height {
		for col := range width {
			rough := 3*crags.at(col, row) + rubble.at(col, row)
			switch {
			case 6*hills.at(col, row)+rough > 3700:
				costs = append(costs, terrain.Blocked)
			case 8*wet.at(col, row)-rough > 5600:
				costs = append(costs, marsh)
			default:
				costs = append(costs, terrain.Open)
			}
		}
	}
	fillPockets(costs, width)
	return ground, ground.SetCosts(terrain.Only(terrain.Ground, terrain.Hover, terrain.Water), costs)
}

// fillPockets turns all but the largest connected region into rock.
func fillPockets(costs []uint8, width int) {
	seen := make([]bool, len(costs))
	flood := func(start int) (cells int) {
		var queue []int
		visit := func(i int, inside bool) {
			if inside && !seen[i] && costs[i] != terrain.Blocked {
				seen[i], queue, cells = true, append(queue, i), cells+1
			}
		}
		for visit(start, true); len(queue) > 0; queue = queue[1:] {
			i := queue[0]
			visit(i-1, i%width > 0)
			visit(i+1, i%width < width-1)
			visit(i-width, i >= width)
			visit(i+width, i+width < len(costs))
		}
		return cells
	}
	var mainland, most int
	for i := range costs {
		if cells := flood(i); cells > most {
			mainland, most = i, cells
		}
	}
	clear(seen)
	flood(mainland)
	for i, reached := range seen {
		if !reached {
			costs[i] = terrain.Blocked
		}
	}
}
