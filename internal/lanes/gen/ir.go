package main

import (
	"fmt"
	"maps"
	"math"
	"math/bits"
	"slices"
)

// class is the kind of register that a value needs.
type class uint8

const (
	scalar class = iota // an int or an address, shared by the lanes
	vector              // a float32 or int32 per lane
	mask                // a bool per lane
)

// reg is a virtual register. It is written once, by def, unless it is the home of a
// variable that changes across a branch; then def is nil.
type reg struct {
	class    class
	def      *inst
	constant bool
	bits     int64 // of a constant; a true mask is -1
}

// op is an operation of the intermediate form, which is the same for every back end.
type op string

const (
	opMove op = "move"

	opFAdd, opFSub, opFMul, opFDiv op = "fadd", "fsub", "fmul", "fdiv"
	opFMin, opFMax, opFSqrt        op = "fmin", "fmax", "fsqrt"
	opFLess, opFLessEq, opFEq      op = "flt", "fle", "feq"
	opToFloat, opToInt             op = "tofloat", "toint"

	// These work on scalars and on vectors, and the bitwise ones on masks too.
	opAdd, opSub, opMul        op = "add", "sub", "mul"
	opAnd, opOr, opXor, opNot  op = "and", "or", "xor", "not"
	opClear                    op = "clear" // args[0] &^ args[1]
	opShiftLeft, opShiftRight  op = "shl", "sar"
	opMin, opMax, opLess, opEq op = "min", "max", "lt", "eq"

	opSelect    op = "select"    // args[0] ? args[1] : args[2]
	opBroadcast op = "broadcast" // a scalar into every lane
	opFirstLane op = "firstlane" // lane 0 as a scalar
	opSwapLanes op = "swaplanes" // lane i takes lane i ^ imm
	opPackOrder op = "packorder" // the shuffle for opPack, from a mask and the tables
	opCount     op = "count"
	opPermute   op = "permute"   // AVX-512 only: element args[0] of args[1] followed by args[2]
	opAlternate op = "alternate" // AVX-512 only: every other block of args[0] and then args[1], from block imm
	opAndOr     op = "andor"     // AVX-512 only: args[0] & args[1] | args[2]
	opPack      op = "pack"      // the lanes of args[1] where args[0] holds, moved to the front

	// The steps of a 4 x 4 transpose, within each block of four lanes.
	opZipLow, opZipHigh, opPairLow, opPairHigh op = "ziplow", "ziphigh", "pairlow", "pairhigh"

	opArgument, opTables    op = "argument", "tables"
	opLoadInt, opLoadInt32  op = "loadint", "loadint32"
	opLoad, opLoadBroadcast op = "load", "loadbroadcast"
	opLoadBlock             op = "loadblock"  // 16 bytes into block imm of args[0]
	opLoadHalf              op = "loadhalf"   // AVX-512 only: 32 bytes into half imm of args[0]
	opStoreBlock            op = "storeblock" // block imm of args[0]
	opPrefetch              op = "prefetch"
	opGather                op = "gather" // the words at indexes args[0]
	opStore, opStoreInt     op = "store", "storeint"

	opLabel, opJump           op = "label", "jump"
	opJumpLess, opJumpNotLess op = "jlt", "jge"
	opJumpEq, opJumpNotEq     op = "jeq", "jne"
	opJumpAny, opJumpNone     op = "jany", "jnone"
)

// address is base + index*scale + offset. A nil base is the aligned stack frame.
type address struct {
	base, index   *reg
	scale, offset int64
}

type inst struct {
	op    op
	dst   *reg
	args  []*reg
	mem   address
	imm   int64 // a shift, a block, a distance or a label
	depth int   // of loops round it
	// With AVX-512, an instruction may act only where guard holds, and keep rest elsewhere.
	guard, rest *reg
}

func (in *inst) inputs() []*reg {
	all := append(slices.Clone(in.args), in.mem.base, in.mem.index, in.guard, in.rest)
	return slices.DeleteFunc(all, func(r *reg) bool { return r == nil })
}

// expression identifies a computation, so that it is not repeated.
type expression struct {
	op   op
	args [3]*reg
	imm  int64
}

// builder collects instructions, folding constants and repeats as it goes.
type builder struct {
	width     int
	code      []*inst
	known     map[expression]*reg
	constants map[reg]*reg
	frame     int64 // bytes of stack in use
	labels    int64
	depth     int
}

func newBuilder(width int) *builder {
	return &builder{width: width, known: map[expression]*reg{}, constants: map[reg]*reg{}}
}

func (b *builder) fork() builder {
	saved := *b
	saved.known = maps.Clone(b.known)
	return saved
}

func (b *builder) constant(c class, value int64) *reg {
	key := reg{class: c, constant: true, bits: value}
	if b.constants[key] == nil {
		b.constants[key] = &key
	}
	return b.constants[key]
}

func (b *builder) float(v float32) *reg { return b.constant(vector, int64(int32(math.Float32bits(v)))) }

func (b *builder) boolean(v bool) *reg {
	if v {
		return b.constant(mask, -1)
	}
	return b.constant(mask, 0)
}

func (r *reg) is(value int64) bool { return r.constant && r.bits == value }

