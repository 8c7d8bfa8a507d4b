package kernel

// Permute lets tests move rows at a moment of their choosing.
func (w *World) Permute(order []uint32) { w.permute(order) }
