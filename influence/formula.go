package influence

import (
	"cmp"
	"slices"

	"github.com/viterin/vek/vek32"

	"github.com/throng/throng/influence/internal/kernels"
	"github.com/throng/throng/soa"
)

// Term is a layer's part in a sum or a product: weight × value + offset, held within a range.
type Term struct {
	layer *Layer
	shape
}

type shape struct {
	weight, offset, low, high float32
	abs                       bool
}

// Times returns the term weight × value.
func (l *Layer) Times(weight float32) Term {
	return Term{l, shape{weight: weight, low: -MaxValue, high: MaxValue}}
}

// AbsTimes returns the term weight × |value|.
func (l *Layer) AbsTimes(weight float32) Term {
	t := l.Times(weight)
	t.abs = true
	return t
}

// Plus returns the term with an offset added. That comes before Clamp, in whichever order they are called.
func (t Term) Plus(offset float32) Term {
	t.offset += offset
	return t
}

// Clamp returns the term held between two values.
func (t Term) Clamp(low, high float32) Term {
	t.low, t.high = low, high
	return t
}

// AddSum adds a layer that follows the sum of some terms.
func (m *Map) AddSum(name string, terms ...Term) (*Layer, error) {
	return m.addFormula(name, false, terms)
}

// AddProduct adds a layer that follows the product of some terms.
func (m *Map) AddProduct(name string, terms ...Term) (*Layer, error) {
	return m.addFormula(name, true, terms)
}

func (m *Map) addFormula(name string, product bool, terms []Term) (*Layer, error) {
	err := cmp.Or(m.checkNames(name), checkRange("the number of terms", len(terms), 1, MaxLayers))
	for _, t := range terms {
		err = cmp.Or(err, m.checkLayers(t.layer), checkValues("a number in a term", t.weight, t.offset, t.low),
			checkRange("the upper end of a term's range", t.high, t.low, MaxValue))
	}
	if err != nil {
		return nil, err
	}
	return m.derive(name, &formula{product: product, terms: slices.Clone(terms)}), nil
}

// formula is the maker of a layer that follows others. They were added before it, so they are never behind.
type formula struct {
	layer          *Layer
	terms          []Term
	product, front bool
	seen           uint64 // the sum of the terms' versions, when it was last worked out
	job            func(band, worker int)
}

func (m *Map) derive(name string, f *formula) *Layer {
	f.layer, f.job = m.addLayer(name, f), f.combine
	if f.front {
		f.job = f.traceFront
	}
	return f.layer
}

func (f *formula) advance(runner soa.Runner) bool {
	latest := uint64(1)
	for _, t := range f.terms {
		latest += t.layer.version
	}
	if latest == f.seen {
		return false
	}
	f.seen = latest
	runner.For(f.layer.m.bands(), f.job)
	return true
}

// combine uses only those of vek's functions that give the same bits with and without acceleration.
// Clamping keeps infinities from them, and leaves one kind of zero.
func (f *formula) combine(band, worker int) {
	m := f.layer.m
	from, to := m.band(band)
	result := f.layer.values[from:to]
	for i, t := range f.terms {
		term, values := result, t.layer.values[from:to]
		if i > 0 {
			term = m.scratch[worker].term[:to-from]
		}
		if t.abs {
			vek32.MulNumber_Inplace(vek32.Abs_Into(term, values), t.weight)
		} else {
			vek32.MulNumber_Into(term, values, t.weight)
		}
		m.clamp(term, t.offset, t.low, t.high)
		if i == 0 {
			continue
		}
		if f.product {
			vek32.Mul_Inplace(result, term)
		} else {
			vek32.Add_Inplace(result, term)
		}
		m.clamp(result, 0, -MaxValue, MaxValue)
	}
}

func (m *Map) clamp(values []float32, offset, low, high float32) {
	k := kernels.Clamping{Values: values, Offset: offset, Low: low, High: high}
	k.Clamp(m.config.ISA)
}

func (f *formula) traceFront(band, _ int) {
	m := f.layer.m
	k := kernels.Front{Stride: m.stride, Links: m.links, Control: f.terms[0].layer.values, Tension: f.terms[1].layer.values, Out: f.layer.values}
	k.From, k.To = m.band(band)
	k.Trace(m.config.ISA)
}

// Conflict is the usual layers of one side against another.
type Conflict struct {
	Allies, Enemies *Layer
	Control         *Layer // allies - enemies
	Tension         *Layer // allies + enemies
	Vulnerability   *Layer // tension - |control|, which is high where both are strong
	Front           *Layer // the tension on either side of the line where control changes hands, and zero elsewhere
}

// AddConflict derives a Conflict from two layers that are not negative.
// The new ones are named like "red control" after the given name.
func (m *Map) AddConflict(name string, allies, enemies *Layer) (Conflict, error) {
	control, tension, vulnerability, front := name+" control", name+" tension", name+" vulnerability", name+" front"
	if err := cmp.Or(m.checkLayers(allies, enemies), m.checkNames(control, tension, vulnerability, front)); err != nil {
		return Conflict{}, err
	}
	sum := func(name string, terms ...Term) *Layer { return m.derive(name, &formula{terms: terms}) }
	c := Conflict{Allies: allies, Enemies: enemies}
	c.Control = sum(control, allies.Times(1), enemies.Times(-1))
	c.Tension = sum(tension, allies.Times(1), enemies.Times(1))
	c.Vulnerability = sum(vulnerability, c.Tension.Times(1), c.Control.AbsTimes(-1))
	c.Front = m.derive(front, &formula{front: true, terms: []Term{{layer: c.Control}, {layer: c.Tension}}})
	return c, nil
}
