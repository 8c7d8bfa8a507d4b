// Package perf is the benchmark suite behind crowdbench bench, which docs/benchmarks.md describes.
package perf

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/throng/throng/isa"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain/movingai"
)

// Benchmark is one named part of the suite.
type Benchmark struct {
	Name, About string

	agents []int // the sizes that it runs unless told others, smallest first
	// oneWorker benchmarks measure the cost on a core; the others measure the whole machine.
	oneWorker bool
	// swept benchmarks also run their largest size on more workers, and their middle size on the other back ends.
	swept bool
	run   func(*session, Setup) error
}

// Benchmarks lists the suite in the order in which it runs.
func Benchmarks() []Benchmark {
	sizes, army := []int{1000, 10_000, 100_000}, []int{50_000}
	fewAndMany := []int{100, 100_000}
	return []Benchmark{
		{Name: "uniform", About: "an even crowd with random goals", agents: sizes, oneWorker: true, swept: true, run: Uniform.run},
		{Name: "cross", About: "two blocks marching through each other", agents: sizes, oneWorker: true, swept: true, run: Cross.run},
		{Name: "shuffled", About: "uniform, spawned in random order", agents: []int{10_000, 1_000_000}, oneWorker: true, run: Shuffled.run},
		{Name: "apart", About: "two uniform crowds a million units apart", agents: []int{100_000}, oneWorker: true, run: Apart.run},
		{Name: "stack", About: "every agent on one point", agents: []int{10_000, 100_000}, oneWorker: true, run: Stack.run},
		{Name: "asleep", About: "uniform at rest but for one walker, beside the same on the move", agents: []int{100_000}, oneWorker: true, run: (*session).asleep},
		{Name: "boids", About: "uniform as one flock, beside the same as plain ORCA", agents: []int{10_000, 100_000}, oneWorker: true, run: (*session).boids},
		{Name: "battle", About: "the demo: routing, avoidance and walls", run: (*session).battle},
		{Name: "open", About: "the default model on open ground, in eight armies", agents: fewAndMany, oneWorker: true, run: openGround.run},
		{Name: "maze", About: "the same in a maze", agents: fewAndMany, oneWorker: true, run: maze.run},
		{Name: "rubble", About: "the same with a tenth of the cells blocked at random", agents: fewAndMany, oneWorker: true, run: rubble.run},
		{Name: "clump", About: "the same, packed tight in a corner of a 4096 x 4096 map", agents: fewAndMany, oneWorker: true, run: clump.run},
		{Name: "giant", About: "open, with one agent of forty times the radius", agents: fewAndMany, oneWorker: true, run: giant.run},
		{Name: "sizes", About: "open, with three sizes of agent", agents: fewAndMany, oneWorker: true, run: mixedSizes.run},
		{Name: "churn", About: "open, with a tenth of the agents replaced in each tick", agents: fewAndMany, oneWorker: true, run: churn.run},
		{Name: "errands", About: "rubble, with a goal for each agent", agents: fewAndMany, oneWorker: true, run: errands.run},
		{Name: "influence", About: "uniform in two teams, stamped and spread onto two 256 x 256 layers", agents: []int{100_000}, oneWorker: true, run: (*session).influence},
		{Name: "target-mixed", About: "every agent's nearest enemy, with two teams mixed", agents: army, oneWorker: true, run: mixed.target},
		{Name: "target-apart", About: "the same with the teams far apart", agents: army, oneWorker: true, run: farApart.target},
		{Name: "sight-mixed", About: "sight at 5 Hz in a 20 Hz tick, with two teams mixed", agents: army, oneWorker: true, run: mixed.sight},
		{Name: "sight-apart", About: "the same with the teams far apart", agents: army, oneWorker: true, run: farApart.sight},
		{Name: "sight-battle", About: "the same in the demo, among walls", oneWorker: true, run: inBattle.sight},
		{Name: "fog", About: "fog of war in the demo", oneWorker: true, run: inBattle.fog},
		{Name: "formation", About: "one crowd ordered into a box, and marching", agents: []int{10_000}, oneWorker: true, run: (*session).formation},
		{Name: "commands", About: "squads with standing commands on a large map", agents: []int{50_000}, oneWorker: true, run: (*session).commands},
		{Name: "patrols", About: "uniform, each on a patrol of its own and watching for enemies", agents: []int{50_000}, oneWorker: true, run: (*session).patrols},
		{Name: "melee", About: "slots and tokens, with twelve attackers to each target", agents: []int{50_000}, oneWorker: true, run: melee(false)},
		{Name: "mob", About: "the same with one target for all", agents: []int{5000}, oneWorker: true, run: melee(true)},
		{Name: "tree", About: "a behaviour tree of 20 nodes for each agent of uniform, in every tick", agents: sizes[1:], oneWorker: true, run: decider(attachTree).run},
		{Name: "rule", About: "the same with a table of 6 states and 6 conditions", agents: sizes[1:], oneWorker: true, run: decider(attachRules).run},
		{Name: "utility", About: "the same with a choice among 8 actions of 3 considerations", agents: sizes[1:], oneWorker: true, run: decider(attachUtility).run},
		{Name: "goap", About: "the same with gripper's four balls, planned again whenever they are scattered", agents: fewAndMany, oneWorker: true, run: decider(attachGOAP).run},
		{Name: "htn", About: "the same with teams of four that capture and guard changing points", agents: fewAndMany, oneWorker: true, run: decider(attachHTN).run},
		{Name: "director", About: "the same with nine hunters to each subject", agents: fewAndMany, oneWorker: true, run: decider(attachDirector).run},
		{Name: "smart", About: "agents with four needs, and an object for every two", agents: fewAndMany, oneWorker: true, run: (*session).smartObjects},
		{Name: "orders", About: "armies on a large map: quiet, under 200 new orders, and under building", agents: []int{50_000}, run: (*session).orders},
		{Name: "snapshot", About: "hashing, saving and restoring uniform, as shares of its tick", agents: sizes[2:], oneWorker: true, run: (*session).snapshotUniform},
		{Name: "snapshot-map", About: "the same for armies on a large map", agents: sizes[2:], oneWorker: true, run: (*session).snapshotArmies},
		{Name: "vast", About: "the memory that a 4096 x 4096 map takes", agents: []int{1000}, run: (*session).vast},
		{Name: "fit", About: "how many agents of uniform fit a 60 Hz and a 30 Hz tick, by p99", run: (*session).fit},
	}
}

