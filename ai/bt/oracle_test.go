package bt_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/throng/throng/ai/bt"
	"github.com/throng/throng/ai/internal/arena"
)

// model is a node of the oracle: the textbook design, an object for each node of each agent.
type model struct {
	kind     string
	id, a, b int
	kids     []*model

	running, held       bool
	cursor, count, time int
	done                map[int]bt.Status
}

// actor is one agent of the oracle.
type actor struct {
	row, tick    int
	root         *model
	open         bool
	keys         [2]int32
	dirty, alert [2]bool
	log          []string
	ends         []func()
	starts       []*model
}

// luck is what the world has in store for a leaf. It stays the same for a few ticks.
func luck(row, tick, leaf, sides int) int {
	return int(rand.NewPCG(uint64(row*1000+leaf), uint64((tick+leaf)/3)).Uint64() >> 8 % uint64(sides))
}

func outcome(row, tick, leaf int) bt.Status {
	return []bt.Status{bt.Success, bt.Success, bt.Failure, bt.Running, bt.Running}[luck(row, tick, leaf, 5)]
}

func verdict(holds bool) bt.Status {
	if holds {
		return bt.Success
	}
	return bt.Failure
}

func (a *actor) note(what ...any) { a.log = append(a.log, fmt.Sprint(what...)) }

func (a *actor) end(m *model, how bt.Status) {
	if m.kind == "action" || m.held {
		m.held = false
		a.ends = append(a.ends, func() { a.note("end", m.id, how) })
	}
}

func (a *actor) halt(models ...*model) {
	for _, m := range models {
		if m.running {
			a.halt(m.kids...)
			a.end(m, bt.Halted)
			if m.running = false; m.kind == "cooldown" {
				m.time = a.tick + m.a
			}
		}
	}
}

func (a *actor) run(m *model) bt.Status {
	status := a.leaf(m)
	if m.running = status == bt.Running; !m.running {
		a.halt(m.kids...)
	}
	return status
}

func (a *actor) leaf(m *model) bt.Status {
	switch m.kind {
	case "condition":
		a.note("test", m.id)
		return verdict(luck(a.row, a.tick, m.id, 2) == 0)
	case "is":
		return verdict(a.keys[m.a] == 1)
	case "wait":
		if !m.running {
			m.time = a.tick + m.a
		}
		if a.tick < m.time {
			return bt.Running
		}
		return bt.Success
	case "holder", "action":
		if m.kind == "holder" && !m.running {
			a.starts = append(a.starts, m)
			return bt.Running
		} else if m.kind == "holder" && !m.held {
			return bt.Failure
		}
		a.note("tick", m.id, !m.running)
		status := outcome(a.row, a.tick, m.id)
		if m.running && status != bt.Running {
			a.end(m, status)
		}
		return status
	case "sequence", "reactive sequence", "persistent":
		return a.list(m, bt.Success)
	case "selector", "reactive selector":
		return a.list(m, bt.Failure)
	case "parallel", "all":
		return a.parallel(m)
	case "repeat":
		return a.loop(m, bt.Success)
	case "retry":
		return a.loop(m, bt.Failure)
	}
	return a.decorator(m)
}

func (a *actor) decorator(m *model) bt.Status {
	switch m.kind {
	case "invert":
		return map[bt.Status]bt.Status{bt.Success: bt.Failure, bt.Failure: bt.Success, bt.Running: bt.Running}[a.run(m.kids[0])]
	case "cooldown":
		if !m.running && a.tick < m.time {
			return bt.Failure
		}
		status := a.run(m.kids[0])
		if status == bt.Success || m.running && status == bt.Failure {
			m.time = a.tick + m.a
		}
		return status
	case "timeout":
		if !m.running {
			m.time = a.tick + m.a
		} else if m.a > 0 && a.tick >= m.time {
			return bt.Failure
		}
	case "locked":
		if !a.open {
			return bt.Failure
		}
	case "observe":
		if (!m.running || m.b&int(bt.AbortSelf) != 0 && a.alert[m.a]) && a.keys[m.a] != 1 {
			return bt.Failure
		}
	case "if", "while":
		if m.kind == "while" || !m.running || m.cursor == 0 {
			m.cursor = map[bt.Status]int{bt.Success: 1, bt.Failure: 2}[a.run(m.kids[0])]
		}
		if m.cursor == 0 {
			return bt.Running
		}
		a.halt(m.kids[3-m.cursor])
		return a.run(m.kids[m.cursor])
	}
	return a.run(m.kids[0])
}

