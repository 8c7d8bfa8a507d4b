package perf

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/throng/throng/ai/bt"
	"github.com/throng/throng/ai/rule"
	"github.com/throng/throng/ai/utility"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/soa"
)

// redrawEvery is the ticks between two changes to what an agent decides by.
const redrawEvery = 16

// decider attaches a definition to a World. It returns how to add agents, and how to redraw the facts of one.
type decider func(*kernel.World, bt.Config) (add func(...kernel.ID) error, redraw func(b *kernel.Batch, row int), err error)

// run times a decision in every tick for each agent of Uniform, and sets its median time against plain ORCA's.
func (attach decider) run(s *session, setup Setup) error {
	plain, err := s.measureScene(Uniform, setup, usualTicks)
	if err != nil {
		return err
	}
	var times []time.Duration
	r, err := s.measure(setup, func() (trial, error) {
		world, err := Uniform.Start(setup.Agents, s.config(setup))
		t := trial{world: world, warmup: Uniform.Warmup, ticks: usualTicks, after: func() { times = append(times, thinking(world)) }}
		if err != nil {
			return t, err
		}
		add, redraw, err := attach(world, bt.Config{Name: "think"})
		if err != nil {
			return t, err
		}
		return t, cmp.Or(add(world.View().IDs...), world.AddStage(kernel.Stage{Name: "facts", Every: redrawEvery, Run: func(b *kernel.Batch) {
			for _, row := range b.Rows {
				redraw(b, row)
			}
		}}))
	})
	if err != nil {
		return err
	}
	took := spreadOf(times[Uniform.Warmup:]).P50
	r.add("think-ns/agent", ratio(1e6*took, float64(r.Agents)))
	r.add("of-"+plain.Model.String(), ratio(took, plain.TickMs.P50))
	return s.publish(r, nil)
}

func thinking(world *kernel.World) (took time.Duration) {
	for _, stage := range world.Timings().Stages {
		if strings.HasPrefix(stage.Name, "think") {
			took += stage.Time
		}
	}
	return took
}

// SoldierTree returns a reactive tree of 20 nodes. A condition tests a bit of an agent's facts,
// and an action writes its number to doing, and keeps running. Both are by row.
func SoldierTree(facts, doing *soa.Column[uint8], halted func(*bt.Agent, bt.Status)) (*bt.Tree, error) {
	is := func(name string, bit uint8) bt.Node { return bt.Condition(name, leaf{facts, bit}.test) }
	do := func(name string, number uint8) bt.Node {
		return bt.Action(name, bt.Steps{Tick: leaf{doing, number}.write, End: halted})
	}
	first, all := bt.ReactiveSelector, bt.ReactiveSequence
	return bt.Compile(first(
		all(is("low health", 1), is("visible", 2), do("flee", 1)),
		all(is("visible", 2), first(all(is("in range", 4), is("ammo", 8), do("attack", 2)), do("chase", 3))),
		all(is("noise", 16), do("investigate", 4)),
		all(is("tired", 32), do("rest", 5)),
		do("patrol", 6),
	), nil)
}

type leaf struct {
	column *soa.Column[uint8]
	value  uint8
}

func (l leaf) test(a *bt.Agent) bool { return l.column.Rows()[a.Row]&l.value != 0 }

func (l leaf) write(a *bt.Agent) bt.Status {
	l.column.Rows()[a.Row] = l.value
	return bt.Running
}

func attachTree(w *kernel.World, config bt.Config) (func(...kernel.ID) error, func(*kernel.Batch, int), error) {
	facts, halts := kernel.AddColumn[uint8](w, "facts"), kernel.AddColumn[uint8](w, "halts")
	tree, err := SoldierTree(facts, kernel.AddColumn[uint8](w, "doing"), func(a *bt.Agent, _ bt.Status) { halts.Rows()[a.Row]++ })
	if err != nil {
		return nil, nil, err
	}
	m, err := bt.Attach(w, tree, config)
	return m.Add, func(b *kernel.Batch, row int) { facts.Rows()[row] = uint8(b.Rand(row).Uint32()) }, err
}

// randomInputs returns columns of numbers from 0 to 1.
func randomInputs(w *kernel.World, names ...string) (inputs []rule.Input, redraw func(*kernel.Batch, int)) {
	for _, name := range names {
		inputs = append(inputs, rule.Input{Name: name, Column: kernel.AddColumn[float32](w, name).Rows})
	}
	return inputs, func(b *kernel.Batch, row int) {
		for _, input := range inputs {
			input.Column()[row] = b.Rand(row).Float32()
		}
	}
}

const soldierTable = `
	state,  health < 0.2 and enemy < 0.5, enemy < 0.1, enemy < 0.5, noise > 0.7, health > 0.8, after 3 s
	patrol, flee,                         attack,      chase,       search,      ,             rest
	search, flee,                         attack,      chase,       ,            ,             patrol
	chase,  flee,                         attack,      chase,       ,            ,             search
	attack, flee,                         attack,      chase,       ,            ,             search
	flee,   flee,                         ,            ,            ,            patrol,       rest
	rest,   flee,                         attack,      ,            search,      patrol,`

func attachRules(w *kernel.World, config rule.Config) (func(...kernel.ID) error, func(*kernel.Batch, int), error) {
	inputs, redraw := randomInputs(w, "health", "enemy", "noise")
	machine, err := rule.Compile(rule.Definition{
		States: []rule.State{{Name: "patrol"}, {Name: "search"}, {Name: "chase"}, {Name: "attack"}, {Name: "flee"}, {Name: "rest"}},
		Inputs: inputs, Tables: []rule.Table{{Name: "soldier", CSV: soldierTable}},
	})
	if err != nil {
		return nil, nil, err
	}
	m, err := rule.Attach(w, machine, config)
	return m.Add, redraw, err
}

// attachUtility has 8 actions of 3 considerations, which share 8 inputs and take each kind of curve in turn.
func attachUtility(w *kernel.World, config utility.Config) (func(...kernel.ID) error, func(*kernel.Batch, int), error) {
	inputs, redraw := randomInputs(w, "health", "ammo", "enemy", "allies", "cover", "noise", "fatigue", "loot")
	curves := []utility.Curve{
		utility.Linear(), utility.Power(2), utility.Logistic(0.5, 10), utility.Linear().Inverted(),
		utility.Step(0.2), utility.Bell(0.5, 0.3), utility.Points(geom.V(0, 0), geom.V(0.3, 0.8), geom.V(1, 1)),
	}
	d := utility.Definition{Inputs: inputs, Inertia: 0.25, Actions: make([]utility.Action, 8)}
	for i := range 3 * len(d.Actions) {
		action := &d.Actions[i/3]
		action.Name, action.Commitment = fmt.Sprint("action ", i/3), 0.2
		action.Considerations = append(action.Considerations, utility.Consideration{Input: inputs[i%len(inputs)].Name, Curve: curves[i%len(curves)]})
	}
	reasoner, err := utility.Compile(d)
	if err != nil {
		return nil, nil, err
	}
	m, err := utility.Attach(w, reasoner, config)
	return m.Add, redraw, err
}
