package htn

import (
	"slices"

	"github.com/throng/throng/ai/internal/check"
)

// atom is a fact or, where some bits of open are set, all facts that have any value in those arguments.
type atom struct {
	args      [MaxArgs]Value
	predicate uint16
	open      uint8
}

func (a *atom) covers(fact *atom) bool {
	for i := range MaxArgs {
		if a.args[i] != fact.args[i] && a.open>>i&1 == 0 {
			return false
		}
	}
	return a.predicate == fact.predicate
}

// rings keeps each of some items in one of several circular lists, in the order added.
// An item that is taken out keeps its links, so that it can be put back (Knuth's dancing links).
type rings struct {
	links []link // the heads, and then the items
	heads int32
}

type link struct{ prev, next int32 }

func (r *rings) reset(heads int) {
	r.links, r.heads = slices.Grow(r.links[:0], heads)[:heads], int32(heads)
	for i := range r.links {
		r.links[i] = link{int32(i), int32(i)}
	}
}

func (r *rings) push(head int32) {
	r.links = append(r.links, link{r.links[head].prev, head})
	r.putBack(int32(len(r.links)-1) - r.heads)
}

func (r *rings) pop() {
	r.takeOut(int32(len(r.links)-1) - r.heads)
	r.links = r.links[:len(r.links)-1]
}

func (r *rings) takeOut(item int32) {
	l := r.links[r.heads+item]
	r.links[l.prev].next, r.links[l.next].prev = l.next, l.prev
}

func (r *rings) putBack(item int32) {
	l := r.links[r.heads+item]
	r.links[l.prev].next, r.links[l.next].prev = r.heads+item, r.heads+item
}

// after takes and gives heads as negative numbers.
func (r *rings) after(item int32) int32 { return r.links[r.heads+item].next - r.heads }

// Facts is a set of facts. Variables are bound to them in the order in which they were added.
type Facts struct {
	domain      *Domain
	atoms       []atom
	byPredicate rings
	byFirst     rings // by a hash of the predicate and the first argument
}

const (
	golden       = 0x9e3779b97f4a7c15
	firstBuckets = 16
)

// NewFacts returns an empty set.
func (d *Domain) NewFacts() *Facts {
	f := &Facts{domain: d}
	f.Clear()
	return f
}

// Clear empties the set, and keeps its memory.
func (f *Facts) Clear() {
	f.atoms = f.atoms[:0]
	f.byPredicate.reset(len(f.domain.predicates))
	f.byFirst.reset(firstBuckets)
}

// Add makes a fact true. It panics unless the predicate was declared, with so many arguments.
func (f *Facts) Add(predicate Predicate, args ...Value) {
	if uint16(predicate) >= f.domain.member {
		panic(check.Invalid("htn: there is no predicate %d", predicate))
	}
	if p := &f.domain.predicates[predicate]; p.arity != len(args) {
		panic(check.Invalid("htn: %s was given %d arguments, and must have %d", p.name, len(args), p.arity))
	}
	fact := atom{predicate: uint16(predicate)}
	copy(fact.args[:], args)
	f.include(&fact)
}

// Parse adds a list of facts, such as "at(truck, depot), fuel(truck, 3)", or with an error none of them.
func (f *Facts) Parse(text string) error {
	p := parser{Domain: f.domain}
	var facts []atom
	for _, item := range splitList(text) {
		fact := p.fact(item, known)
		facts = append(facts, atom{args: fact.ground(nil), predicate: fact.name})
	}
	for i := 0; i < len(facts) && p.err == nil; i++ {
		f.include(&facts[i])
	}
	return p.err
}

func (f *Facts) include(fact *atom) {
	if f.first(fact) < 0 {
		f.spread()
		f.push(fact)
	}
}

// spread keeps the buckets short. It cannot be done during a search, which holds places in them.
func (f *Facts) spread() {
	if len(f.atoms) < int(f.byFirst.heads) {
		return
	}
	f.byFirst.reset(8 * int(f.byFirst.heads))
	for i := range f.atoms {
		f.byFirst.push(f.bucket(&f.atoms[i]))
	}
}

func (f *Facts) bucket(a *atom) int32 {
	hash := (uint64(a.args[0]) + uint64(a.predicate)<<24) * golden
	return int32((hash^hash>>32)*golden>>33) & (f.byFirst.heads - 1)
}

func (f *Facts) push(fact *atom) {
	f.atoms = append(f.atoms, *fact)
	f.byPredicate.push(int32(fact.predicate))
	f.byFirst.push(f.bucket(fact))
}

func (f *Facts) pop() {
	f.atoms = f.atoms[:len(f.atoms)-1]
	f.byPredicate.pop()
	f.byFirst.pop()
}

// candidates returns a list that has all the facts which an atom covers, and its first item. A negative item ends it.
func (f *Facts) candidates(a *atom) (*rings, int32) {
	list, head := &f.byPredicate, int32(a.predicate)
	if a.open&1 == 0 {
		list, head = &f.byFirst, f.bucket(a)
	}
	return list, list.after(head - list.heads)
}

// first returns the index of a fact that an atom covers, or a negative number.
func (f *Facts) first(a *atom) int32 {
	list, i := f.candidates(a)
	for i >= 0 && !a.covers(&f.atoms[i]) {
		i = list.after(i)
	}
	return i
}

func (f *Facts) count(a *atom) (n int32) {
	for list, i := f.candidates(a); i >= 0; i = list.after(i) {
		if a.covers(&f.atoms[i]) {
			n++
		}
	}
	return n
}

// digest tells whether the facts have changed.
func (f *Facts) digest() (hash uint64) {
	for i := range f.atoms {
		hash += uint64(f.atoms[i].predicate) + 1
		for _, arg := range &f.atoms[i].args {
			hash = (hash ^ hash>>32 ^ uint64(arg)) * golden
		}
	}
	return hash
}
