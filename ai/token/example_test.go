package token_test

import (
	"fmt"
	"log"

	"github.com/throng/throng/ai/token"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

// A troll and one of two soldiers may stand close. The troll's smash leaves the soldier only a jab.
func Example() {
	world, err := kernel.New(kernel.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer world.Close()
	tokens, _ := token.New(world, token.Config{
		Budget: token.Budget{Close: 12, Attack: 10},
		Fighters: []token.Fighter{
			{Weight: 8, Attacks: []token.Attack{{Weight: 8, Duration: 2}}},
			{Weight: 4, Attacks: []token.Attack{{Weight: 5, Duration: 1}, {Weight: 2, Duration: 0.5}}},
		},
	})
	attacks := [][]string{{"smash"}, {"lunge", "jab"}}

	hero, _ := world.Spawn(kernel.Agent{Radius: 0.5, Team: 1})
	for i, fighter := range []int{0, 1, 1} {
		id, _ := world.Spawn(kernel.Agent{Pos: geom.V(float32(2+2*i), 0), Radius: 0.5, MaxSpeed: 4})
		_ = tokens.Engage(id, kernel.Target{Agent: hero}, fighter)
	}
	world.Step()
	for _, event := range tokens.Events() {
		if event.Kind == token.Began {
			fmt.Println(attacks[event.Fighter][event.Attack])
		}
	}
	// Output:
	// smash
	// jab
}