// Usual names the benchmarks of the kernel itself, which together take about a minute.
func Usual() []string {
	return []string{"uniform", "cross", "shuffled", "apart", "stack", "battle", "orders", "vast", "fit"}
}

// Options narrow or widen a run. If any of Agents, Workers and ISAs is given, every combination
// of them runs, and there is no other sweep.
type Options struct {
	Names   []string // none: those of Usual
	Agents  []int
	Workers []int
	ISAs    []isa.Set
	Crowd   bool   // run the Scenes in the crowd model, and not as plain ORCA
	Map     string // a Moving AI map for orders and vast, in place of a generated one
	Ticks   int    // to time in each run; 0 picks a number by its size
	Count   int    // times to go through it all; 0 is once

	// Starting, if set, is told of each run before it is built.
	Starting func(Setup)
	// Timed, if set, is called before the timed ticks of each run, and what it returns after them.
	Timed func(Setup) (stop func(), err error)
}

// Check returns the first thing wrong with the options.
func (o *Options) Check() error {
	var names []string
	for _, b := range Benchmarks() {
		names = append(names, b.Name)
	}
	for _, name := range o.Names {
		if !slices.Contains(names, name) {
			return fmt.Errorf("no benchmark is named %q; there are %s", name, strings.Join(names, ", "))
		}
	}
	for _, set := range o.ISAs {
		if _, err := set.Resolve(); err != nil {
			return err
		}
	}
	if o.Map != "" {
		if _, err := movingai.Load(o.Map); err != nil {
			return err
		}
	}
	const maxRepeats = 1_000_000
	return cmp.Or(
		within("agents", 1, kernel.MaxAgents, o.Agents...),
		within("workers", 1, kernel.MaxWorkers, o.Workers...),
		within("ticks", 0, maxRepeats, o.Ticks),
		within("count", 0, maxRepeats, o.Count),
	)
}

func within(what string, least, most int, values ...int) error {
	for _, value := range values {
		if value < least || value > most {
			return fmt.Errorf("%s must be from %d to %d, not %d", what, least, most, value)
		}
	}
	return nil
}

// Run runs benchmarks and reports each result as soon as it has it.
func Run(ctx context.Context, options Options, report func(Result)) error {
	if err := options.Check(); err != nil {
		return err
	}
	s := &session{Options: options, ctx: ctx, report: report}
	for range max(options.Count, 1) {
		s.alone = map[Setup]float64{}
		for _, b := range Benchmarks() {
			if !slices.Contains(given(options.Names, Usual()...), b.Name) {
				continue
			}
			for _, setup := range b.plan(&options) {
				if err := b.run(s, setup); err != nil {
					return fmt.Errorf("%s: %w", b.Name, err)
				}
			}
		}
	}
	return nil
}

func (b *Benchmark) plan(o *Options) []Setup {
	cores := min(runtime.GOMAXPROCS(0), kernel.MaxWorkers)
	workers := cores
	if b.oneWorker {
		workers = 1
	}
	sizes := given(o.Agents, b.agents...)
	if b.agents == nil {
		sizes = []int{0} // It has a size of its own.
	}
	var plan []Setup
	add := func(agents, workers int, set isa.Set) {
		set, _ = set.Resolve() // Check has seen it.
		plan = append(plan, Setup{Name: b.Name, Agents: agents, Workers: workers, ISA: set})
	}
	for _, agents := range sizes {
		for _, set := range given(o.ISAs, isa.Auto) {
			for _, workers := range given(o.Workers, workers) {
				add(agents, workers, set)
			}
		}
	}
	if b.swept && len(o.Agents)+len(o.Workers)+len(o.ISAs) == 0 {
		for workers < cores {
			workers = min(2*workers, cores)
			add(sizes[len(sizes)-1], workers, isa.Auto)
		}
		for _, set := range isa.Available()[1:] {
			add(sizes[len(sizes)/2], 1, set)
		}
	}
	return plan
}

func given[T any](values []T, otherwise ...T) []T {
	if len(values) > 0 {
		return values
	}
	return otherwise
}
