package main

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"math"
	"math/rand/v2"

	"github.com/throng/throng/ai/bt"
	"github.com/throng/throng/ai/director"
	"github.com/throng/throng/ai/smart"
	"github.com/throng/throng/ai/utility"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/soa"
	"github.com/throng/throng/terrain"
)

const (
	hamletSide, hamletPeople, hamletGuards = 72, 200, 2
	maxVillagers                           = 1_000_000
)

// Each role is a team, so that queries can tell them apart.
const (
	folk kernel.Team = iota
	watch
	wolves
)

type game struct {
	world  *kernel.World
	ground *terrain.Map
	needs  *utility.NeedsManager
	life   *smart.Manager
	guards *bt.Manager
	pacing *director.Manager
	beats  *soa.Column[beat]
	blows  kernel.Message[kernel.ID]
	hits   []kernel.Hit
}

func newGame(villagers int, config kernel.Config) (*game, error) {
	if villagers < 1 || villagers > maxVillagers {
		return nil, fmt.Errorf("there must be from 1 to %d villagers, not %d", maxVillagers, villagers)
	}
	hamlets := (villagers + hamletPeople - 1) / hamletPeople
	across := int(math.Ceil(math.Sqrt(float64(hamlets))))
	ground, err := terrain.New(across*hamletSide, (hamlets+across-1)/across*hamletSide, 1)
	if err != nil {
		return nil, err
	}
	config.Terrain = ground
	g := &game{ground: ground}
	if g.world, err = kernel.New(config); err != nil {
		return nil, err
	}
	err = g.setUp()
	random := rand.New(rand.NewPCG(config.Seed, 1))
	for i := 0; i < hamlets && err == nil; i++ {
		cell := image.Pt(i%across*hamletSide+random.IntN(5), i/across*hamletSide+random.IntN(5))
		middle := ground.CellCenter(cell.Add(image.Pt(hamletSide/2-2, hamletSide/2-2)))
		err = cmp.Or(g.foundHamlet(middle, random), g.settle(middle, min(villagers-i*hamletPeople, hamletPeople), random))
	}
	if err != nil {
		g.world.Close()
		return nil, err
	}
	return g, nil
}

func (g *game) setUp() error {
	w := g.world
	needs, needsErr := utility.NewNeeds(needList...)
	kinds, kindsErr := g.kinds()
	catalog, catalogErr := smart.Compile(smart.Definition{Needs: needs, Kinds: kinds, Range: 50, Margin: 0.1})
	tree, treeErr := bt.Compile(g.guardTree(), nil)
	pace, err := director.Compile(director.Definition{Near: 14, Rise: 3, Endure: 4, Blur: 20, Retreat: 40, WaveEvery: 45})
	if err := cmp.Or(needsErr, kindsErr, catalogErr, treeErr, err); err != nil {
		return err
	}
	g.beats = kernel.AddColumn[beat](w, "village.beat")
	g.blows = kernel.AddMessage(w, func(wolf kernel.ID) { _ = w.Remove(wolf) }) // two guards may strike one wolf
	if g.needs, err = utility.AttachNeeds(w, needs, utility.Config{Every: 20}); err != nil {
		return err
	}
	if g.life, err = smart.Attach(w, catalog, g.needs, smart.Config{Every: 8}); err != nil {
		return err
	}
	if g.guards, err = bt.Attach(w, tree, bt.Config{Name: "guards", Every: 4}); err != nil {
		return err
	}
	if g.pacing, err = director.Attach(w, pace, director.Config{Every: 10, Wave: g.sendWolves}); err != nil {
		return err
	}
	return cmp.Or(w.SetRelation(folk, watch, kernel.Ally), w.AddStage(kernel.Stage{Name: "fright", Every: 10, Serial: true, Run: g.frighten}))
}

