package kernel

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
)

// CostLayer names extra costs, such as danger, that only goals with [Goal.Avoiding] pay. Zero is none.
// Routes follow a layer's changes while agents walk, within the route budget.
type CostLayer = flow.LayerID

// NewCostLayer returns a layer that costs nothing anywhere.
func (w *World) NewCostLayer() (CostLayer, error) {
	if w.observed() {
		return tellFor[CostLayer](w, Call{Op: OpNewCostLayer})
	}
	if err := w.allowRouting(); err != nil {
		return 0, err
	}
	layer := w.router.NewLayer()
	w.layers = append(w.layers, layer)
	return layer, nil
}

// StampCost adds a cost to the cells of a layer whose centres lie in a disc. Open ground costs 1.
func (w *World) StampCost(layer CostLayer, center geom.Vec2, radius, cost float32) error {
	if w.observed() {
		return w.tell(Call{Op: OpStampCost, Layer: layer, Vec: center, Radius: radius, Value: cost})
	}
	return w.editLayer(layer, func() error { return asInvalid(w.router.Stamp(layer, center, radius, cost)) })
}

// SetCosts replaces the costs of a layer under a grid, whose squares may be of any size.
func (w *World) SetCosts(layer CostLayer, grid flow.Grid) error {
	if w.observed() {
		copied := flow.Grid{Origin: grid.Origin, Step: grid.Step, Width: grid.Width, Values: slices.Clone(grid.Values)}
		return w.tell(Call{Op: OpSetCosts, Layer: layer, Grid: copied})
	}
	return w.editLayer(layer, func() error { return asInvalid(w.router.SetLayer(layer, grid)) })
}

// ClearCosts sets a layer's costs to zero. Whatever is drawn again before the next step causes no route work.
func (w *World) ClearCosts(layer CostLayer) error {
	if w.observed() {
		return w.tell(Call{Op: OpClearCosts, Layer: layer})
	}
	return w.editLayer(layer, func() error { return w.router.ClearLayer(layer) })
}

// RemoveCostLayer frees a layer that no order avoids. Its id may be given out again.
func (w *World) RemoveCostLayer(layer CostLayer) error {
	if w.observed() {
		return w.tell(Call{Op: OpRemoveCostLayer, Layer: layer})
	}
	return w.editLayer(layer, func() error {
		for i := range w.orders.bySlot {
			if o := &w.orders.bySlot[i]; slices.ContainsFunc(o.weights, func(x flow.Weight) bool { return x.Layer == layer }) {
				return invalid("order %v still avoids cost layer %d", o.handle, layer)
			}
		}
		w.layers = slices.DeleteFunc(w.layers, func(l CostLayer) bool { return l == layer })
		w.influences.forget(layer)
		return w.router.RemoveLayer(layer)
	})
}

func (w *World) editLayer(layer CostLayer, edit func() error) error {
	if err := cmp.Or(w.allowRouting(), w.checkLayer(layer)); err != nil {
		return err
	}
	return edit()
}

func (w *World) checkLayer(layer CostLayer) error {
	if !slices.Contains(w.layers, layer) {
		return fmt.Errorf("stale cost layer %d: %w", layer, ErrStale)
	}
	return nil
}
