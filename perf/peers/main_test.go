package main

import (
	"testing"

	"github.com/throng/throng/perf"
)

func TestBothSidesSolveTheSameMap(t *testing.T) {
	land, err := perf.LoadLand("../testdata/divide.map", 0)
	if err != nil {
		t.Fatal(err)
	}
	theirs, ours, err := compareFields(land, 5)
	if err != nil {
		t.Fatal(err)
	}
	// A path at any angle is up to 8% shorter than an 8-way one, but libtcod cuts corners.
	if share := ours.distance / theirs.distance; share < 0.92 || share > 1.03 {
		t.Errorf("our distances are %.3f of libtcod's", share)
	}
}
