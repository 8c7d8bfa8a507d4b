package main

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/throng/throng/perf"
	"github.com/throng/throng/terrain/movingai"
)

func TestBothSidesFindEqualPaths(t *testing.T) {
	land, err := perf.LoadLand("../testdata/divide.map", 0)
	if err != nil {
		t.Fatal(err)
	}
	random, problems := rand.New(rand.NewPCG(1, 1)), make([]movingai.Problem, 10)
	for i := range problems {
		problems[i].Start, problems[i].Goal = land.Anywhere(random), land.Anywhere(random)
	}
	sums, err := compareSearches(land.Map, problems)
	if want := sums[theirAStar].distance; err != nil || want == 0 || math.Abs(sums[ourJumps].distance-want) > 0.01 {
		t.Errorf("%+v, %v", sums, err)
	}
}
