package goap

// maxWeight keeps sums of weights within the bits that the queue has for them.
const maxWeight = 1 << 24

// weigh finds the literals and the operators that can be reached if nothing is ever undone,
// and gives each literal that is false at the start a weight. A subgoal's estimate is the sum of its weights.
//
// The weights are a potential: no operator raises the total weight of what is true by more than its cost,
// after counting what it uses up. So the estimate is never too high, as a count of unmet facts can be.
// Each literal, in the order reached, takes the most that all its makers have to spare.
// In a greedy search it weighs as much as its first maker and all that that needs.
func (s *search[S]) weigh(banned *bans) {
	operators := s.problem.operators
	pending := s.pending[:0]
	for i := range operators {
		s.usable[i], s.spare[i], s.clashes[i] = false, operators[i].cost, operators[i].ends
		if !banned.has(operators[i].action) {
			pending = append(pending, uint16(i))
		}
	}
	s.reached = s.start
	order := s.order[:0]
	for before := -1; before != len(order); {
		before = len(order)
		layer, left := s.reached, pending[:0]
		for _, i := range pending {
			op := &operators[i]
			if !within(&op.needs, &layer) {
				left = append(left, i)
				continue
			}
			s.usable[i] = true
			for w := range len(layer) {
				for fresh := op.makes[w] &^ s.reached[w]; fresh != 0; fresh &= fresh - 1 {
					l := lowest(w, fresh)
					order = append(order, l)
					if s.greedy {
						s.weights[l] = min(op.cost+s.estimate(&op.needs), maxWeight)
					}
				}
				s.reached[w] |= op.makes[w]
			}
		}
		pending = left
	}
	if !s.greedy {
		for _, l := range order {
			s.takeSpare(l)
		}
	}
}

func (s *search[S]) takeSpare(l literal) {
	weight := int64(maxWeight)
	for _, i := range s.problem.makers[l] {
		if s.usable[i] {
			weight = min(weight, s.spare[i])
		}
	}
	s.weights[l] = weight
	for _, i := range s.problem.makers[l] {
		s.spare[i] -= weight
	}
	for _, i := range s.problem.users[l] {
		s.spare[i] += weight
	}
}

// estimate reads only weights that weigh has set, given a subgoal of literals that it reached.
func (s *search[S]) estimate(subgoal *S) (sum int64) {
	for w := range len(*subgoal) {
		for unmet := (*subgoal)[w] &^ s.start[w]; unmet != 0; unmet &= unmet - 1 {
			sum += s.weights[lowest(w, unmet)%maxLiterals]
		}
	}
	return sum
}

// excludePairs works out which pairs of literals can never hold together, such as a ball in two places,
// and keeps the search from subgoals that have one. It is the h² of Haslum and Geffner, without the costs.
// It reports whether the goal may still be possible.
func (s *search[S]) excludePairs() bool {
	var none S
	for l := range s.partners {
		if s.partners[l] = none; has(&s.start, literal(l)) {
			s.partners[l] = s.start
		}
	}
	s.reached = s.start
	operators := s.problem.operators
	for grew := true; grew; {
		grew = false
		for i := range operators {
			if op := &operators[i]; s.usable[i] {
				after := s.partnersOf(&op.needs)
				grew = within(&op.needs, &after) && s.pairEffects(op, &after) || grew
			}
		}
	}
	for i := range operators {
		op := &operators[i]
		beside := s.partnersOf(&op.needs)
		s.usable[i] = s.usable[i] && within(&op.needs, &beside)
		for w := range len(beside) {
			s.clashes[i][w] |= ^(beside[w] | op.makes[w])
		}
	}
	beside := s.partnersOf(&s.problem.wants)
	return within(&s.problem.wants, &beside)
}

// partnersOf returns the literals that can hold with each of the given ones.
func (s *search[S]) partnersOf(literals *S) S {
	common := s.reached
	for w := range len(common) {
		for rest := (*literals)[w]; rest != 0; rest &= rest - 1 {
			partners := &s.partners[lowest(w, rest)]
			for v := range len(common) {
				common[v] &= (*partners)[v]
			}
		}
	}
	return common
}

// pairEffects pairs what an operator makes with all that can hold before it and outlast it.
func (s *search[S]) pairEffects(op *operator[S], beside *S) (grew bool) {
	for w := range len(op.makes) {
		s.reached[w] |= op.makes[w]
		for made := op.makes[w]; made != 0; made &= made - 1 {
			partners := &s.partners[lowest(w, made)]
			for v := range len(op.makes) {
				fresh := ((*beside)[v]&^op.ends[v] | op.makes[v]) &^ (*partners)[v]
				(*partners)[v] |= fresh
				for ; fresh != 0; fresh &= fresh - 1 {
					s.partners[lowest(v, fresh)][w] |= made & -made
					grew = true
				}
			}
		}
	}
	return grew
}
