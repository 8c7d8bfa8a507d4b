package main

import (
	"image"
	"math"

	"github.com/throng/throng/ai/bt"
	"github.com/throng/throng/ai/smart"
	"github.com/throng/throng/ai/utility"
	"github.com/throng/throng/geom"
)

// Each need runs from 0 to 1.
var needList = []utility.Need{
	{Name: "hunger", Growth: 1.0 / 130}, {Name: "thirst", Growth: 1.0 / 100}, {Name: "sleep", Growth: 1.0 / 220},
	{Name: "company", Growth: 1.0 / 160}, {Name: "duty", Growth: 1.0 / 110},
}

const (
	villager smart.Tags = 1 << iota
	guard
)

// sizes are the cells that objects stand on. The others can be walked over.
var sizes = map[string]image.Point{"house": {3, 3}, "well": {1, 1}, "bakery": {3, 3}, "tavern": {5, 5}}

type effects = map[string]float32

// kinds is all that there is to do. Nothing else in a villager's life names an object.
func (g *game) kinds() ([]smart.Kind, error) {
	dance, err := bt.Compile(bt.Repeat(6, bt.Sequence(bt.Do("step", g.danceStep), bt.Wait(1.5))), nil)
	var rows []smart.Slot
	for i := range 20 {
		rows = append(rows, smart.Slot{At: geom.V(float32(i%5)-2, float32(i/5)-1.5).Scale(2), Facing: geom.V(0, 1)})
	}
	return []smart.Kind{
		{Name: "house", Slots: ring(6, 3), Offers: []smart.Offer{{
			Name: "sleep", For: villager, Effects: effects{"sleep": -1},
			Steps: []smart.Step{{Name: "doze on the porch", Animation: "sleep", Seconds: 18}},
		}}},
		{Name: "well", States: []string{"working", "broken"}, Slots: ring(8, 1.9), Offers: []smart.Offer{{
			Name: "drink", Effects: effects{"thirst": -1}, End: g.wear,
			Steps: []smart.Step{{Name: "draw water", Animation: "drink", Seconds: 2}, {Name: "drink", Animation: "drink", Seconds: 2}},
		}, {
			Name: "repair", States: []string{"broken"}, Slots: []int{0}, For: villager, Then: "working", Effects: effects{"duty": -1},
			Steps: []smart.Step{{Name: "mend the rope", Animation: "repair", Seconds: 10}},
		}}},
		{Name: "bakery", Slots: ring(12, 3.2), Offers: []smart.Offer{{
			Name: "eat", Effects: effects{"hunger": -1, "thirst": 0.1},
			Steps: []smart.Step{{Name: "buy bread", Animation: "talk", Seconds: 1}, {Name: "eat it", Animation: "eat", Seconds: 6}},
		}}},
		{Name: "tavern", Slots: ring(20, 4.6), Offers: []smart.Offer{{
			Name: "carouse", For: villager, Effects: effects{"company": -0.6, "thirst": -0.4, "sleep": 0.1},
			Steps: []smart.Step{{Name: "order ale", Animation: "drink", Seconds: 2}, {Name: "gossip", Animation: "talk", Seconds: 8}},
		}}},
		{Name: "maypole", Slots: ring(16, 3.5), Offers: []smart.Offer{{
			Name: "dance", For: villager, Effects: effects{"company": -1, "hunger": 0.1},
			Steps: []smart.Step{{Name: "dance round", Animation: "dance", Tree: dance, Seconds: 9}},
		}}},
		{Name: "field", Slots: rows, Offers: []smart.Offer{{
			Name: "work", For: villager, Effects: effects{"duty": -0.8},
			Steps: []smart.Step{{Name: "hoe", Animation: "work", Seconds: 9}, {Name: "sow", Animation: "work", Seconds: 5}},
		}}},
	}, err
}

func ring(n int, radius float32) []smart.Slot {
	slots := make([]smart.Slot, n)
	for i := range slots {
		slots[i].At = geom.Direction(2 * math.Pi * float32(i) / float32(n)).Scale(radius)
	}
	return slots
}

// danceStep moves a dancer a little way round whatever it is using.
func (g *game) danceStep(a *bt.Agent) bt.Status {
	use, _ := g.life.Use(a.ID)
	pole, _ := g.life.Objects().Info(use.Object)
	turned := a.Batch.Pos(a.Row).Sub(pole.Pos).Unit().Turn(geom.Direction(1))
	if a.Batch.MoveTo(a.ID, pole.Pos.Add(turned.Scale(3.5))) != nil {
		return bt.Failure
	}
	return bt.Success
}

// wear breaks a well now and then.
func (g *game) wear(use smart.Use, how smart.Status) {
	if how == smart.Success && (use.Tick+uint64(use.ID.Slot()))%61 == 0 {
		_ = g.life.Objects().SetState(use.Object, "broken") // it has just been used, so it is there
	}
}
