package wire_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/everycall"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/wire"
)

func encode(t testing.TB, calls ...kernel.Call) []byte {
	t.Helper()
	message, err := wire.Append(nil, calls...)
	if err != nil {
		t.Fatal(err)
	}
	return message
}

// sample returns calls of every method, as an observer of a World sees them.
func sample(t testing.TB) []kernel.Call {
	t.Helper()
	w := everycall.World(t)
	return everycall.Calls(t, w, func() { everycall.Play(t, w) })
}

func TestEveryMethodSurvivesTheWire(t *testing.T) {
	calls := sample(t)
	decoded, err := wire.Decode(encode(t, calls...), everycall.Ops()...)
	if err != nil {
		t.Fatal(err)
	}
	for i := range calls {
		if !reflect.DeepEqual(decoded[i], calls[i]) {
			t.Errorf("sent %v\ngot  %v", calls[i], decoded[i])
		}
	}
	for _, op := range everycall.Ops() {
		if !slices.ContainsFunc(calls, func(c kernel.Call) bool { return c.Op == op }) {
			t.Errorf("the sample has no %v", op)
		}
	}
}

// fill gives every exported field a value that is not zero.
func fill(v reflect.Value) {
	switch {
	case !v.CanSet():
	case v.Kind() == reflect.Struct:
		for _, field := range v.Fields() {
			fill(field)
		}
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	default:
		v.Set(reflect.ValueOf(2).Convert(v.Type()))
	}
}

// A field that is added to an Agent or a Link, and not to its layout, would be lost in silence.
func TestEveryFieldOfACallIsCarriedWhole(t *testing.T) {
	var full kernel.Call
	fill(reflect.ValueOf(&full).Elem())
	full.Goal = kernel.Hold()
	carried := map[string]bool{}
	for _, full.Op = range everycall.Ops() {
		got, _, err := wire.Next(encode(t, full))
		if err != nil {
			t.Fatal(err)
		}
		for field, value := range reflect.ValueOf(got).Fields() {
			if value.IsZero() {
				continue
			}
			carried[field.Name] = true
			if want := reflect.ValueOf(full).FieldByName(field.Name); !reflect.DeepEqual(value.Interface(), want.Interface()) {
				t.Errorf("%v: %s is %+v, want %+v", full.Op, field.Name, value, want)
			}
		}
	}
	for field := range reflect.TypeFor[kernel.Call]().Fields() {
		if !carried[field.Name] {
			t.Errorf("no method carries %s", field.Name)
		}
	}
}

// The bytes are worked out from docs/lockstep.md.
func TestTheLayoutIsAsDocumented(t *testing.T) {
	ids := []kernel.ID{1<<32 | 5, 1<<32 | 6, 2<<32 | 3}
	got := encode(t, kernel.Call{Op: kernel.OpMove, IDs: ids, Goal: kernel.To(geom.V(1, -2)).Breaching()})
	if want := "01" + "03" + "0a01" + "0201" + "0502" + "02" + "03" + "0000803f" + "000000c0"; hex.EncodeToString(got) != want {
		t.Errorf("got %x, want %s", got, want)
	}
}

func TestIDsAndGoalsSitInAGamesOwnMessage(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	ids := []kernel.ID{0, math.MaxUint64, 0, math.MaxUint32}
	for range 1000 {
		ids = append(ids, kernel.ID(random.Uint64()>>random.IntN(64)))
	}
	goal := kernel.Any(kernel.Chase(ids[5], 2), kernel.Exit(geom.R(1, 2, 3, 4))).Avoiding(3, 0.5)
	message, err := wire.AppendGoal(wire.AppendIDs(nil, ids...), goal)
	gotIDs, rest, idErr := wire.NextIDs(append(message, "tail"...))
	gotGoal, rest, goalErr := wire.NextGoal(rest)
	if err := errors.Join(err, idErr, goalErr); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(gotIDs, ids) || !reflect.DeepEqual(gotGoal, goal) || string(rest) != "tail" {
		t.Errorf("got %d ids, %+v and %q", len(gotIDs), gotGoal, rest)
	}
}

