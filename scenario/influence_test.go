package scenario

import (
	"strings"
	"testing"

	"github.com/throng/throng/geom"
)

const oneEnemy = "[terrain]\nsize = [40, 40]\n[[group]]\nteam = 1\nstrength = 3\nat = [[10, 10]]\n"

func TestInfluenceKeys(t *testing.T) {
	s, err := Parse("keys.toml", oneEnemy+`
[[influence.layer]]
name = "a"
enemy = 2
radius = 8
falloff = "quadratic"
beacons = [{ center = [30, 30], radius = 4, team = 2, from = 0.1, until = 0.2 }]
[[influence.layer]]
name = "b"
sum = { a = -0.5 }
[[influence.layer]]
name = "c"
product = { a = 1, b = 2 }
`)
	must(t, err)
	run, err := s.Start(Options{})
	must(t, err)
	defer run.Close()
	m := run.World.Influence()[0]
	for tick, beacon := range []float32{0, 0, 2, 2, 0} {
		must(t, run.Step())
		if got := m.Layer("a").At(geom.V(30, 30)); got != beacon {
			t.Errorf("tick %d: the beacon gives %v, want %v", tick, got, beacon)
		}
	}
	for name, want := range map[string]float32{"a": 4.5, "b": -2.25, "c": -20.25} {
		if got := m.Layer(name).At(geom.V(14, 10)); got != want {
			t.Errorf("%s is %v, want %v", name, got, want)
		}
	}
}

func TestInfluenceFaultsNameTheirLine(t *testing.T) {
	const layer = "[[influence.layer]]\nname = 'a'\n"
	for text, want := range map[string]string{
		"[influence]\ncell_size = 2":             ":7: [influence] has no",
		"[influence]\ncell_size = 2.5\n" + layer: ":7: invalid value: influence: invalid argument: CellSize is 2.5",
		layer + layer:                            `:9: there is a layer named "a"`,
		layer + "sum = { a = 1 }":                `:9: no [[influence.layer]] above this one is named "a"`,
		layer + "sum = {}":                       ":9: sum needs at least one",
		layer + "sum = { a = 1 }\nradius = 2":    `:10: unknown key "radius"`,
		layer + "radius = 500":                   "at most 32 cells",
		layer + "enemy = 0":                      ":7: ally, neutral and enemy are all 0",
		layer + "falloff = 'cubic'":              ":9: falloff must be one of",
		layer + "beacons = [{ radius = 1 }]":     ":9: center is missing",
	} {
		s, err := Parse("bad.toml", oneEnemy+text)
		if err == nil {
			_, err = s.Start(Options{})
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}
