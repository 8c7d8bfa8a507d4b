package soa

import "encoding/binary"

// Union returns the bits that are set in any of the bytes, so that a stage can pass over rows that have none for it.
func Union(column []uint8) (bits uint8) {
	var wide uint64
	for ; len(column) >= 8; column = column[8:] {
		wide |= binary.LittleEndian.Uint64(column)
	}
	for ; wide != 0; wide >>= 8 {
		bits |= uint8(wide)
	}
	for _, b := range column {
		bits |= b
	}
	return bits
}