func TestBadMessagesAreRefusedWithTheCause(t *testing.T) {
	for text, cause := range map[string]string{
		"00":                         "no method 0",
		"7f":                         "no method 127",
		"8100":                       "least length",
		"01ffffffff07":               "ends too soon",
		"01ffffffffffffffffff01":     "the number of ids",
		"01010101":                   "no slot -1",
		"010008":                     "a goal's flags is 8",
		"01000008":                   "the kind of goal is 8",
		"010000030000c07f00000000":   "not finite",
		"0100000600" + "0000c07f":    "reach is not a number",
		"0100010101":                 "only places",
		"01000100":                   "empty list",
		"0201000100":                 "1 agents, but 0 goals",
		"10000140":                   "a team is 64",
		"0700" + "0700" + "07050102": "call 3, at byte 4",
	} {
		message, _ := hex.DecodeString(text)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		calls, err := wire.Decode(message, everycall.Ops()...)
		runtime.ReadMemStats(&after)
		if calls != nil || !errors.Is(err, wire.ErrMalformed) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v, %v; want %q", text, calls, err, cause)
		}
		if used := after.TotalAlloc - before.TotalAlloc; used > 1<<16 {
			t.Errorf("%s: allocated %d bytes", text, used)
		}
	}
	if _, err := wire.Decode(bytes.Repeat([]byte{7, 0}, wire.MaxCalls+1)); !errors.Is(err, wire.ErrMalformed) {
		t.Errorf("too many calls: %v", err)
	}
}

func TestEveryCutOfACallIsRefused(t *testing.T) {
	for _, call := range sample(t) {
		message := encode(t, call)
		for n := range message {
			if _, _, err := wire.Next(message[:n]); !errors.Is(err, wire.ErrMalformed) {
				t.Fatalf("%d of the %d bytes of %v: %v", n, len(message), call, err)
			}
		}
	}
}

func TestAPeerMayOnlyGiveOrdersByDefault(t *testing.T) {
	for _, call := range sample(t) {
		_, err := wire.Decode(encode(t, call))
		want := slices.Contains([]string{"Move", "MoveEach", "Join", "Note"}, call.Op.String())
		if want && err != nil || !want && !errors.Is(err, wire.ErrForbidden) {
			t.Errorf("%v: %v", call.Op, err)
		}
	}
}

func TestAppendRefusesWhatDecodeWould(t *testing.T) {
	nan := float32(math.NaN())
	for _, bad := range []kernel.Call{
		{}, {Op: kernel.OpTeleport, Vec: geom.V(nan, 0)}, {Op: kernel.OpSetTeam, Team: 64}, {Op: kernel.OpRemoveLink, LinkID: -1},
		{Op: kernel.OpMove, Goal: kernel.Any()}, {Op: kernel.OpMove, Goal: kernel.Any(kernel.Hold())},
	} {
		if message, err := wire.Append([]byte("kept"), kernel.Call{Op: kernel.OpNote}, bad); err == nil || string(message) != "kept" {
			t.Errorf("%v: got %q, %v", bad, message, err)
		}
	}
}

func TestAppendAllocatesNothing(t *testing.T) {
	call, room := kernel.Call{Op: kernel.OpMove, IDs: make([]kernel.ID, 100), Goal: kernel.To(geom.V(1, 2))}, make([]byte, 0, 1000)
	if allocs := testing.AllocsPerRun(10, func() { _, _ = wire.Append(room, call) }); allocs > 0 {
		t.Errorf("%v allocations", allocs)
	}
}

// FuzzDecode also makes the calls, since a peer's bytes must not be able to break a World.
func FuzzDecode(f *testing.F) {
	for _, call := range sample(f) {
		f.Add(encode(f, call))
	}
	f.Fuzz(func(t *testing.T, message []byte) {
		calls, err := wire.Decode(message, everycall.Ops()...)
		if err != nil {
			return
		}
		canonical := encode(t, calls...)
		if again, err := wire.Decode(canonical, everycall.Ops()...); err != nil || !bytes.Equal(encode(t, again...), canonical) {
			t.Fatalf("%v changes on a second trip: %v", calls, err)
		}
		w := everycall.World(t)
		everycall.Furnish(t, w)
		for _, call := range calls {
			before := w.Hash()
			if _, err := w.Do(call); err != nil && w.Hash() != before {
				t.Fatalf("%v failed with %v, and yet changed the World", call, err)
			}
		}
		w.Step()
		w.Step()
	})
}

func BenchmarkMove(b *testing.B) {
	call := kernel.Call{Op: kernel.OpMove, Goal: kernel.To(geom.V(1, 2))}
	for slot := range kernel.ID(100_000) {
		call.IDs = append(call.IDs, 1<<32|slot)
	}
	message := encode(b, call)
	b.Run("Append", func(b *testing.B) {
		for b.Loop() {
			message, _ = wire.Append(message[:0], call)
		}
	})
	b.Run("Decode", func(b *testing.B) {
		for b.Loop() {
			_, _ = wire.Decode(message)
		}
	})
}
