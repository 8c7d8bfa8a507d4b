package tiled

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/throng/throng/internal/textfile"
	"github.com/throng/throng/terrain"
)

// Rule gives a cost to the tiles and objects that meet all of its selectors. Names match in any letter
// case and spacing. Tiles and objects inherit the classes and properties of their layers and groups.
//
// Of several costs on a cell the topmost layer's counts, and then the last rule's. What is blocked
// stays so, unless a Bridge is laid over it.
type Rule struct {
	Layer    string // the name of a layer or a group
	Type     string // what Tiled now calls the class
	Object   string // the name of an object
	Property string // is there, and is not false, 0 or empty
	Value    string // with Property: what it must equal instead

	Cost     uint8           // zero blocks
	CostFrom string          // instead of Cost: a property that holds it, which also selects
	Classes  terrain.Classes // that the rule affects; zero is all but Air
	Bridge   bool            // also opens what is blocked beneath. Zero Cost then means Open
}

// String names the selectors.
func (r Rule) String() string {
	var parts []string
	for i, name := range []string{r.Layer, r.Type, r.Object, r.Property, r.Value, r.CostFrom} {
		if name != "" {
			parts = append(parts, fmt.Sprintf("%s %q", []string{"layer", "type", "object", "property", "value", "cost from"}[i], name))
		}
	}
	return strings.Join(parts, ", ")
}

// conventions are the rules that need not be written.
func conventions() []Rule {
	all := []Rule{{CostFrom: "cost"}, {Property: "bridge", Bridge: true}}
	for name := range strings.FieldsSeq("collision collisions collider colliders wall walls obstacle obstacles blocked solid") {
		all = append(all, Rule{Layer: name}, Rule{Type: name})
	}
	for name := range strings.FieldsSeq("collides collide collision blocked solid") {
		all = append(all, Rule{Property: name})
	}
	return append(all, Rule{Property: "walkable", Value: "false"}, Rule{Property: "passable", Value: "false"})
}

// traits are what rules select by. All names are folded.
type traits struct {
	layers, types []string // from the outermost group in
	object        string
	properties    [][]property // later ones override
}

func (t traits) with(class string, properties []property) traits {
	if class != "" {
		t.types = append(slices.Clip(t.types), textfile.Fold(class))
	}
	if len(properties) > 0 {
		t.properties = append(slices.Clip(t.properties), properties)
	}
	return t
}

// values returns the properties by name.
func (t traits) values(name func(string) string) map[string]string {
	values := map[string]string{}
	for _, list := range t.properties {
		for _, p := range list {
			values[name(p.Name)] = cmp.Or(string(p.Value), strings.TrimSpace(p.Lines))
		}
	}
	return values
}

// weight is the work of judging t, in cells.
func (t traits) weight() (n int64) {
	n = int64(len(t.object))
	for _, class := range t.types {
		n += int64(len(class))
	}
	for _, list := range t.properties {
		for _, p := range list {
			n += partWork + int64(len(p.Name)+len(p.Value)+len(p.Lines))
		}
	}
	return n
}

// paint is the effect of all rules on one tile or object.
type paint struct {
	soil   terrain.Soil // zero leaves a class alone
	bridge [len(terrain.Soil{})]bool
}

func (p *paint) over(soil *terrain.Soil) {
	for c, cost := range p.soil {
		if cost != 0 && (soil[c] != terrain.Blocked || p.bridge[c]) {
			soil[c] = cost
		}
	}
}

// blocks returns the classes that p stops, if there are any.
func (p *paint) blocks() (classes terrain.Classes, some bool) {
	for c, cost := range p.soil {
		if cost == terrain.Blocked {
			classes |= terrain.Only(terrain.Class(c))
		}
	}
	return classes, classes != 0
}

type rules struct {
	given   []Rule
	folded  []Rule // the conventions, then the given ones
	used    []bool
	shapes  bool // whether collision shapes block
	touched bool // whether anything has had an effect
}

func newRules(options Options) *rules {
	r := &rules{given: options.Rules, shapes: !options.NoConventions, touched: options.Base != terrain.Soil{}}
	for _, rule := range options.Rules {
		for _, name := range []*string{&rule.Layer, &rule.Type, &rule.Object, &rule.Property, &rule.CostFrom} {
			*name = textfile.Fold(*name)
		}
		r.folded = append(r.folded, rule)
	}
	if !options.NoConventions {
		// A rule that uses a conventional name says what that name means.
		r.folded = append(slices.DeleteFunc(conventions(), func(c Rule) bool {
			return slices.ContainsFunc(r.folded, func(g Rule) bool {
				own := c.Property + c.CostFrom
				return g.Property+g.CostFrom == own && (own != "" || c.Layer == g.Layer && c.Type == g.Type && g.Object == "")
			})
		}), r.folded...)
	}
	r.used = make([]bool, len(r.folded))
	return r
}

