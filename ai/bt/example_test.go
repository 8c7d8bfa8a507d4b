package bt_test

import (
	"fmt"
	"log"
	"testing/fstest"

	"github.com/throng/throng/ai/bt"
	"github.com/throng/throng/geom"
)

// A guard drops its patrol for a noise, without a World.
func Example() {
	board := bt.NewBoard()
	noise := bt.NewKey[bool](board, "noise")
	tree, err := bt.Compile(bt.ReactiveSelector(
		bt.ReactiveSequence(bt.Is(noise, true), bt.Timeout(5, bt.Action("search", bt.Steps{}))),
		bt.Action("patrol", bt.Steps{End: func(_ *bt.Agent, how bt.Status) { fmt.Println("the patrol is", how) }}),
	), board)
	if err != nil {
		log.Fatal(err)
	}
	runner, state := tree.NewRunner(0.05), make([]uint32, tree.Words())
	runner.Tick(state, bt.Who{Tick: 0})
	noise.Set(tree.Agent(state), true)
	runner.Tick(state, bt.Who{Tick: 1})
	fmt.Print(tree.Why(state))
	// Output:
	// the patrol is halted
	// ReactiveSelector: running
	//   ReactiveSequence: running
	//     noise is true: success
	//     Timeout: running
	//       search: running
}

func ExampleLibrary() {
	files := fstest.MapFS{"guard.xml": {Data: []byte(`
		<root BTCPP_format="4">
			<BehaviorTree ID="Guard">
				<Sequence>
					<Go to="3;4"/>
					<Go to="{post}"/>
				</Sequence>
			</BehaviorTree>
		</root>`)}}
	board := bt.NewBoard()
	post, library := bt.NewKey[geom.Vec2](board, "post"), bt.NewLibrary(board)
	_ = library.Register("Go", func(p *bt.Ports) bt.Node {
		to := bt.Input[geom.Vec2](p, "to")
		return bt.Do("Go", func(a *bt.Agent) bt.Status {
			fmt.Println("to", to.Get(a))
			return bt.Success
		})
	})
	tree, err := library.LoadFS(files, "guard.xml", "")
	if err != nil {
		log.Fatal(err)
	}
	state := make([]uint32, tree.Words())
	post.Set(tree.Agent(state), geom.V(10, 0))
	fmt.Println(tree.NewRunner(0.05).Tick(state, bt.Who{}))
	// Output:
	// to {3 4}
	// to {10 0}
	// success
}
