package kernel

import (
	"fmt"
	"slices"
	"strings"

	"github.com/throng/throng/influence"
	"github.com/throng/throng/internal/state"
)

// savedDanger is a danger, with its layer by map and name.
type savedDanger struct {
	layer   uint64
	version uint64
	costs   CostLayer
}

func (in *influences) layerKey(layer *influence.Layer) uint64 {
	return state.Key{Scope: in.scopes[slices.Index(in.maps, layer.Map())], Name: layer.Name()}.Digest()
}

// has reports whether a scope is that of one of the maps, or of one of their layers.
func (in *influences) has(scope string) bool {
	scope, layer, named := strings.Cut(scope, "/")
	i := slices.Index(in.scopes, scope)
	return scope == influenceScope || i >= 0 && (!named || in.maps[i].Layer(layer) != nil)
}

func (w *World) visitInfluence(v *state.Visitor) {
	in := &w.influences
	if len(in.maps) == 0 {
		return
	}
	defer v.Enter(v.Enter(influenceScope))
	for i, m := range in.maps {
		m.Visit(v, in.scopes[i])
	}
	for _, s := range in.stances {
		state.Setting(v, "stance.layer", in.layerKey(s.layer))
		state.Setting(v, "stance", s.Stance)
	}
	in.listed = in.listed[:0]
	for _, d := range in.dangers {
		in.listed = append(in.listed, savedDanger{in.layerKey(d.layer), d.version, d.costs})
	}
	if state.Slice(v, "dangers", &in.listed); !v.Loading() {
		return
	}
	in.dangers = in.dangers[:0]
	for _, d := range in.listed {
		v.Check("a danger", w.checkLayer(d.costs))
		if layer := in.findLayer(d.layer); layer != nil { // or else it is discarded, or the load fails for it
			in.dangers = append(in.dangers, danger{layer, d.costs, d.version})
		}
	}
}

func (in *influences) findLayer(key uint64) *influence.Layer {
	known := func(l *influence.Layer) bool { return in.layerKey(l) == key }
	if i := slices.IndexFunc(in.layers, known); i >= 0 {
		return in.layers[i]
	}
	for _, m := range in.maps {
		if i := slices.IndexFunc(m.Layers(), known); i >= 0 {
			in.layers = append(in.layers, m.Layers()[i])
			return m.Layers()[i]
		}
	}
	return nil
}

// nameInfluence gives the next influence map its scope.
func (w *World) nameInfluence() error {
	if slices.ContainsFunc(w.carried, func(e *state.Entry) bool { return e.Scope != stateScope }) {
		return invalid("the world carries the influence maps of its snapshot: add them in the set-up of Open")
	}
	w.influences.scopes = append(w.influences.scopes, fmt.Sprint(influenceScope, len(w.influences.maps)+1))
	return nil
}
