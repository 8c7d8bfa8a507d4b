package mesh

// refractions bounds the rounds in which the points where the cost changes slide along their gates.
const refractions = 12

// pull leaves the cheapest way through the sleeve in q.knots. It is straight over ground of one cost,
// and bends where the cost changes, as light does.
func (q *Query) pull(from, to place) {
	m := q.mesh
	start, end := knot{from.vec, -1}, knot{to.vec, len(q.sleeve)}
	q.knots, q.crossings = q.bendTree.pull(append(q.knots[:0], start), q.sleeve, start, end), q.crossings[:0]
	if !m.varied {
		return
	}
	costAfter := func(gate int) float64 { return float64(m.polygon(q.polygonAfter(from, gate)).cost) }
	leg := 1
	for i := range q.sleeve {
		if costAfter(i) != costAfter(i-1) {
			for q.knots[leg].gate < i {
				leg++
			}
			q.crossings = append(q.crossings, q.refract(i, q.knots[leg-1].vec, q.knots[leg].vec, 1, 1))
		}
	}
	for round, moved := 0, len(q.crossings) > 0; moved; round++ {
		q.knots = q.knots[:1]
		for _, crossing := range q.crossings {
			q.knots = q.bendTree.pull(q.knots, q.sleeve, q.knots[len(q.knots)-1], crossing)
		}
		q.knots = q.bendTree.pull(q.knots, q.sleeve, q.knots[len(q.knots)-1], end)
		moved = false
		for i, next := 1, 0; next < len(q.crossings) && round < refractions; i++ {
			if k := q.knots[i]; k == q.crossings[next] {
				q.knots[i] = q.refract(k.gate, q.knots[i-1].vec, q.knots[i+1].vec, costAfter(k.gate-1), costAfter(k.gate))
				moved = moved || k.distance(q.knots[i].vec) > cellSteps/16
				q.crossings[next], next = q.knots[i], next+1
				if !moved {
					q.knots[i] = k
				}
			}
		}
	}
}

// refract returns the point of a gate on the cheapest way from a to b, just short of its ends.
func (q *Query) refract(gate int, a, b vec, before, after float64) knot {
	left, right := widen(q.sleeve[gate].left), widen(q.sleeve[gate].right)
	along, share := right.sub(left), 0.5
	for stride := 0.25; stride*along.length() > 0.125; stride /= 2 {
		at := left.towards(right, share)
		if at.sub(a).unit().scale(before).add(at.sub(b).unit().scale(after)).dot(along) > 0 {
			share -= stride
		} else {
			share += stride
		}
	}
	return knot{left.towards(right, share), gate}
}
