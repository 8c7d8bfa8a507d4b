// Package isa names the instruction sets that Throng's vector kernels are built for.
// All of them give the same bits; they differ only in speed.
package isa

import (
	"fmt"
	"runtime"
	"slices"

	"github.com/klauspost/cpuid/v2"

	"github.com/throng/throng/internal/enum"
)

// Set is a back end of the vector kernels.
type Set uint8

// The back ends. The zero value, Auto, stands for the fastest that the CPU has.
const (
	Auto Set = iota
	AVX512
	AVX2
	NEON
	Portable
)

var names = []string{Auto: "auto", AVX512: "avx512", AVX2: "avx2", NEON: "neon", Portable: "portable"}

var available = detect()

func detect() []Set {
	var sets []Set
	if runtime.GOARCH == "amd64" && cpuid.CPU.Supports(cpuid.AVX, cpuid.AVX2, cpuid.POPCNT) {
		if cpuid.CPU.Supports(cpuid.AVX512F, cpuid.AVX512DQ, cpuid.AVX512BW, cpuid.AVX512VL) {
			sets = append(sets, AVX512)
		}
		sets = append(sets, AVX2)
	}
	if runtime.GOARCH == "arm64" { // Go requires NEON of every arm64 CPU.
		sets = append(sets, NEON)
	}
	return append(sets, Portable)
}

// Available lists the back ends that this CPU runs, fastest first.
func Available() []Set { return slices.Clone(available) }

// Resolve turns Auto into the fastest back end, and refuses one that this CPU lacks.
func (s Set) Resolve() (Set, error) {
	if s == Auto {
		return available[0], nil
	}
	if !slices.Contains(available, s) {
		return s, fmt.Errorf("this CPU cannot run the %v back end; it has %v", s, available)
	}
	return s, nil
}

// Lanes returns how many agents a resolved back end works on at once.
func (s Set) Lanes() int {
	switch s {
	case AVX512:
		return 16
	case AVX2:
		return 8
	case NEON:
		return 4
	default:
		return 1
	}
}

// String returns the name that the command line uses.
func (s Set) String() string { return enum.Name(s, names...) }

// MarshalText writes the back end's name.
func (s Set) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads a back end's name.
func (s *Set) UnmarshalText(text []byte) error {
	return enum.Parse(s, text, "back end", names...)
}