// check refuses rules that cannot be meant.
func (r *rules) check(layers []*placedLayer) error {
	for i, rule := range r.given {
		named := func(l *placedLayer) bool { return textfile.Fold(l.Name) == textfile.Fold(rule.Layer) }
		switch {
		case rule.Value != "" && rule.Property == "":
			return fmt.Errorf("rule %d has a value and no property", i+1)
		case rule.String() == "":
			return fmt.Errorf("rule %d needs a layer, a type, an object or a property to select by", i+1)
		case rule.Cost != 0 && rule.CostFrom != "", rule.Cost == terrain.Blocked && rule.Bridge:
			return fmt.Errorf("rule %d has a cost that conflicts with its other settings", i+1)
		case rule.Classes&^terrain.AllClasses != 0:
			return fmt.Errorf("rule %d has an unknown movement class", i+1)
		case rule.Layer != "" && !slices.ContainsFunc(layers, named):
			return fmt.Errorf("no layer is named %q; there are %s", rule.Layer, layerNames(layers))
		}
	}
	return nil
}

func layerNames(layers []*placedLayer) string {
	var names []string
	for _, l := range layers[:min(len(layers), 40)] {
		names = append(names, l.Name)
	}
	return fmt.Sprintf("%.40q", names)
}

// idle describes what had no effect.
func (r *rules) idle(layers []*placedLayer) (warnings []string) {
	for i, rule := range r.given {
		if !r.used[len(r.used)-len(r.given)+i] {
			warnings = append(warnings, fmt.Sprintf("the rule for %v selects no tile and no object", rule))
		}
	}
	if !r.touched && warnings == nil {
		warnings = append(warnings, "nothing on the map blocks or has a cost: select by rule among the layers "+layerNames(layers))
	}
	return warnings
}

func (r *rules) judge(t traits) (p paint, err error) {
	values := t.values(textfile.Fold)
	for i, rule := range r.folded {
		if !rule.selects(t, values) {
			continue
		}
		r.used[i], r.touched = true, true
		cost := rule.Cost
		if rule.CostFrom != "" {
			if cost, err = parseCost(values[rule.CostFrom]); err != nil {
				return p, fmt.Errorf("the property %s %w", rule.CostFrom, err)
			}
		}
		for c, old := range p.soil {
			switch {
			case !rule.Classes.Has(terrain.Class(c)):
			case rule.Bridge:
				if p.bridge[c] = true; cost != 0 || old == 0 || old == terrain.Blocked {
					p.soil[c] = cmp.Or(cost, terrain.Open)
				}
			case old != terrain.Blocked:
				p.soil[c] = cmp.Or(cost, terrain.Blocked)
			}
		}
	}
	return p, nil
}

func (r *Rule) selects(t traits, values map[string]string) bool {
	if r.Layer != "" && !slices.Contains(t.layers, r.Layer) || r.Type != "" && !slices.Contains(t.types, r.Type) ||
		r.Object != "" && r.Object != t.object || r.CostFrom != "" && values[r.CostFrom] == "" {
		return false
	}
	switch value := values[r.Property]; {
	case r.Property == "":
		return true
	case value == "":
		return false
	case r.Value == "":
		return canonical(value) != "0"
	default:
		return canonical(value) == canonical(r.Value)
	}
}

// canonical gives one spelling to values that mean the same, as a property typed as text may.
func canonical(value string) string {
	switch value = strings.ToLower(strings.TrimSpace(value)); value {
	case "true", "yes":
		return "1"
	case "false", "no":
		return "0"
	}
	if x, err := strconv.ParseFloat(value, 64); err == nil {
		return strconv.FormatFloat(x, 'g', -1, 64)
	}
	return value
}

func parseCost(value string) (uint8, error) {
	if value = canonical(value); value == "blocked" {
		return terrain.Blocked, nil
	}
	x, err := strconv.ParseFloat(value, 64)
	if err != nil || x != math.Floor(x) || x < float64(terrain.Open) || x > float64(terrain.Blocked) {
		return 0, fmt.Errorf(`must be a whole number from 1 to 254, or 255 or "blocked", not %.40q`, value)
	}
	return uint8(x), nil
}
