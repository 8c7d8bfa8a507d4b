package queue

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestHeapYieldsTheLeastKey(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var h Heap
	for round := range 50 {
		h.Reset()
		var held []int32
		for range 2000 {
			if h.Empty() != (len(held) == 0) {
				t.Fatalf("Empty is %v with %d items", h.Empty(), len(held))
			}
			if len(held) == 0 || random.IntN(100) < 40+round {
				item := random.Int32N(500)
				h.Push(uint64(item), item)
				held = append(held, item)
				continue
			}
			at := slices.Index(held, slices.Min(held))
			if got := h.Pop(); got != held[at] {
				t.Fatalf("popped %d, but %d is the least", got, held[at])
			}
			held = slices.Delete(held, at, at+1)
		}
	}
}

func TestKeysRankByTotalAndThenByWhatIsLeft(t *testing.T) {
	keys := []uint64{Key(0, 0), Key(5, 0), Key(5, 1), Key(5, 1e30), Key(5.001, 0), Key(1<<32, 9), Key(1<<32+1, 0)}
	if !slices.IsSorted(keys) || len(slices.Compact(keys)) != len(keys) {
		t.Errorf("%x", keys)
	}
}
