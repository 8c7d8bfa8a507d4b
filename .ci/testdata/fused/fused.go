// Package fused holds one fused multiply-add from the compiler and one from assembly.
// CI requires its scan to find both, which shows that the scan can fail.
package fused

func Scalar(a, b, c float32) float32 { return a*b + c }

func Vector()