func (a *actor) list(m *model, goOn bt.Status) bt.Status {
	if m.kind != "persistent" && (!m.running || m.kind[0] == 'r') {
		m.cursor = 0
	}
	for i, kid := range m.kids {
		if i < m.cursor && (kid.kind != "observe" || kid.b&int(bt.AbortLower) == 0 || !a.alert[kid.a]) {
			continue
		}
		if status := a.run(kid); status != goOn {
			m.cursor = i
			a.halt(m.kids[i+1:]...)
			return status
		}
	}
	m.cursor = 0
	return goOn
}

func (a *actor) parallel(m *model) bt.Status {
	if !m.running {
		m.done = map[int]bt.Status{}
	}
	tally := map[bt.Status]int{}
	for i, kid := range m.kids {
		if _, done := m.done[i]; !done {
			if status := a.run(kid); status != bt.Running {
				m.done[i] = status
			}
		}
		clear(tally)
		for _, status := range m.done {
			tally[status]++
		}
		if m.kind == "parallel" && (tally[bt.Success] >= m.a || tally[bt.Failure] >= m.b || len(m.kids)-tally[bt.Failure] < m.a) {
			return verdict(tally[bt.Success] >= m.a)
		}
	}
	if len(m.done) == len(m.kids) {
		return verdict(tally[bt.Failure] < m.b)
	}
	return bt.Running
}

func (a *actor) loop(m *model, goOn bt.Status) bt.Status {
	if !m.running {
		m.count = 0
	}
	for m.a == bt.Forever || m.count < m.a {
		resumed := m.kids[0].running
		if status := a.run(m.kids[0]); status != goOn {
			return status
		}
		if m.count++; !resumed && m.count != m.a {
			return bt.Running
		}
	}
	return goOn
}

func (a *actor) runHooks() {
	for _, end := range a.ends {
		end()
	}
	slices.SortFunc(a.starts, func(x, y *model) int { return x.id - y.id })
	for _, m := range slices.Compact(a.starts) {
		if m.running {
			a.note("start", m.id)
			m.held = luck(a.row, a.tick, m.id, 4) > 0
		}
	}
	a.ends, a.starts = nil, nil
}

var kinds = []string{
	"condition", "is", "wait", "action", "action", "holder", "holder", "invert", "cooldown", "timeout", "locked", "repeat", "retry", "observe",
	"if", "while", "sequence", "selector", "selector", "reactive sequence", "reactive selector", "persistent", "parallel", "all",
}

func randomModel(r *rand.Rand, depth int, parent string, ids *int) *model {
	const leaves, decorators, branches = 7, 14, 16
	pick := r.IntN(len(kinds))
	switch {
	case depth == 0:
		pick = r.IntN(leaves)
	case parent == "selector" && r.IntN(3) == 0:
		pick = decorators - 1
	case parent == "":
		pick = branches + r.IntN(len(kinds)-branches)
	}
	*ids++
	m, kids := &model{kind: kinds[pick], id: *ids, a: r.IntN(5)}, 1+r.IntN(4)
	switch {
	case pick < leaves:
		kids = 0
	case pick < decorators:
		kids = 1
	case pick < branches:
		kids = 3
	}
	switch m.kind {
	case "repeat", "retry":
		m.a--
	case "parallel", "all":
		m.a, m.b = 1+r.IntN(kids), 1+r.IntN(kids)
	case "is", "observe":
		if m.a, m.b = r.IntN(2), int(bt.AbortSelf); parent == "selector" {
			m.b += r.IntN(3)
		}
	}
	for range kids {
		m.kids = append(m.kids, randomModel(r, depth-1, m.kind, ids))
	}
	return m
}

// subject builds the real tree of a model, whose leaves write the same log.
type subject struct {
	keys [2]bt.Key[int32]
	logs []actor
}

const dt = 0.05

