package scenario

import (
	"slices"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/influence"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

// influenceMap is the [influence] table. Without layers, there is no map.
type influenceMap struct {
	line   int
	config influence.Config
	layers []influenceLayer
}

// influenceLayer is a source, unless it has terms.
type influenceLayer struct {
	line    int
	name    string
	stance  kernel.Stance
	source  influence.Source
	beacons []beacon
	product bool
	terms   []weight
}

type beacon struct {
	period
	influence.Beacon
}

var (
	signedAmount = between(-influence.MaxValue, influence.MaxValue)
	amount       = between(0, influence.MaxValue)
	falloffs     = map[string]influence.Falloff{"constant": influence.Constant, "linear": influence.Linear, "quadratic": influence.Quadratic}
)

func (l *loader) readInfluence(t *table) {
	m := influenceMap{line: t.line, config: influence.Config{
		CellSize: read(t, "cell_size", positive.number, 0),
		Bounds:   read(t, "bounds", rect, geom.Rect{}),
		Class:    read(t, "class", class, terrain.Ground),
	}}
	m.layers = subs(t, "layer", "[[influence.layer]]", readInfluenceLayer)
	if len(t.items) > 0 && len(m.layers) == 0 {
		t.failf(t.line, "[influence] has no [[influence.layer]]")
	}
	for i, layer := range m.layers {
		if hasLayer(m.layers[:i], layer.name) || slices.ContainsFunc(l.stamps, func(s stamp) bool { return s.layer == layer.name }) {
			t.failf(layer.line, "there is a layer named %q already", layer.name)
		}
		for _, term := range layer.terms {
			if !hasLayer(m.layers[:i], term.layer) {
				t.failf(term.line, "no [[influence.layer]] above this one is named %q", term.layer)
			}
		}
	}
	l.influence = m
}

func hasLayer(layers []influenceLayer, name string) bool {
	return slices.ContainsFunc(layers, func(l influenceLayer) bool { return l.name == name })
}

func readInfluenceLayer(t *table) influenceLayer {
	t.require("name")
	layer := influenceLayer{line: t.line, name: read(t, "name", text, "")}
	if formula := t.oneOf("sum", "product"); formula != "" {
		layer.product, layer.terms = formula == "product", readWeights(t, formula, signedAmount)
		if layer.terms == nil {
			t.failf(t.lineOf(formula), "%s needs at least one layer", formula)
		}
		return layer
	}
	layer.stance = kernel.Stance{
		Team: read(t, "team", team, 0), Ally: read(t, "ally", signedAmount.number, 0),
		Neutral: read(t, "neutral", signedAmount.number, 0), Enemy: read(t, "enemy", signedAmount.number, 0),
	}
	if layer.stance == (kernel.Stance{Team: layer.stance.Team}) && (t.has("ally") || t.has("neutral") || t.has("enemy")) {
		t.failf(t.line, "ally, neutral and enemy are all 0, so nothing would count")
	}
	layer.source = influence.Source{
		Radius:      read(t, "radius", amount.number, 0),
		Falloff:     falloffs[read(t, "falloff", choice("constant", "linear", "quadratic"), "linear")],
		OverWalls:   read(t, "over_walls", boolean, false),
		BeaconsOnly: read(t, "beacons_only", boolean, false),
		Spread:      read(t, "spread", amount.number, 0),
		Steps:       read(t, "steps", whole(1, influence.MaxSteps), 0),
		Memory:      read(t, "memory", amount.number, 0),
		Rise:        read(t, "rise", amount.number, 0),
		Every:       read(t, "every", whole(1, influence.MaxEvery), 0),
	}
	layer.beacons = subs(t, "beacons", "beacons = [{ ... }]", readBeacon)
	return layer
}

func readBeacon(t *table) beacon {
	for _, key := range []string{"center", "radius", "team"} {
		t.require(key)
	}
	return beacon{readPeriod(t), influence.Beacon{
		Pos: read(t, "center", point, geom.Vec2{}), Radius: read(t, "radius", amount.number, 0),
		Strength: read(t, "strength", signedAmount.number, 1), Team: uint8(read(t, "team", team, 0)),
	}}
}

// planInfluence adds the influence map, and plans when its beacons come and go.
func (r *Run) planInfluence() (err error) {
	plan := &r.scenario.influence
	if plan.layers == nil {
		return nil
	}
	if r.influence, err = r.World.AddInfluence(plan.config); err != nil {
		return r.scenario.at(plan.line, err)
	}
	strength := kernel.AddColumn[float32](r.World, "strength")
	for i, members := range r.members {
		for _, id := range members {
			*strength.Of(id) = r.scenario.groups[i].strength
		}
	}
	for _, layer := range plan.layers {
		layer.source.Strength = strength.Rows
		if err := r.addLayer(layer); err != nil {
			return r.scenario.at(layer.line, err)
		}
	}
	return nil
}

func (r *Run) addLayer(plan influenceLayer) error {
	if plan.terms != nil {
		terms, add := make([]influence.Term, len(plan.terms)), r.influence.AddSum
		for i, term := range plan.terms {
			terms[i] = r.influence.Layer(term.layer).Times(term.scale)
		}
		if plan.product {
			add = r.influence.AddProduct
		}
		_, err := add(plan.name, terms...)
		return err
	}
	layer, err := r.World.AddPresence(r.influence, plan.name, plan.stance, plan.source)
	var lit []influence.Beacon
	for _, b := range plan.beacons {
		r.during(b.period, func() error {
			lit = append(lit, b.Beacon)
			return layer.SetBeacons(lit...)
		}, func() error {
			i := slices.Index(lit, b.Beacon)
			lit = slices.Delete(lit, i, i+1)
			return layer.SetBeacons(lit...)
		})
	}
	return err
}

// costLayer returns the costs that a group avoids. Those of an influence layer are made when first named.
func (r *Run) costLayer(name string) (costs kernel.CostLayer, err error) {
	if r.layers[name] == 0 {
		r.layers[name], err = r.World.NewDanger(r.influence.Layer(name))
	}
	return r.layers[name], err
}
