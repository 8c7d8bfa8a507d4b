package bt_test

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/throng/throng/ai/bt"
	"github.com/throng/throng/ai/internal/arena"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/testenv"
)

// stage is a library whose leaves write down what they do.
type stage struct {
	*bt.Library
	board *bt.Board
	log   []string
}

func (s *stage) leaf(name string, status bt.Status) bt.Node {
	return bt.Action(name, bt.Steps{
		Tick: func(*bt.Agent) bt.Status { s.log = append(s.log, name); return status },
		End:  func(_ *bt.Agent, how bt.Status) { s.log = append(s.log, name+" "+how.String()) },
	})
}

func (s *stage) say(p *bt.Ports) bt.Node {
	message := bt.Input[bt.Text](p, "message")
	return bt.Do("", func(a *bt.Agent) bt.Status { s.log = append(s.log, s.board.Lookup(message.Get(a))); return bt.Success })
}

func move[T any](s *stage) func(*bt.Ports) bt.Node {
	return func(p *bt.Ports) bt.Node {
		goal, steps := bt.Input[T](p, "goal"), bt.Output[int32](p, "steps")
		return bt.Do("", func(a *bt.Agent) bt.Status {
			s.log = append(s.log, fmt.Sprint(goal.Get(a)))
			steps.Set(a, steps.Get(a)+1)
			return bt.Success
		})
	}
}

func newStage() *stage {
	s := &stage{board: bt.NewBoard()}
	s.Library = bt.NewLibrary(s.board)
	arena.Check(s.Add(s.leaf("Yes", bt.Success), s.leaf("No", bt.Failure), s.leaf("Busy", bt.Running)))
	arena.Check(s.Register("Say", s.say))
	arena.Check(s.Register("Go", move[geom.Vec2](s)))
	return s
}

// play runs a tree until it ends, or for four ticks, and returns the log with a dot after each tick.
func (s *stage) play(tree *bt.Tree, err error) string {
	if err != nil {
		return err.Error()
	}
	s.log = nil
	runner, state, status := tree.NewRunner(dt), make([]uint32, tree.Words()), bt.Running
	for tick := uint64(0); tick < 4 && status == bt.Running; tick++ {
		status = runner.Tick(state, bt.Who{Tick: tick})
		s.log = append(s.log, ".")
	}
	return strings.Join(append(s.log, status.String()), " ")
}

func (s *stage) parse(text string) (*bt.Tree, error) {
	return s.LoadFS(fstest.MapFS{"t.xml": {Data: []byte(text)}}, "t.xml", "")
}

// file takes the main tree, and after a bar the tree Sub.
func file(trees string) string {
	main, sub, ok := strings.Cut(trees, "|")
	if ok {
		sub = `<BehaviorTree ID="Sub">` + sub + `</BehaviorTree>`
	}
	return "<root BTCPP_format='4' main_tree_to_execute='Main'>\n<BehaviorTree ID='Main'>\n" + main + "</BehaviorTree>" + sub + "</root>"
}

