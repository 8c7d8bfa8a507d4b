package kernel

import "math"

// Leads appends a [Targeting.Priority] for each row that puts first whoever has the least way to go, as
// the towers of a defence game aim. Agents that have arrived lead, and those with no route come last.
func (v *View) Leads(dst []float32) []float32 {
	for row, remaining := range v.Remaining {
		if remaining == 0 && v.State[row] != Arrived {
			remaining = math.MaxFloat32
		}
		dst = append(dst, -remaining)
	}
	return dst
}
