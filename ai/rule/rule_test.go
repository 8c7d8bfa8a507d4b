package rule_test

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/throng/throng/ai/internal/arena"
	"github.com/throng/throng/ai/rule"
	"github.com/throng/throng/isa"
	"github.com/throng/throng/kernel"
)

// facts is what the oracle knows of an agent.
type facts struct {
	state, ticks int
	x            [3]float32
	raised       [2]bool
}

// term is part of a heading, as text and as code.
type term struct {
	text  string
	holds func(facts) bool
}

func randomTerm(r *rand.Rand) term {
	i, v, e, ticks := r.IntN(3), float32(r.IntN(4)-1)/2, r.IntN(2), r.IntN(6)
	compared := func(operator string) string { return fmt.Sprintf("x%d %s %v", i, operator, v) }
	terms := []term{
		{compared("<"), func(f facts) bool { return f.x[i] < v }},
		{compared("<="), func(f facts) bool { return f.x[i] <= v }},
		{compared(">"), func(f facts) bool { return f.x[i] > v }},
		{compared(">="), func(f facts) bool { return f.x[i] >= v }},
		{compared("="), func(f facts) bool { return f.x[i] == v }},
		{compared("!="), func(f facts) bool { return f.x[i] != v }},
		{fmt.Sprint("x", i), func(f facts) bool { return f.x[i] != 0 }},
		{fmt.Sprint("not x", i), func(f facts) bool { return f.x[i] == 0 }},
		{fmt.Sprint("e", e), func(f facts) bool { return f.raised[e] }},
		{fmt.Sprint("after ", ticks*50, "ms"), func(f facts) bool { return f.ticks >= ticks }},
		{"always", func(facts) bool { return true }},
	}
	return terms[r.IntN(len(terms))]
}

const states = 5

type model struct {
	headings [][]term
	cells    [states + 1][]int // the last row is for all states
}

func randomModel(r *rand.Rand, name string) (m model, table rule.Table) {
	lines := []string{"state", "s0", "s1", "s2", "s3", "s4", "*"}
	for range 1 + r.IntN(21) {
		heading := []term{randomTerm(r), randomTerm(r)}
		m.headings, lines[0] = append(m.headings, heading), lines[0]+","+heading[0].text+" and "+heading[1].text
		for state := range m.cells {
			next := r.IntN(states * 6)
			if lines[state+1] += ","; next < states {
				lines[state+1] += fmt.Sprint("s", next)
			}
			m.cells[state] = append(m.cells[state], next)
		}
	}
	return m, rule.Table{Name: name, CSV: strings.Join(lines, "\n")}
}

// think is the oracle. It reports whether the agent has entered a state.
func (f *facts) think(models []model) bool {
	now, again := *f, false
	for _, m := range models {
		for column, heading := range m.headings {
			next := m.cells[now.state][column]
			if next >= states {
				next = m.cells[states][column]
			}
			if next < states && heading[0].holds(now) && heading[1].holds(now) {
				again = again || next == now.state && strings.Contains(heading[0].text+heading[1].text, "after")
				if now.state, now.ticks = next, 0; next == f.state {
					now.ticks = f.ticks
				}
				break
			}
		}
	}
	entered := again || now.state != f.state
	if f.state, f.raised = now.state, [2]bool{}; entered {
		f.ticks = 0
	}
	f.ticks++
	return entered
}

func TestRandomTablesMatchAPlainReadingOnEveryBackEnd(t *testing.T) {
	for seed := range uint64(12) {
		var hashes []uint64
		for i, set := range isa.Available() {
			hashes = append(hashes, playRandomTables(t, seed, kernel.Config{ISA: set, Workers: 1 + i}))
		}
		if len(slices.Compact(hashes)) != 1 {
			t.Errorf("seed %d: the back ends differ", seed)
		}
	}
}

func playRandomTables(t *testing.T, seed uint64, config kernel.Config) uint64 {
	w, r := arena.Must(kernel.New(config)), rand.New(rand.NewPCG(seed, 0))
	defer w.Close()
	d, models, log := rule.Definition{Events: []string{"e0", "e1"}, Tables: make([]rule.Table, 3)}, make([]model, 3), map[kernel.ID][]int{}
	for i := range 3 {
		d.Inputs = append(d.Inputs, rule.Input{Name: fmt.Sprint("x", i), Column: kernel.AddColumn[float32](w, fmt.Sprint(i)).Rows})
		models[i], d.Tables[i] = randomModel(r, fmt.Sprint(i))
	}
	for i := range states {
		note := func(a rule.Agent) { log[a.ID] = append(log[a.ID], i) }
		d.States = append(d.States, rule.State{Name: fmt.Sprint("s", i), Enter: note, Exit: note})
	}
	m := arena.Must(rule.Attach(w, arena.Must(rule.Compile(d)), rule.Config{}))
	ids := arena.Arena{World: w}.Block(0, 0, 20, 280)[seed%2:]
	all := make([]facts, len(ids))
	arena.Check(m.Add(ids...))
	for tick := range 20 {
		if clear(log); tick == 10 {
			models[1], d.Tables[1] = randomModel(r, "1")
			arena.Check(m.Reload(d.Tables[1]))
		}
		for i, id := range ids {
			row, _ := w.Row(id)
			switch what := r.IntN(12); {
			case what < 3:
				all[i].x[what] = []float32{-1, -0.5, 0, 0.25, 0.5, 1, float32(math.NaN()), float32(math.Inf(1))}[r.IntN(8)]
				d.Inputs[what].Column()[row] = all[i].x[what]
			case what < 5:
				all[i].raised[what-3] = true
				arena.Check(m.Raise(d.Events[what-3], id))
			}
		}
		w.Step()
		for i, id := range ids {
			var want []int
			if from := all[i].state; all[i].think(models) {
				want = []int{from, all[i].state}
			}
			if row, _ := w.Row(id); m.State(row) != all[i].state || !slices.Equal(log[id], want) {
				t.Fatalf("seed %d, tick %d: hooks %v, want %v\n%v", seed, tick, log[id], want, m.Why(id))
			}
		}
	}
	return w.Hash()
}