func (s *subject) build(m *model) bt.Node {
	var kids []bt.Node
	for _, kid := range m.kids {
		kids = append(kids, s.build(kid))
	}
	steps := bt.Steps{
		Tick: func(a *bt.Agent) bt.Status {
			s.logs[a.Row].note("tick", m.id, a.First)
			return outcome(a.Row, int(a.Tick), m.id)
		},
		End: func(a *bt.Agent, how bt.Status) { s.logs[a.Row].note("end", m.id, how) },
	}
	seconds := float32(m.a) * dt
	return map[string]func() bt.Node{
		"condition": func() bt.Node {
			return bt.Condition("", func(a *bt.Agent) bool {
				s.logs[a.Row].note("test", m.id)
				return luck(a.Row, int(a.Tick), m.id, 2) == 0
			})
		},
		"holder": func() bt.Node {
			steps.Start = func(a *bt.Agent) bool {
				s.logs[a.Row].note("start", m.id)
				return luck(a.Row, int(a.Tick), m.id, 4) > 0
			}
			return bt.Action("", steps)
		},
		"action":            func() bt.Node { return bt.Action("", steps) },
		"is":                func() bt.Node { return bt.Is(s.keys[m.a], 1) },
		"wait":              func() bt.Node { return bt.Wait(seconds) },
		"invert":            func() bt.Node { return bt.Invert(kids[0]) },
		"cooldown":          func() bt.Node { return bt.Cooldown(seconds, kids[0]) },
		"timeout":           func() bt.Node { return bt.Timeout(seconds, kids[0]) },
		"locked":            func() bt.Node { return bt.Locked("late", kids[0]) },
		"repeat":            func() bt.Node { return bt.Repeat(int32(m.a), kids[0]) },
		"retry":             func() bt.Node { return bt.Retry(int32(m.a), kids[0]) },
		"observe":           func() bt.Node { return bt.Subtree("", bt.Observe(bt.Abort(m.b), bt.Is(s.keys[m.a], 1), kids[0])) },
		"if":                func() bt.Node { return bt.If(kids[0], kids[1], kids[2]) },
		"while":             func() bt.Node { return bt.While(kids[0], kids[1], kids[2]) },
		"sequence":          func() bt.Node { return bt.Sequence(kids...) },
		"selector":          func() bt.Node { return bt.Selector(kids...) },
		"reactive sequence": func() bt.Node { return bt.ReactiveSequence(kids...) },
		"reactive selector": func() bt.Node { return bt.ReactiveSelector(kids...) },
		"persistent":        func() bt.Node { return bt.PersistentSequence(kids...) },
		"parallel":          func() bt.Node { return bt.Parallel(m.a, m.b, kids...) },
		"all":               func() bt.Node { return bt.ParallelAll(m.b, kids...) },
	}[m.kind]()
}

var trees = flag.Int("trees", 200, "how many random trees to compare with the oracle")

func TestRandomTreesMatchARecursiveInterpreter(t *testing.T) {
	halts := 0
	for seed := range uint64(*trees) {
		halts += compare(t, seed, []int{1, 3, 5, 9, 2, 4, 7, 70}[seed%8])
	}
	if halts < 10**trees {
		t.Errorf("only %d halts", halts)
	}
}

func compare(t *testing.T, seed uint64, agents int) (halts int) {
	newModel := func() *model { return randomModel(rand.New(rand.NewPCG(seed, 1)), 4, "", new(int)) }
	board, r := bt.NewBoard(), rand.New(rand.NewPCG(seed, 2))
	s := subject{[2]bt.Key[int32]{bt.NewKey[int32](board, "a"), bt.NewKey[int32](board, "b")}, make([]actor, agents)}
	tree := arena.Must(bt.Compile(s.build(newModel()), board))
	runner, states, actors := tree.NewRunner(dt), make([]uint32, agents*tree.Words()), make([]actor, agents)
	for row := range actors {
		actors[row] = actor{row: row, root: newModel()}
	}
	for tick := range 40 {
		open := tick/7%3 > 0
		_ = map[bool]func(string) error{true: runner.Unlock, false: runner.Lock}[open]("late") // not every tree has it
		for row := range actors {
			a, state := &actors[row], states[row*tree.Words():]
			a.tick, a.open = tick, open
			if key, value := r.IntN(6), r.Int32N(2); key < 2 {
				a.dirty[key], a.keys[key] = a.keys[key] != value, value
				s.keys[key].Set(tree.Agent(state), value)
			}
			if r.IntN(25) == 0 {
				a.halt(a.root)
				a.runHooks()
				runner.Halt(state, bt.Who{Row: row, Tick: uint64(tick)})
			}
		}
		runner.TickAll(states, uint64(tick))
		for row := range actors {
			a := &actors[row]
			a.alert, a.dirty = a.dirty, [2]bool{}
			want := a.run(a.root)
			a.runHooks()
			if why := tree.Why(states[row*tree.Words():]); why[0].Status != want || !slices.Equal(s.logs[row].log, a.log) {
				t.Fatalf("seed %d, tick %d, row %d: want %v\n got %q\nwant %q\n%v", seed, tick, row, want, s.logs[row].log, a.log, why)
			}
			halts += strings.Count(fmt.Sprint(a.log), "halted")
			a.log, s.logs[row].log = nil, nil
		}
	}
	return halts
}