var plays = map[string]string{
	`<Sequence><Yes/><Busy/></Sequence>`:                                                                                 "Yes Busy . Busy . Busy . Busy . running",
	`<ReactiveFallback><No/><Timeout msec="100"><Busy/></Timeout></ReactiveFallback>`:                                    "No Busy . No Busy . No Busy halted . failure",
	`<RetryUntilSuccessful num_attempts="2"><Sequence><Yes/><No/></Sequence></RetryUntilSuccessful>`:                     "Yes No . Yes No . failure",
	`<RetryUntilSuccessful num_attempts="2"><SequenceWithMemory><Yes/><No/></SequenceWithMemory></RetryUntilSuccessful>`: "Yes No . No . failure",
	`<Parallel success_count="1"><Busy/><Yes/><No/></Parallel>`:                                                          "Busy Yes Busy halted . success",
	`<Parallel success_count="-2" failure_count="-1"><No/><Yes/><Yes/></Parallel>`:                                       "No Yes Yes . success",
	`<ParallelAll><No/><Sleep msec="50"/><Yes/></ParallelAll>`:                                                           "No Yes . . failure",
	`<IfThenElse><No/><Yes/></IfThenElse>`:                                                                               "No . failure",
	`<WhileDoElse><No/><Yes/><Sleep msec="50"/></WhileDoElse>`:                                                           "No . No . success",
	`<Decorator ID="Inverter"><ForceFailure><AlwaysSuccess/></ForceFailure></Decorator>`:                                 ". success",
	`<KeepRunningUntilFailure><Cooldown msec="100"><Yes/></Cooldown></KeepRunningUntilFailure>`:                          "Yes . . failure",
	`<Locked lock="vents"><Yes/></Locked>`:                                                                               ". failure",
	`<Sequence><Script code="hp := -2.5; b = hp; on := true; t := 'a;b'"/><ScriptCondition code="b &lt; -2"/><ScriptCondition code="b >= hp"/>
		<ScriptCondition code="on"/><ScriptCondition code="t != 'b'"/><Say message="{t}"/><ScriptCondition code="!on"/></Sequence>`: "a;b . failure",
	`<Parallel><Fallback><Observe abort="lower" keys="n"><ScriptCondition code="n == 2"/><Yes/></Observe><Busy/></Fallback>
		<Repeat num_cycles="2"><Go goal="0;0" steps="{n}"/></Repeat></Parallel>`: "Busy {0 0} . Busy {0 0} . Yes Busy halted . success",

	// Each use of a subtree has keys of its own, but for its ports, for @keys and with _autoremap.
	`<Sequence><Script code="m := 'a'"/><SubTree ID="Sub"/><SubTree ID="Sub"/><SubTree ID="Sub" m="{=}"/><Say message="{m}"/></Sequence>
		|<Sequence><Say message="{m}"/><Script code="m := 'b'"/></Sequence>`: "  a b . success",
	`<Sequence><Script code="m := 'a'; _p := 'b'"/><SubTree ID="Sub" _autoremap="true" c="k"/><SubTree ID="Sub"/></Sequence>
		|<Sequence><Say message="{m}"/><Say message="{_p}"/><Say message="{@m}"/><Say message=" {c} "/></Sequence>`: "a  a k   a  . success",
}

func TestNodesOfTheXMLFormat(t *testing.T) {
	for trees, want := range plays {
		if s := newStage(); s.play(s.parse(file(trees))) != want {
			t.Errorf("%s\n got %q\nwant %q", trees, s.play(s.parse(file(trees))), want)
		}
	}
}

var faults = map[string]string{
	`<Switch2 variable="{a}"><Yes/><No/></Switch2>`:     "t.xml:3: the node Switch2 is not supported",
	"<Sequence>\n<Yes/>\n<say/></Sequence>":             "t.xml:5: the node say is not supported, nor has the game registered it, but there is Say",
	`<Script code="a := a + 1"/>`:                       `t.xml:3: Script: the script "a := a + 1" is not supported`,
	`<ScriptCondition code="a < b"/>`:                   "t.xml:3: this is not XML",
	`<ScriptCondition code="a + b"/>`:                   `the script "a + b" is not supported`,
	`<ScriptCondition code="a"/>`:                       `t.xml:3: ScriptCondition: there is no key "a"`,
	`<Yes _skipIf="tired"/>`:                            `Yes: the script _skipIf="tired" is not supported`,
	`<Say mesage="a"/>`:                                 `Say has no port "mesage"`,
	`<Say/>`:                                            `Say: it needs its port "message"`,
	`<Go goal="1,2"/>`:                                  `its port "goal": "1,2" is not a geom.Vec2`,
	`<Go goal="1;NaN"/>`:                                `"NaN" is not a float32`,
	`<Go goal="1;2" steps="n"/>`:                        `needs a {key} and not the constant "n"`,
	`<Go goal="{a}" steps="{a}"/>`:                      `key "a" holds a geom.Vec2, and cannot also hold a int32`,
	`<Delay delay_msec="-1"><Yes/></Delay>`:             "t.xml:3: Delay: invalid value",
	`<Inverter><Yes/><No/></Inverter>`:                  "it has 2 children, and must have 1",
	`<Yes><No/></Yes>`:                                  "it takes no children",
	`<Fallback/>`:                                       "needs at least one child",
	`<Parallel success_count="3"><Yes/></Parallel>`:     "3 successes cannot be counted among 1 children",
	`<SubTree ID="Sub"/>|<SubTree ID="Main"/>`:          `the tree "Main" uses itself`,
	`<SubTree ID="Lost"/>`:                              `there is no tree "Lost"`,
	`<SubTree ID="Sub" a="1"/>|<Script code="a := 2"/>`: `was given the constant "1"`,
	strings.Repeat("<Inverter>", 300):                   "nested more than 256 deep",
}