func guard(table rule.Table) rule.Definition {
	d := rule.Definition{Events: []string{"alarm"}, Constants: []rule.Constant{{Name: "jump", Value: 2}}, Tables: []rule.Table{table}}
	for name := range strings.FieldsSeq("patrol search attack flee leap") {
		d.States = append(d.States, rule.State{Name: name})
	}
	for name := range strings.FieldsSeq("health enemy armed key") {
		d.Inputs = append(d.Inputs, rule.Input{Name: name, Read: func(int) float32 { return 1 }})
	}
	return d
}

var spellings = []string{
	"state,health < 0.5,after 1.5 s and key = jump\npatrol,flee,leap\n",
	"\ufeffGuards;;\r\n\r\nState;Health<0,5;AFTER 1500ms & Key == Jump;;Notes\r\n# calm;;;;\r\n Patrol ;FLEE;leap;;\"a; b\"\r\n;;;;\r\nflee;-\r\n",
	"state\thealth  <  .5\tafter 1.5 AND key=jump\rpatrol\tflee\tleap",
}

func TestSpellingsOfOneTableAreTheSameTable(t *testing.T) {
	const want = "state,health < 0.5,after 1.5 s and key = jump\npatrol,flee,leap\nsearch,,\nattack,,\nflee,,\nleap,,\n"
	for _, text := range spellings {
		if got := arena.Must(rule.Compile(guard(rule.Table{Name: "t", CSV: text}))).Table(0).CSV; got != want {
			t.Errorf("%q reads as %q", text, got)
		}
	}
}

var faults = map[string]string{
	"":                                             `:1: there is no header row`,
	"state,alarm\n":                                `:1: the table has no rows`,
	"state,alarm\npatrol,serch":                    `:2: cell B2: there is no state named "serch"`,
	"title\nstate,alarm\n\nidle,flee":              `:4: cell A4: there is no state named "idle"`,
	"state,alarm,helth < 3\npatrol":                `:1: cell C1: there is no input named "helth"`,
	"state,health < 30%\npatrol":                   `cell B1: "30%" is not a number`,
	"state,health < NaN\npatrol":                   `cell B1: "NaN" is not a number`,
	"state,after -1\npatrol":                       `cell B1: invalid value: the time is -1`,
	"state,alarm or armed\npatrol":                 `cell B1: "alarm or armed" is not an input or an event`,
	"state,alarm\nflee\nFlee":                      `cell A3: Flee has a row on line 2 already`,
	"state,,alarm\nflee,patrol":                    `cell B2: "patrol" is in a column that has no condition`,
	"state;key < 1.5;key < 1,5\nflee":              `cell C1: the file has both "1.5" and "1,5"`,
	"state,\"key < 1,500\"\nflee":                  `may mark decimals or thousands`,
	"state" + strings.Repeat(",alarm", 65) + "\n*": `cell BN1: there are more than 64 conditions`,
}

func TestABadFileLeavesTheOldTableInForceAndNamesTheCell(t *testing.T) {
	a, table := arena.New(t, 1, 0), arena.Must(rule.LoadTable("testdata/guard.csv"))
	m := arena.Must(rule.Attach(a.World, arena.Must(rule.Compile(guard(table))), rule.Config{}))
	id := a.Block(0, 0, 1, 1)[0]
	arena.Check(m.Add(id))
	before := a.Hash()
	for text, want := range faults {
		if err := m.Reload(rule.Table{Name: table.Name, CSV: text}); err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), table.Name) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
	for _, err := range []error{m.Reload(rule.Table{Name: "other"}), m.Raise("fire", id), m.Set("sleep", id)} {
		if !errors.Is(err, kernel.ErrInvalid) {
			t.Error(err)
		}
	}
	if a.Hash() != before {
		t.Error("a refused call has changed the World")
	}
	if a.Step(); m.Why(id).State != "attack" || m.Why(id).Cells[0].Condition != "enemy <= 8 and armed" {
		t.Error(m.Why(id))
	}
}

