package soa_test

import (
	"testing"

	"github.com/throng/throng/soa"
)

func TestUnionFindsABitInAnyPlace(t *testing.T) {
	for size := range 20 {
		for at := range size {
			column := make([]uint8, size)
			column[size-1] = 1
			column[at] |= 64
			if got := soa.Union(column); got != 65 {
				t.Fatalf("the union of %v is %d", column, got)
			}
		}
	}
}
