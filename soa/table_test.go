package soa

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/throng/throng/internal/state"
	"github.com/throng/throng/internal/workers"
)

func shuffled(n int, seed uint64) []uint32 {
	order := make([]uint32, n)
	for i, row := range rand.New(rand.NewPCG(seed, 0)).Perm(n) {
		order[i] = uint32(row)
	}
	return order
}

func sum(t *Table) uint64 {
	return new(state.Visitor).Hash(func(v *state.Visitor) { t.Visit(v, "column") })
}

func TestTableAgreesWithAMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		table := NewTable()
		wide, names := AddColumn[[3]int64](table, "wide"), AddLocalColumn[string](table, "name")
		AddColumn[struct{}](table, "tag")
		living, issued := map[ID]int64{}, []ID{0}
		t.Repeat(map[string]func(*rapid.T){
			"add": func(t *rapid.T) {
				id, row := table.Add()
				if slices.Contains(issued, id) || wide.Rows()[row] != [3]int64{} || names.Rows()[row] != "" {
					t.Fatalf("%v is not new and zero", id)
				}
				issued = append(issued, id)
				living[id] = int64(len(issued))
				wide.Of(id)[2], *names.Of(id) = living[id], fmt.Sprint(living[id])
			},
			"remove": func(t *rapid.T) {
				id := rapid.SampledFrom(issued).Draw(t, "id")
				if _, want := living[id]; table.Remove(id) != want {
					t.Fatalf("Remove(%v) != %v", id, want)
				}
				delete(living, id)
			},
			"permute": func(t *rapid.T) { table.Permute(Serial{}, shuffled(table.Len(), rapid.Uint64().Draw(t, "seed"))) },
			"": func(t *rapid.T) {
				if table.Len() != len(living) {
					t.Fatalf("%d rows, want %d", table.Len(), len(living))
				}
				for _, id := range issued {
					want, alive := living[id]
					row, ok := table.Row(id)
					if ok != alive || ok && (table.IDs()[row] != id || wide.Rows()[row][2] != want || names.Rows()[row] != fmt.Sprint(want)) {
						t.Fatalf("%v is wrong", id)
					}
				}
			},
		})
	})
}

func TestPermuteInParallelWithoutAllocating(t *testing.T) {
	pool := workers.New(3)
	defer pool.Close()
	table := NewTable()
	values := AddColumn[uint32](table, "value")
	AddLocalColumn[*int](table, "pointer")
	for range 3*permuteChunk + 5 {
		id, row := table.Add()
		*values.Of(id) = uint32(row)
	}
	order := shuffled(table.Len(), 1)
	table.Permute(pool, order)
	if !slices.Equal(values.Rows(), order) {
		t.Error("the new row i is not the old row order[i]")
	}
	if allocs := testing.AllocsPerRun(5, func() { table.Permute(pool, order) }); allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
	for _, id := range table.IDs() {
		if *values.Of(id) != id.Slot() {
			t.Fatalf("%v lost its value", id)
		}
	}
}

func TestWornSlotRetires(t *testing.T) {
	table := NewTable()
	first, _ := table.Add()
	table.Remove(first)
	table.slots[0].generation = math.MaxUint32 - 1
	last, _ := table.Add()
	table.Remove(last)
	if id, _ := table.Add(); id.Slot() == 0 {
		t.Errorf("slot 0 came back as %v", id)
	}
}

func TestHashSeesDataButNotPaddingOrLocalColumns(t *testing.T) {
	type padded struct {
		kind uint8
		gold int32
	}
	table := NewTable()
	cargo, sprite := AddColumn[padded](table, "cargo"), AddLocalColumn[int](table, "sprite")
	for range 300 {
		table.Add()
	}
	before := sum(table)
	sprite.Rows()[7] = 1
	state.BytesOf(cargo.Rows())[8*299+1] = 0xaa
	if sum(table) != before {
		t.Error("padding or a local column changed the hash")
	}
	seen := map[uint64]bool{before: true}
	for i, change := range []func(){
		func() { cargo.Rows()[299].gold = 1 },
		func() { cargo.Rows()[0].kind = 1 },
		func() { table.Permute(Serial{}, shuffled(300, 1)) },
		func() { id, _ := table.Add(); table.Remove(id) },
	} {
		if change(); seen[sum(table)] {
			t.Errorf("change %d went unseen", i)
		}
		seen[sum(table)] = true
	}
}

func TestMisusePanicsWithTheCause(t *testing.T) {
	table := NewTable()
	for want, misuse := range map[string]func(){
		"holds a pointer": func() { AddColumn[struct{ names [2]string }](table, "names") },
		"already":         func() { AddColumn[int](table, "id") },
		"order of 1 rows": func() { table.Permute(Serial{}, []uint32{0}) },
	} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("got %q, want %q", got, want)
				}
			}()
			misuse()
		}()
	}
}

func TestOutboxDrainsInChunkOrder(t *testing.T) {
	box := NewOutbox[int](3)
	for seed := range uint64(5) {
		for i, chunk := range shuffled(40, seed) {
			box.Put(int(chunk), i%3, 2*int(chunk))
			box.Put(int(chunk), i%3, 2*int(chunk)+1)
		}
		var got []int
		box.Drain(func(v int) { got = append(got, v) })
		if len(got) != 80 || !slices.IsSorted(got) {
			t.Fatal(got)
		}
	}
}