func TestNamesThatTablesWouldMisreadAreRefused(t *testing.T) {
	for _, name := range []string{"Alarm", "always", "notes", "State", "cat and dog", "he alth"} {
		d := guard(rule.Table{Name: "t", CSV: spellings[0]})
		d.Inputs = append(d.Inputs, rule.Input{Name: name, Read: d.Inputs[0].Read})
		if _, err := rule.Compile(d); !errors.Is(err, kernel.ErrInvalid) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestHooksMayChangeTheWorldAndStayInPairs(t *testing.T) {
	a, d := arena.New(t, 2, 0), guard(rule.Table{Name: "t", CSV: "state,always\npatrol,search\nsearch,attack\nattack,patrol\nflee,patrol"})
	var m *rule.Manager
	ids, r, in, enters := a.Block(0, 0, 10, 60), rand.New(rand.NewPCG(1, 1)), map[kernel.ID]int{}, 0
	meddle := func() {
		switch i := r.IntN(len(ids)); r.IntN(20) {
		case 0:
			_ = m.Set("flee", ids[i]) // it may have been dropped
		case 1:
			arena.Check(m.Drop(ids[i]))
		case 2:
			arena.Check(a.Remove(ids[i]))
			ids[i] = a.Block(0, 0, 1, 1)[0]
			arena.Check(m.Add(ids[i]))
		}
	}
	for i := range d.States {
		d.States[i].Enter = func(who rule.Agent) {
			if enters++; in[who.ID] != 0 {
				t.Error("entered a state while in another")
			}
			in[who.ID] = i + 1
			meddle()
		}
		d.States[i].Exit = func(who rule.Agent) {
			if in[who.ID] != i+1 {
				t.Error("left a state that it was not in")
			}
			delete(in, who.ID)
			meddle()
		}
	}
	m = arena.Must(rule.Attach(a.World, arena.Must(rule.Compile(d)), rule.Config{Every: 2}))
	a.Run(10, func() { arena.Check(m.Add(ids[r.IntN(len(ids))])) })
	meddle = func() {}
	for _, id := range ids {
		arena.Check(a.Remove(id))
	}
	if a.Step(); len(in) != 0 || enters < 1000 {
		t.Errorf("%d of %d states were never left", len(in), enters)
	}
}

func FuzzCSV(f *testing.F) {
	for _, text := range slices.AppendSeq(slices.Clone(spellings), maps.Keys(faults)) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		machine, err := rule.Compile(guard(rule.Table{Name: "t.csv", CSV: text}))
		if err != nil {
			if !strings.HasPrefix(err.Error(), "t.csv:") {
				t.Errorf("the error names no file: %v", err)
			}
			return
		}
		machine.NewRunner(1).TickAll(make([]rule.Memory, 3), 5)
		if again, err := machine.With(machine.Table(0)); err != nil || again.Table(0) != machine.Table(0) {
			t.Errorf("%q does not read back: %v", machine.Table(0).CSV, err)
		}
	})
}

func TestCellsMayHaveSeveralLines(t *testing.T) {
	compile := func(csv string) (*rule.Machine, error) {
		return rule.Compile(rule.Definition{
			States: []rule.State{{Name: "calm"}, {Name: "alert"}}, Events: []string{"noise", "light"}, Tables: []rule.Table{{Name: "t", CSV: csv}},
		})
	}
	const wrapped = "\"Guards,\nby night\";;\r\n\r\nState;light;\"noise\nand after 2 s\";Notes\r\ncalm;;alert;\"one\ntwo\"\r\n"
	machine, err := compile(wrapped + "alert;calm;;\r\n")
	if want := "state,light,noise and after 2 s\ncalm,,alert\nalert,calm,\n"; err != nil || machine.Table(0).CSV != want {
		t.Errorf("%v, or not %q", err, want)
	}
	if _, err := compile(wrapped + "alert;clam;;\r\n"); err == nil || !strings.Contains(err.Error(), "t:8: cell B5:") {
		t.Error(err)
	}
}

func TestARunnersAgentMayComeLateAndGo(t *testing.T) {
	var log []string
	state := func(name string) rule.State {
		note := func(sign string) func(rule.Agent) {
			return func(a rule.Agent) { log = append(log, fmt.Sprint(sign, name, a.Tick)) }
		}
		return rule.State{Name: name, Enter: note("+"), Exit: note("-")}
	}
	runner, memories := arena.Must(rule.Compile(rule.Definition{
		States: []rule.State{state("egg"), state("hen")}, Tables: []rule.Table{{Name: "t", CSV: "state,after 3 s\negg,hen"}},
	})).NewRunner(1), make([]rule.Memory, 1)
	runner.Add(memories, 0, 100)
	for tick := range uint64(5) {
		runner.TickAll(memories, 100+tick)
	}
	if runner.Drop(memories, 0, 105); strings.Join(log, " ") != "+egg100 -egg103 +hen103 -hen105" {
		t.Error(log)
	}
}
