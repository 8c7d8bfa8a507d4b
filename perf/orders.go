package perf

import (
	"cmp"
	"image"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

const (
	squadCount = 200
	armyCount  = 8  // orders that the squads share while all is quiet
	burstEvery = 50 // ticks, so that two bursts fall among the usual number and p99 sees one
)

// campaign is squads marching across a map in the default model.
type campaign struct {
	land   *Land
	world  *kernel.World
	squads [][]kernel.ID
	random *rand.Rand

	orderedAt   uint64      // the tick of the last orders
	waiting     []kernel.ID // those who have had no route since
	longestWait uint64      // in ticks
	routes      flow.Stats  // after the last tick
}

func newCampaign(land *Land, setup Setup) (*campaign, error) {
	c := &campaign{land: land, random: rand.New(rand.NewPCG(3, 3))}
	camps, err := land.camps(c.random, setup.Agents, squadCount)
	if err != nil {
		return nil, err
	}
	c.world, err = kernel.New(kernel.Config{Terrain: land.Clone(), Workers: setup.Workers, ISA: setup.ISA, Capacity: setup.Agents})
	if err != nil {
		return nil, err
	}
	for _, camp := range camps {
		squad, err := spawn(c.world, camp, kernel.Agent{Radius: Radius, MaxSpeed: 4})
		if err != nil {
			c.world.Close()
			return nil, err
		}
		c.squads = append(c.squads, squad)
	}
	return c, nil
}

func (c *campaign) pick(count int) []image.Point {
	cells := make([]image.Point, count)
	for i := range cells {
		cells[i] = c.land.Anywhere(c.random)
	}
	return cells
}

// order deals the squads out to the goals, with one order for each goal.
func (c *campaign) order(goals []image.Point) error {
	c.orderedAt = c.world.Tick()
	for i, goal := range goals[:min(len(goals), len(c.squads))] {
		army := slices.Clip(c.squads[i])
		for j := i + len(goals); j < len(c.squads); j += len(goals) {
			army = append(army, c.squads[j]...)
		}
		if err := c.world.Move(army, kernel.To(c.land.CellCenter(goal))); err != nil {
			return err
		}
	}
	return nil
}

// watch notes, after a tick, how long some agent has gone without a route since its order.
func (c *campaign) watch() {
	c.routes = c.world.RouteStats()
	if c.world.Tick() == c.orderedAt+1 {
		c.waiting = slices.Concat(c.squads...)
	}
	if len(c.waiting) > 0 {
		c.longestWait = max(c.longestWait, c.world.Tick()-c.orderedAt)
		c.waiting = slices.DeleteFunc(c.waiting, c.underWay)
	}
	if len(c.waiting) == 0 {
		c.waiting = nil
	}
}

// underWay does not count heading straight for the goal, or standing stranded, while a search is pending.
func (c *campaign) underWay(id kernel.ID) bool {
	heading, _ := c.world.Heading(id) // Nothing removes an agent, so no id is stale.
	state, _ := c.world.State(id)
	return state == kernel.Arrived || heading.Status != flow.NoRoute && heading.Status != flow.Pending && heading.Distance < flow.Far
}

// addWait gives the longest wait in simulated seconds, and says if the run ended before it did.
func (c *campaign) addWait(r *Result) {
	r.add("s-until-under-way", float64(float32(c.longestWait)*c.world.Config().Dt))
	if len(c.waiting) > 0 {
		r.add("agents-still-waiting", float64(len(c.waiting)))
	}
}

// A disturbance readies a campaign and returns what to do before each timed tick.
type disturbance func(*campaign) (func(tick int) error, error)

func quiet(*campaign) (func(int) error, error) { return func(int) error { return nil }, nil }

// bursts gives every squad a goal of its own in one tick. Sealed goals are walled in beforehand.
func bursts(sealed bool) disturbance {
	return func(c *campaign) (func(int) error, error) {
		rounds := [][]image.Point{c.pick(squadCount), c.pick(squadCount), c.pick(squadCount)}
		for _, goal := range slices.Concat(rounds...) {
			for _, side := range []image.Rectangle{image.Rect(-2, -2, 3, -1), image.Rect(-2, 2, 3, 3), image.Rect(-2, -1, -1, 2), image.Rect(2, -1, 3, 2)} {
				if cells := side.Add(goal); sealed && cells.Overlaps(c.land.Cells()) {
					if _, err := c.world.Place(terrain.Footprint{Cells: cells}); err != nil {
						return nil, err
					}
				}
			}
		}
		return func(tick int) error {
			if tick%burstEvery != 0 {
				return nil
			}
			return c.order(rounds[tick/burstEvery%len(rounds)])
		}, nil
	}
}

// edits places a building on each tick, but on every third lifts the oldest instead.
func edits(c *campaign) (func(int) error, error) {
	var standing []terrain.FootprintID
	return func(tick int) error {
		if tick%3 == 2 {
			oldest := standing[0]
			standing = standing[1:]
			return c.world.Lift(oldest)
		}
		id, err := c.world.Place(terrain.Footprint{Cells: image.Rect(0, 0, 4, 4).Add(c.land.Anywhere(c.random))})
		standing = append(standing, id)
		return err
	}, nil
}

// orders runs one campaign four times from the start, and disturbs it in another way each time.
func (s *session) orders(setup Setup) error {
	land, err := LoadLand(s.Map, 1024)
	if err != nil {
		return err
	}
	results := map[string]Result{}
	for _, variant := range []struct {
		name    string
		disturb disturbance
	}{{"quiet", quiet}, {"burst", bursts(false)}, {"sealed", bursts(true)}, {"edits", edits}} {
		setup.Name = "orders-" + variant.name
		r, err := s.measureCampaign(land, setup, variant.disturb)
		if err != nil {
			return err
		}
		if variant.name != "quiet" {
			r.add("p99/quiet", ratio(r.TickMs.P99, results["quiet"].TickMs.P99))
		}
		if variant.name == "sealed" {
			r.add("route-time/burst", ratio(r.StageMs["route"], results["burst"].StageMs["route"]))
		}
		results[variant.name] = r
		if err := s.publish(r, nil); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) measureCampaign(land *Land, setup Setup, disturb disturbance) (Result, error) {
	const warmup = 60
	var c *campaign
	r, err := s.measure(setup, func() (t trial, err error) {
		if c, err = newCampaign(land, setup); err != nil {
			return t, err
		}
		ordered := c.order(c.pick(armyCount))
		before, err := disturb(c)
		return trial{world: c.world, warmup: warmup, ticks: usualTicks, after: c.watch, step: func() (err error) {
			if tick := int(c.world.Tick()) - warmup; tick >= 0 {
				err = before(tick)
			}
			c.world.Step()
			return err
		}}, cmp.Or(ordered, err)
	})
	if err == nil {
		c.addWait(&r)
	}
	return r, err
}

// vast sends a few agents across a very large map, to weigh what the map and its routes take.
func (s *session) vast(setup Setup) error {
	var c *campaign
	var building time.Duration
	r, err := s.measure(setup, func() (t trial, err error) {
		land, err := LoadLand(s.Map, 4096)
		if err != nil {
			return t, err
		}
		start := time.Now()
		if c, err = newCampaign(land, setup); err != nil {
			return t, err
		}
		building = time.Since(start)
		err = c.order(c.pick(armyCount))
		c.land = nil // Only the World is to be weighed.
		return trial{world: c.world, ticks: usualTicks, after: c.watch}, err
	})
	if err != nil {
		return err
	}
	ground, cache := c.world.Config().Terrain, float64(c.routes.CacheBytes)
	r.add("B/cell", (r.BytesPerAgent*float64(r.Agents)-cache)/float64(ground.Width()*ground.Height()))
	r.add("MiB-cached", cache/(1<<20))
	r.add("s-to-build", building.Seconds())
	c.addWait(&r)
	return s.publish(r, nil)
}