func (r *reg) madeBy(o op) bool { return r.def != nil && r.def.op == o }

func (b *builder) emit(in inst) {
	in.depth = b.depth
	b.code = append(b.code, &in)
}

// produce emits an instruction that is never merged with an earlier one, such as a load.
func (b *builder) produce(c class, in inst) *reg {
	in.dst = &reg{class: c}
	b.emit(in)
	in.dst.def = b.code[len(b.code)-1]
	return in.dst
}

func (b *builder) pure(c class, o op, imm int64, args ...*reg) *reg {
	key := expression{op: o, imm: imm}
	copy(key.args[:], args)
	if b.known[key] == nil {
		b.known[key] = b.produce(c, inst{op: o, imm: imm, args: args})
	}
	return b.known[key]
}

func (b *builder) newLabel() int64 {
	b.labels++
	return b.labels
}

func (b *builder) vectorBytes() int64 { return 4 * int64(b.width) }

// reserve takes room for some vectors in the stack frame.
func (b *builder) reserve(vectors int64) address {
	at := address{offset: b.frame}
	b.frame += vectors * b.vectorBytes()
	return at
}

var foldInts = map[op]func(x, y int64) int64{
	opAdd: func(x, y int64) int64 { return x + y },
	opSub: func(x, y int64) int64 { return x - y },
	opMul: func(x, y int64) int64 { return x * y },
	opAnd: func(x, y int64) int64 { return x & y },
	opOr:  func(x, y int64) int64 { return x | y },
	opXor: func(x, y int64) int64 { return x ^ y },
	opMin: func(x, y int64) int64 { return min(x, y) },
	opMax: func(x, y int64) int64 { return max(x, y) },
}

func (b *builder) binary(o op, x, y *reg) *reg {
	if fold := foldInts[o]; fold != nil && x.constant && y.constant {
		return b.wrapped(x.class, fold(x.bits, y.bits))
	}
	if x.constant && commutes(o) {
		x, y = y, x
	}
	switch {
	case y.is(0) && (o == opAdd || o == opSub || o == opOr || o == opXor), y.is(-1) && o == opAnd:
		return x
	case y.is(0) && (o == opAnd || o == opMul), y.is(-1) && o == opOr:
		return y
	case o == opMul && y.constant && y.bits > 0 && y.bits&(y.bits-1) == 0:
		return b.shift(opShiftLeft, x, int64(bits.TrailingZeros64(uint64(y.bits))))
	}
	return b.pure(x.class, o, 0, x, y)
}

// commutes leaves out float operations, whose operand order picks between two NaNs.
func commutes(o op) bool { return o != opSub && foldInts[o] != nil }

func (b *builder) wrapped(c class, value int64) *reg {
	if c == vector {
		value = int64(int32(value))
	}
	return b.constant(c, value)
}

func (b *builder) shift(o op, x *reg, by int64) *reg {
	switch {
	case by == 0:
		return x
	case x.constant && o == opShiftLeft:
		return b.wrapped(x.class, x.bits<<by)
	case x.constant:
		return b.wrapped(x.class, x.bits>>by)
	}
	return b.pure(x.class, o, by, x)
}

func (b *builder) not(x *reg) *reg {
	switch {
	case x.constant:
		return b.constant(x.class, ^x.bits)
	case x.madeBy(opNot):
		return x.def.args[0]
	}
	return b.pure(x.class, opNot, 0, x)
}

func (b *builder) choose(where, yes, no *reg) *reg {
	switch {
	case where.is(-1), yes == no:
		return yes
	case where.is(0):
		return no
	case where.madeBy(opNot):
		return b.choose(where.def.args[0], no, yes)
	case yes.madeBy(opSelect) && yes.def.args[0] == where:
		return b.choose(where, yes.def.args[1], no)
	case no.madeBy(opSelect) && no.def.args[0] == where:
		return b.choose(where, yes, no.def.args[2])
	case yes.class == scalar:
		panic(fmt.Errorf("an int is shared by the lanes, so it cannot depend on a lane's condition"))
	case yes.class == mask && yes.is(-1):
		return b.binary(opOr, where, no)
	case yes.class == mask:
		return b.binary(opOr, b.binary(opAnd, where, yes), b.binary(opAnd, no, b.not(where)))
	}
	return b.pure(vector, opSelect, 0, where, yes, no)
}

func (b *builder) broadcast(x *reg) *reg {
	if x.constant {
		return b.wrapped(vector, x.bits)
	}
	return b.pure(vector, opBroadcast, 0, x)
}

// indexed returns the address of element i, when elements of the given size start at from.
func (b *builder) indexed(from address, i *reg, size int64) address {
	for i.madeBy(opAdd) && i.def.args[1].constant {
		from.offset += i.def.args[1].bits * size
		i = i.def.args[0]
	}
	switch {
	case i.constant:
		from.offset += i.bits * size
	case from.index != nil:
		panic(fmt.Errorf("only one index of an address may vary"))
	case size == 4:
		from.index, from.scale = i, size
	default:
		from.index, from.scale = b.binary(opMul, i, b.constant(scalar, size)), 1
	}
	return from
}
