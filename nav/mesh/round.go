package mesh

import "math"

const (
	curveSteps   = 4 // straight pieces on each side of a corner
	curveRetries = 5
)

// Round returns the last path that was found, with each corner turned into a curve that starts up to
// reach before it. A taut path touches its corners, so a curve swings wide and passes through the corner.
// It tightens where it would leave the mesh or enter dearer ground. The points are good until the next Round.
// The mesh must not have been edited since the path was found.
func (q *Query) Round(reach float32) []Waypoint {
	q.rounded = q.rounded[:0]
	if !(reach > 0) {
		q.rounded = append(q.rounded, q.path.Points...)
		return q.rounded
	}
	for i, s := range q.stations {
		if i == 0 || q.stations[i-1].link != NoLink {
			q.rounded = append(q.rounded, Waypoint{q.mesh.point(s.place), NoLink})
		} else {
			q.roundLeg(i, float64(reach)/q.mesh.step)
		}
		q.rounded[len(q.rounded)-1].Link = s.link
	}
	if points := q.path.Points; len(points) > 0 {
		q.rounded[0], q.rounded[len(q.rounded)-1] = points[0], points[len(points)-1]
	}
	return q.rounded
}

// tangent returns the direction in which a curve passes a station, or zero if it is no corner.
func (q *Query) tangent(i int) vec {
	s := q.stations
	if i == 0 || i == len(s)-1 || s[i-1].link != NoLink || s[i].link != NoLink {
		return vec{}
	}
	return s[i].sub(s[i-1].vec).unit().add(s[i+1].sub(s[i].vec).unit()).unit()
}

// roundLeg appends the way to a station from the one before: out of one curve, straight on, and into the next.
func (q *Query) roundLeg(i int, reach float64) {
	m, from, to := q.mesh, q.stations[i-1].place, q.stations[i]
	leaving, arriving := q.tangent(i-1), q.tangent(i)
	kept, handle := len(q.rounded), min(reach, from.distance(to.vec)/2)/2
	for range curveRetries {
		a, b := from.add(leaving.scale(handle)), to.sub(arriving.scale(handle))
		straight := b.sub(a).unit().scale(handle)
		at, ok := from, true
		goTo := func(p vec) {
			if ok && p != at.vec {
				before := at
				if at, ok = q.walker.walk(m, at, p, to.cost); ok {
					q.rounded = m.appendLeg(q.rounded, before, p, q.walker.through)
				}
			}
		}
		for step := 1; step <= curveSteps && leaving != (vec{}); step++ {
			goTo(bezier(from.vec, a, a.add(straight), float64(step)/curveSteps))
		}
		for step := 0; step < curveSteps && arriving != (vec{}); step++ {
			goTo(bezier(b.sub(straight), b, to.vec, float64(step)/curveSteps))
		}
		if goTo(to.vec); ok && len(q.rounded) > kept && m.sameFloor(at, to.place) {
			return
		}
		q.rounded, handle = q.rounded[:kept], handle/2
	}
	q.walker.walk(m, from, to.vec, math.MaxUint8)
	q.rounded = m.appendLeg(q.rounded, from, to.vec, q.walker.through)
}

func bezier(a, control, b vec, share float64) vec {
	return a.towards(control, share).towards(control.towards(b, share), share)
}
