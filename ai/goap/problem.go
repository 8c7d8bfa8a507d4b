package goap

import (
	"math/bits"
	"slices"
)

// set is a set of literals. The search is compiled once for each width.
type set interface {
	[1]uint64 | [2]uint64 | [4]uint64 | [8]uint64
}

func setOf[S set](literals ...literal) (s S) {
	for _, l := range literals {
		s[l/64] |= 1 << (l % 64)
	}
	return s
}

func has[S set](s *S, l literal) bool { return (*s)[l/64]>>(l%64)&1 != 0 }

func meets[S set](a, b *S) bool {
	var common uint64
	for i := range len(*a) {
		common |= (*a)[i] & (*b)[i]
	}
	return common != 0
}

func within[S set](part, whole *S) bool {
	var outside uint64
	for i := range len(*part) {
		outside |= (*part)[i] &^ (*whole)[i]
	}
	return outside == 0
}

func lowest(word int, members uint64) literal {
	return literal(word*64 + bits.TrailingZeros64(members))
}

// problem is the part of a domain that can matter to one goal.
type problem[S set] struct {
	wants     S
	useful    S // what the goal or one of the operators needs
	size      int
	operators []operator[S]
	// By literal, the operators that bring it about, and those that use it up.
	makers, users [][]uint16
}

// operator is an action that makes something useful.
type operator[S set] struct {
	needs, makes S
	ends         S // what cannot hold after it
	cost         int64
	action       uint16
}

func compileProblems[S set](d *Domain) {
	var makers [maxLiterals][]int
	for i, a := range d.actions {
		for _, l := range a.effects {
			makers[l] = append(makers[l], i)
		}
	}
	problems, most := make([]problem[S], len(d.goals)), 0
	for i := range problems {
		problems[i].compile(d, &d.goals[i], &makers)
		most = max(most, len(problems[i].operators))
	}
	d.newSearcher = func() searcher { return newSearch(d, problems, most) }
}

func (p *problem[S]) compile(d *Domain, g *goal, makers *[maxLiterals][]int) {
	useful, taken := slices.Clone(g.wants), make([]bool, len(d.actions))
	for i := 0; i < len(useful); i++ {
		g.relevant.Set(useful[i].fact(), true)
		for _, a := range makers[useful[i]] {
			for _, l := range d.actions[a].needs {
				if !taken[a] && !slices.Contains(useful, l) {
					useful = append(useful, l)
				}
			}
			taken[a] = true
		}
	}
	p.wants, p.useful, p.size = setOf[S](g.wants...), setOf[S](useful...), len(useful)
	p.makers, p.users = make([][]uint16, 64*len(p.wants)), make([][]uint16, 64*len(p.wants))
	for i, a := range d.actions {
		if !taken[i] {
			continue
		}
		op := operator[S]{needs: setOf[S](a.needs...), makes: setOf[S](a.effects...), cost: a.cost, action: uint16(i)}
		for w := range len(op.makes) {
			undone := bits.RotateLeft64(op.makes[w], 32)
			op.ends[w] = undone | bits.RotateLeft64(op.needs[w]&^undone, 32)
			op.makes[w] &= p.useful[w]
		}
		for _, l := range a.effects {
			p.makers[l] = append(p.makers[l], uint16(len(p.operators)))
			if used := l.opposite(); has(&op.needs, used) {
				p.users[used] = append(p.users[used], uint16(len(p.operators)))
			}
		}
		p.operators = append(p.operators, op)
	}
	p.findSoleUsers(d)
}

// findSoleUsers counts an operator as using up what it alone needs, if nothing undoes its work:
// a cheapest plan has it once at most, so the literal is of no more use. Estimates then see to the end of a chain.
func (p *problem[S]) findSoleUsers(d *Domain) {
	var needers [maxLiterals]int
	for _, op := range p.operators {
		for _, l := range d.actions[op.action].needs {
			needers[l]++
		}
	}
	for i, op := range p.operators {
		a := &d.actions[op.action]
		if slices.ContainsFunc(a.effects, func(l literal) bool { return has(&op.makes, l) && len(p.makers[l.opposite()]) > 0 }) {
			continue
		}
		for _, l := range a.needs {
			if needers[l] == 1 && !has(&p.wants, l) {
				p.users[l] = []uint16{uint16(i)}
			}
		}
	}
}