// foundHamlet lays out three rings: what all share, then houses, then fields.
func (g *game) foundHamlet(middle geom.Vec2, random *rand.Rand) (err error) {
	for _, ring := range []struct {
		radius float32
		kinds  []string
	}{
		{0, []string{"maypole"}},
		{12, []string{"tavern", "well", "bakery", "well", "bakery", "well", "bakery", "well"}},
		{20.5, []string{"house", "house", "house", "house", "house", "house", "house", "house", "house", "house"}},
		{28, []string{"field", "field", "field", "field", "field"}},
	} {
		turn := float32(random.Float32())
		for i, kind := range ring.kinds {
			out := geom.Direction(2 * math.Pi * (float32(i) + turn) / float32(len(ring.kinds)))
			err = cmp.Or(err, g.build(kind, middle.Add(out.Scale(ring.radius))))
		}
	}
	return err
}

func (g *game) settle(middle geom.Vec2, people int, random *rand.Rand) error {
	for i := 0; i < people+hamletGuards; {
		pos := middle.Add(geom.Direction(2 * math.Pi * random.Float32()).Scale(30 * geom.Sqrt(random.Float32())))
		if g.ground.Depth(terrain.Ground, pos, 0.5) > 0 {
			continue
		}
		agent, tags := kernel.Agent{Pos: pos, Radius: 0.35, MaxSpeed: 2.5 + float32(random.Float32())}, villager
		if i >= people {
			agent, tags = kernel.Agent{Pos: pos, Radius: 0.5, MaxSpeed: 5, Team: watch}, guard
		}
		id, err := g.world.Spawn(agent)
		if err = cmp.Or(err, g.life.Add(id), g.life.SetTags(tags, id)); tags == guard {
			*g.beats.Of(id) = beat{middle: middle, post: int32(i-people) * posts / hamletGuards}
			err = cmp.Or(err, g.guards.Add(id), g.life.SetManual(true, id))
		} else if i == 0 { // the elder, whom the wolves are after
			err = cmp.Or(err, g.pacing.Add(id))
			g.pacing.State(id).Stress(random.Float32())
		}
		if err != nil {
			return err
		}
		for need := range needList {
			g.needs.Levels(id)[need] = 0.7 * random.Float32()
		}
		i++
	}
	return nil
}

func (g *game) cellsOf(kind string, pos geom.Vec2) image.Rectangle {
	size := sizes[kind]
	return image.Rectangle{Max: size}.Add(g.ground.CellAt(pos).Sub(size.Div(2)))
}

func (g *game) checkBuild(kind string, pos geom.Vec2) error {
	cells := g.cellsOf(kind, pos)
	if !g.ground.Bounds().Grow(-3).Contains(pos) {
		return errors.New("that is too near the edge")
	}
	if g.ground.Depth(terrain.Ground, pos, float32(cells.Dx()+1)) > 0 || g.objectAt(pos, 3) != 0 {
		return errors.New("something stands too near")
	}
	return nil
}

func (g *game) build(kind string, pos geom.Vec2) error {
	if cells := g.cellsOf(kind, pos); !cells.Empty() {
		if _, err := g.world.Place(terrain.Footprint{Cells: cells}); err != nil {
			return err
		}
	}
	_, err := g.life.Objects().Add(kind, g.ground.CellCenter(g.ground.CellAt(pos)), geom.Vec2{})
	return err
}

// objectAt returns the nearest object within reach, if any.
func (g *game) objectAt(pos geom.Vec2, reach float32) (nearest smart.Object) {
	for object, info := range g.life.Objects().All() {
		if distance := info.Pos.Sub(pos).Len(); distance < reach {
			nearest, reach = object, distance
		}
	}
	return nearest
}

func (g *game) demolish(pos geom.Vec2) error {
	object := g.objectAt(pos, 4)
	info, found := g.life.Objects().Info(object)
	if !found {
		return errors.New("nothing stands there")
	}
	if footprint, ok := g.ground.FootprintAt(terrain.Ground, g.ground.CellAt(info.Pos)); ok {
		if err := g.world.Lift(footprint); err != nil {
			return err
		}
	}
	return g.life.Objects().Remove(object)
}

func (g *game) breakWell(pos geom.Vec2) error {
	object := g.objectAt(pos, 4)
	if info, _ := g.life.Objects().Info(object); info.Kind != "well" {
		return errors.New("there is no well there")
	}
	return g.life.Objects().SetState(object, "broken")
}
