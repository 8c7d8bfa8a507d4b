package perf

import (
	"errors"
	"image"
	"math"
	"math/rand/v2"
	"time"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

// awkward is a scene in the default model that takes the kernel away from its usual case.
// Its agents start in the open cells of a square, in eight armies with random goals.
type awkward struct {
	cellsEach float64                                  // of the square
	mapSide   int                                      // if more than the square's
	draw      func(*terrain.Map, *rand.Rand) error     // adds walls
	change    func(*site) (step func() error, _ error) // adds to the start, and may replace the step
}

// site is an awkward scene at tick 0.
type site struct {
	world  *kernel.World
	random *rand.Rand
	side   int
	ids    []kernel.ID
	armies [8]kernel.Order
}

var (
	openGround = awkward{cellsEach: 4}
	maze       = awkward{cellsEach: 6, draw: drawMaze}
	rubble     = awkward{cellsEach: 5, draw: drawRubble}
	clump      = awkward{cellsEach: 1.05, mapSide: 4096}
	giant      = awkward{cellsEach: 4, change: (*site).addGiant}
	churn      = awkward{cellsEach: 4, change: (*site).replaceTenth}
	errands    = awkward{cellsEach: 5, draw: drawRubble, change: (*site).sendApart}
	mixedSizes = awkward{cellsEach: 6, change: (*site).resize}
)

var soldier = kernel.Agent{Radius: 0.5, MaxSpeed: 4}

func (a awkward) run(s *session, setup Setup) error {
	const warmup, agentTicks, fewestTicks = 40, 10_000_000, 20
	var start time.Duration
	r, err := s.measure(setup, func() (trial, error) {
		began := time.Now()
		at, err := a.build(setup)
		t := trial{world: at.world, warmup: warmup, ticks: min(max(agentTicks/setup.Agents, fewestTicks), usualTicks)}
		if err == nil && a.change != nil {
			t.step, err = a.change(at)
		}
		if err == nil {
			at.world.Step()
		}
		start = time.Since(began)
		return t, err
	})
	r.add("ms-to-start", 1e3*start.Seconds())
	return s.publish(r, err)
}

func (a awkward) build(setup Setup) (*site, error) {
	at := &site{random: rand.New(rand.NewPCG(3, 3)), side: int(math.Sqrt(a.cellsEach*float64(setup.Agents))) + 8}
	side := max(at.side, a.mapSide)
	ground, err := terrain.New(side, side, 1)
	if err == nil && a.draw != nil {
		err = a.draw(ground, at.random)
	}
	if err == nil {
		at.world, err = kernel.New(kernel.Config{Terrain: ground, Workers: setup.Workers, ISA: setup.ISA, Capacity: setup.Agents + 1})
	}
	for i := 0; i < len(at.armies) && err == nil; i++ {
		at.armies[i], err = at.world.NewOrder(kernel.To(at.openPlace(side)))
	}
	for _, cell := range at.random.Perm(at.side * at.side) {
		if err != nil || len(at.ids) == setup.Agents {
			break
		}
		if cell := image.Pt(cell%at.side, cell/at.side); ground.Cost(terrain.Ground, cell) != terrain.Blocked {
			at.ids = append(at.ids, 0)
			at.ids[len(at.ids)-1], err = at.enlist(ground.CellCenter(cell))
		}
	}
	return at, err
}

// enlist spawns an agent into the army of its band of the square.
func (at *site) enlist(pos geom.Vec2) (kernel.ID, error) {
	agent := soldier
	agent.Pos, agent.Order = pos, at.armies[int(pos.X)*len(at.armies)/at.side]
	return at.world.Spawn(agent)
}

func (at *site) openPlace(side int) geom.Vec2 {
	for ground := at.world.Config().Terrain; ; {
		if cell := image.Pt(at.random.IntN(side), at.random.IntN(side)); ground.Cost(terrain.Ground, cell) != terrain.Blocked {
			return ground.CellCenter(cell)
		}
	}
}

func (at *site) addGiant() (func() error, error) {
	side := float32(at.side)
	id, err := at.world.Spawn(kernel.Agent{Pos: geom.V(side/2, side/4), Radius: min(side/8, 20), MaxSpeed: soldier.MaxSpeed})
	if err != nil {
		return nil, err
	}
	return nil, at.world.Move([]kernel.ID{id}, kernel.To(geom.V(side/2, side*3/4)))
}

// resize makes a third of the agents half as large, and one in thirty three times.
func (at *site) resize() (_ func() error, err error) {
	for i, id := range at.ids {
		if i%30 == 0 {
			err = errors.Join(err, at.world.SetRadius(id, 3*soldier.Radius))
		} else if i%3 == 0 {
			err = errors.Join(err, at.world.SetRadius(id, soldier.Radius/2))
		}
	}
	return nil, err
}

func (at *site) sendApart() (func() error, error) {
	goals := make([]geom.Vec2, len(at.ids))
	for i := range goals {
		goals[i] = at.openPlace(at.side)
	}
	return nil, at.world.MoveEach(at.ids, goals)
}

// replaceTenth removes random agents, and spawns as many where others were removed.
func (at *site) replaceTenth() (func() error, error) {
	places := make([]geom.Vec2, len(at.ids)/10)
	return func() (err error) {
		for i := range places {
			other := i + at.random.IntN(len(at.ids)-i)
			at.ids[i], at.ids[other] = at.ids[other], at.ids[i]
			row, _ := at.world.Row(at.ids[i])
			view := at.world.View()
			places[i] = view.Pos(row)
		}
		for i := 0; i < len(places) && err == nil; i++ {
			err = at.world.Remove(at.ids[i])
		}
		for i := 0; i < len(places) && err == nil; i++ {
			at.ids[i], err = at.enlist(places[i])
		}
		at.world.Step()
		return err
	}, nil
}

func block(ground *terrain.Map, cells image.Rectangle) error {
	return ground.Fill(0, cells.Intersect(ground.Cells()), terrain.Blocked)
}

// drawRubble blocks a tenth of the cells.
func drawRubble(ground *terrain.Map, random *rand.Rand) (err error) {
	for i := 0; i < ground.Width()*ground.Height()/10 && err == nil; i++ {
		err = block(ground, image.Rect(0, 0, 1, 1).Add(image.Pt(random.IntN(ground.Width()), random.IntN(ground.Height()))))
	}
	return err
}

// drawMaze makes corridors five cells wide, with one way between any two rooms: each opens to the north or to the west.
func drawMaze(ground *terrain.Map, random *rand.Rand) (err error) {
	const room = 6
	for y := room; y < ground.Height(); y += room {
		for x := room; x < ground.Width() && err == nil; x += room {
			size := [...]image.Point{{X: room + 1, Y: 1}, {X: 1, Y: room + 1}}[random.IntN(2)]
			err = block(ground, image.Rectangle{Max: size}.Add(image.Pt(x-1, y-1)))
		}
	}
	return err
}