func TestFaultsAreRefusedByName(t *testing.T) {
	texts := map[string]string{
		"":                                     "must be one <root>",
		"<root/>":                              "there is no <BehaviorTree>",
		`<root BTCPP_format="5"/>`:             "only 4 is known",
		`<root><include path="t.xml"/></root>`: "t.xml includes itself",
		`<root><include path="u.xml"/></root>`: "t.xml:1: open u.xml",
		`<root><BehaviorTree ID="A"/><BehaviorTree ID="B"/></root>`:                          `name the main tree, with main_tree_to_execute: one of ["A" "B"]`,
		strings.Replace(file(`<SubTree ID="Sub" a="b"/>|<Yes/>`), "BTCPP_format='4'", "", 1): "names a key in format 3",
	}
	doubling := `<root><BehaviorTree ID="T40"><Yes/></BehaviorTree>`
	for i := range 40 {
		doubling += fmt.Sprintf(`<BehaviorTree ID="T%d"><Sequence><T%d/><T%[2]d/></Sequence></BehaviorTree>`, i, i+1)
	}
	texts[doubling+"</root>"] = "at most 16384 nodes"
	for trees, want := range faults {
		texts[file(trees)] = want
	}
	for text, want := range texts {
		s := newStage()
		if _, err := s.parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.200s\n got %v\nwant %s", text, err, want)
		}
		if tree := arena.Must(s.parse(file("<Yes/>"))); tree.Words() != 1 {
			t.Errorf("%.200s has left keys on the board", text)
		}
	}
}

func TestAProjectAsGrootSavesIt(t *testing.T) {
	const want = "{3 4.5} halt . {3 4.5} halt all quiet . . déjà vu . success"
	s := newStage()
	for _, got := range []string{s.play(s.Load("testdata/guard.btproj", "")), s.play(s.LoadFS(os.DirFS("testdata"), "guard.xml", ""))} {
		if got != want {
			t.Errorf("got %q", got)
		}
	}
}

func TestTheExamplesOfBehaviorTreeCPP(t *testing.T) {
	type pose struct{ X, Y, Theta float64 }
	s := newStage()
	for name := range strings.FieldsSeq("IsDoorClosed SmashDoor PassThroughDoor CheckBattery CheckTemperature OpenGripper CloseGripper SayHello") {
		arena.Check(s.Add(s.leaf(name, bt.Success)))
	}
	arena.Check(s.Add(s.leaf("OpenDoor", bt.Failure), s.leaf("PickLock", bt.Failure)))
	arena.Check(s.Register("SaySomething", s.say))
	arena.Check(s.Register("MoveBase", move[pose](s)))
	for name, want := range map[string]string{
		"t05_crossdoor.xml":              "IsDoorClosed OpenDoor PickLock . PickLock . PickLock . PickLock . running",
		"t06_subtree_port_remapping.xml": "{1 2 3} goal reached . success",
		"subtree_test.xml":               "CheckBattery CheckTemperature OpenGripper CloseGripper Hello World SayHello . success",
		"Check.xml":                      "CheckBattery CheckTemperature . success",
	} {
		if got := s.play(s.Load(testenv.Data(t, "bt/"+name), "")); got != want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestModelListsTheGamesNodesForGroot(t *testing.T) {
	const want = `
    <Action ID="Go">
      <input_port name="goal" type="geom.Vec2"/>
      <output_port name="steps" type="int32"/>
    </Action>
    <Decorator ID="Locked">`
	if model := newStage().Model(); !strings.Contains(model, want) || strings.Contains(model, "Sequence") {
		t.Error(model)
	}
}

func FuzzXML(f *testing.F) {
	for _, all := range []map[string]string{plays, faults} {
		for trees := range all {
			f.Add(file(trees))
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		s := newStage()
		if tree, err := s.parse(text); err == nil {
			s.play(tree, nil)
		} else if !strings.Contains(err.Error(), ".xml:") {
			t.Errorf("the error names no file: %v", err)
		}
	})
}

func TestNaNMeetsNoComparisonButUnequal(t *testing.T) {
	for code, want := range map[string]bt.Status{"hp &lt; 30": bt.Failure, "hp >= 30": bt.Failure, "hp == hp": bt.Failure, "hp != 30": bt.Success} {
		s := newStage()
		hp, tree := bt.NewKey[float32](s.board, "hp"), arena.Must(s.parse(file(`<ScriptCondition code="`+code+`"/>`)))
		state := make([]uint32, tree.Words())
		if hp.Set(tree.Agent(state), float32(math.NaN())); tree.NewRunner(dt).Tick(state, bt.Who{}) != want {
			t.Errorf("%s: want %v", code, want)
		}
	}
}
