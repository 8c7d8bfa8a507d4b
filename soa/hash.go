package soa

import (
	"hash/crc32"
	"slices"

	"github.com/throng/throng/internal/state"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Hasher is a 64-bit checksum of raw memory, for telling simulations apart; it is no defence
// against forgery. It is the same on all little-endian 64-bit machines. The zero value is ready.
type Hasher struct {
	// Two CRCs with coprime polynomials are as strong as one of 64 bits, and both run in hardware.
	ieee, castagnoli uint32
}

// Write adds bytes to the checksum. It never fails.
func (h *Hasher) Write(data []byte) (int, error) {
	h.write(data)
	return len(data), nil
}

// Sum64 returns the checksum of all that was written.
func (h *Hasher) Sum64() uint64 { return uint64(h.ieee)<<32 | uint64(h.castagnoli) }

func (h *Hasher) write(data []byte) {
	for block := range slices.Chunk(data, 24<<10) { // the second pass finds it in the first-level cache
		h.ieee = crc32.Update(h.ieee, crc32.IEEETable, block)
		h.castagnoli = crc32.Update(h.castagnoli, castagnoli, block)
	}
}

// Hash adds values and their count to a checksum. It panics if T is not plain data.
func Hash[T any](h *Hasher, values ...T) {
	h.write(state.BytesOf([]uint64{uint64(len(values))}))
	h.write(state.MustTypeOf[T]().Clean(state.BytesOf(values), new([]byte)))
}
