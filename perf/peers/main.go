// Peers times Throng beside other libraries, turn by turn in one process. It needs cgo and
// Debian's libtcod-dev and librecast-dev, which is why it is a module of its own. See docs/benchmarks.md.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/perf"
)

func main() {
	log.SetFlags(0)
	goals := flag.Int("goals", 10, "random goals on each map")
	rows := flag.Int("paths", 0, "rows of each map's .scen file")
	meshes := flag.Bool("mesh", false, "compare navigation meshes")
	flag.Usage = func() {
		log.Print("usage: peers [-goals N] [MAP...]\nTimes a whole-map field beside libtcod's, on Moving AI maps or on a generated one.")
		log.Print("       peers -paths N MAP...\nTimes A* and jump point search beside gruid's, on N rows of each MAP.scen.")
		log.Print("       peers -mesh MAP|LEVEL.obj...\nTimes the baking and searching of a mesh beside Recast and Detour.")
	}
	flag.Parse()
	compare, count := run, *goals
	if *rows != 0 {
		compare, count = runSearches, *rows
	}
	if *meshes {
		compare = func(out io.Writer, paths []string, _ int) error { return runMeshes(out, paths) }
	}
	if err := compare(os.Stdout, flag.Args(), count); err != nil {
		log.Print("peers: ", err)
		os.Exit(2)
	}
}

func run(out io.Writer, paths []string, goals int) error {
	if goals < 1 {
		return fmt.Errorf("-goals must be 1 or more, not %d", goals)
	}
	fmt.Fprintf(out, "%s, one thread, ns per open cell\n\n%-24s %10s %8s %8s %15s %17s\n", perf.ThisMachine().CPU,
		"map", "open cells", "libtcod", "Throng", "share of time", "share of distance")
	if len(paths) == 0 {
		paths = []string{""}
	}
	for _, path := range paths {
		if err := compareOn(out, path, goals); err != nil {
			return err
		}
	}
	return nil
}

func compareOn(out io.Writer, path string, goals int) error {
	name := filepath.Base(cmp.Or(path, "generated"))
	land, err := perf.LoadLand(path, 1024)
	if err != nil {
		return err
	}
	theirs, ours, err := compareFields(land, goals)
	if err != nil {
		return err
	}
	cells := float64(land.Mainland() * goals)
	_, err = fmt.Fprintf(out, "%-24s %10d %8.1f %8.1f %15.2f %17.3f\n", name, land.Mainland(),
		float64(theirs.time)/cells, float64(ours.time)/cells, float64(ours.time)/float64(theirs.time), ours.distance/theirs.distance)
	return err
}

// tally sums over the goals. The distances show that both sides did the whole job.
type tally struct {
	time     time.Duration
	distance float64
}

func compareFields(land *perf.Land, goals int) (theirs, ours tally, err error) {
	peer := newDijkstraMap(land.Map)
	defer peer.close()
	ground, err := flow.NewGround(land.Map, flow.Body{Radius: perf.Radius})
	if err != nil {
		return theirs, ours, err
	}
	var field flow.Field
	random := rand.New(rand.NewPCG(1, 1))
	for range goals {
		goal := land.Anywhere(random)
		// The best of three leaves out first touches of memory and other programs' work, for both.
		var peerTimes, ownTimes [3]time.Duration
		for i := range peerTimes {
			start := time.Now()
			peer.compute(goal)
			middle := time.Now()
			if err := field.Build(ground, flow.Point(land.CellCenter(goal))); err != nil {
				return theirs, ours, err
			}
			peerTimes[i], ownTimes[i] = middle.Sub(start), time.Since(middle)
		}
		theirs.time += slices.Min(peerTimes[:])
		ours.time += slices.Min(ownTimes[:])
		for range 1000 {
			cell := land.Anywhere(random)
			distance, heading := peer.distance(cell), field.At(land.CellCenter(cell))
			if distance < 0 || heading.Status != flow.Ready {
				return theirs, ours, fmt.Errorf("from %v to %v libtcod has distance %v, and Throng's field is %v", cell, goal, distance, heading.Status)
			}
			theirs.distance += float64(distance)
			ours.distance += float64(heading.Distance)
		}
	}
	return theirs, ours, nil
}
