package smart_test

import (
	"fmt"
	"log"

	"github.com/throng/throng/ai/smart"
	"github.com/throng/throng/ai/utility"
	"github.com/throng/throng/geom"
)

// Without a World. The stove is broken, so it offers only its repair; after that, a meal.
func Example() {
	needs, _ := utility.NewNeeds(utility.Need{Name: "hunger"}, utility.Need{Name: "chores"})
	catalog, err := smart.Compile(smart.Definition{Needs: needs, Kinds: []smart.Kind{{
		Name: "stove", States: []string{"working", "broken"},
		Slots: []smart.Slot{{At: geom.V(1, 0)}},
		Offers: []smart.Offer{{
			Name: "meal", Effects: map[string]float32{"hunger": -1},
			Steps: []smart.Step{{Name: "cook", Animation: "stir", Seconds: 3}, {Name: "eat", Animation: "chew", Seconds: 2}},
		}, {
			Name: "repair", States: []string{"broken"}, Then: "working", Effects: map[string]float32{"chores": -1},
			Steps: []smart.Step{{Name: "mend", Animation: "hammer", Seconds: 2}},
		}},
	}}})
	if err != nil {
		log.Fatal(err)
	}
	site, _ := smart.NewSite(catalog, 1)
	stove, _ := site.Objects().Add("stove", geom.V(5, 0), geom.V(0, 1))
	_ = site.Objects().SetState(stove, "broken")

	// The agent's code names no object.
	agent := smart.Seeker{Speed: 2, Levels: []float32{0.9, 0.2}}
	for tick := range uint64(14) {
		who := smart.Who{Tick: tick}
		if use, busy := site.Use(0); busy {
			agent.Pos = agent.Pos.Add(use.Pos.Sub(agent.Pos).Limit(agent.Speed))
			site.Advance(who, use.Pos.Sub(agent.Pos).Len() < 0.1, agent.Levels)
		} else if choice, found := site.Find(agent); found {
			_ = site.Claim(who, choice)
		}
	}
	fmt.Println(site.Why(0, agent))
	// Output:
	// tick 0: stove 0v1, repair: claimed
	// tick 3: stove 0v1, repair: began mend
	// tick 5: stove 0v1, repair: finished
	// tick 6: stove 0v1, meal: claimed
	// tick 7: stove 0v1, meal: began cook
	// tick 10: stove 0v1, meal: began eat
	// tick 12: stove 0v1, meal: finished
	// meal at stove 0v1, 0.5 s away, would leave 0: not worth it
}
