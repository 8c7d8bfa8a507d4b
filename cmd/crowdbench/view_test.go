package main

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/terrain"
)

func TestViewRefusesBadInput(t *testing.T) {
	inFolder(t)
	for want, args := range map[string][]string{
		"absent.toml": {"absent.toml"}, "missing port": {"good.toml", "--addr", "80"}, "--workers": {"--workers=-1"},
	} {
		if _, errs := crowdbench(t, exitBadInput, append([]string{"view"}, args...)...); !strings.Contains(errs, want) {
			t.Errorf("%q said %q, want %s", args, errs, want)
		}
	}
}

func TestViewOutlivesDemolitionAndABrokenRestart(t *testing.T) {
	inFolder(t)
	write := func(text string) {
		if err := os.WriteFile("gate.toml", []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	write("ticks = 40\n[terrain]\nsize = [20, 20]\n[[block]]\nrect = [9, 0, 11, 20]\nuntil = 0.5\n[[group]]\nname = 'one'\nat = [[2, 2]]\ngoal = [18, 2]\n")
	c := &viewCmd{Scenario: "gate.toml"}
	world, config, err := c.start(&console{io.Discard, io.Discard})
	if err != nil {
		t.Fatal(err)
	}
	defer world.Close()
	ground := world.Config().Terrain
	gate, _ := ground.FootprintAt(terrain.Ground, ground.CellAt(geom.V(10, 2)))
	if err := world.Lift(gate); err != nil {
		t.Fatal(err)
	}
	write("ticks = ")
	if _, _, err := config.Restart(); err == nil {
		t.Error("a broken file was accepted")
	}
	for range 20 {
		config.Step()
	}
	if world.Tick() != 20 {
		t.Errorf("the scenario stopped at tick %d", world.Tick())
	}
}
