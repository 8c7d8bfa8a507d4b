package main

import (
	"fmt"
	"go/ast"
	"go/types"
	"math"
	"math/bits"
	"unsafe"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/throng/throng/internal/lanes"
)

const (
	tableIndex = int64(unsafe.Offsetof(lanes.Tables{}.Index))
	tableBit   = int64(unsafe.Offsetof(lanes.Tables{}.Bit))
	tablePack4 = int64(unsafe.Offsetof(lanes.Tables{}.Pack4))
	tablePack8 = int64(unsafe.Offsetof(lanes.Tables{}.Pack8))
)

func (c *compiler) call(e *ast.CallExpr) value {
	if c.info.Types[e.Fun].IsType() {
		return c.convert(e.Args[0], kindOf(c.info.TypeOf(e)))
	}
	callee := typeutil.Callee(c.info, e)
	var args []value
	if method, ok := callee.(*types.Func); ok && method.Signature().Recv() != nil {
		args = append(args, c.receiver(e.Fun.(*ast.SelectorExpr), method))
	}
	for _, arg := range e.Args {
		args = append(args, c.expr(arg))
	}
	switch callee := callee.(type) {
	case *types.Builtin:
		return c.builtin(callee.Name(), kindOf(c.info.TypeOf(e)), args)
	case *types.Func:
		if result, ok := c.intrinsic(callee.Pkg().Name()+"."+callee.Name(), args); ok {
			return result
		}
		if source, ok := c.sources[callee]; ok {
			return c.inline(source, args)
		}
	}
	panic(fmt.Errorf("%s cannot be called from a kernel", types.ExprString(e.Fun)))
}

func (c *compiler) receiver(selector *ast.SelectorExpr, method *types.Func) value {
	path := c.info.Selections[selector].Index()
	embedded := path[:len(path)-1]
	switch {
	case isPointer(method.Signature().Recv().Type()):
		return c.fields(c.target(selector.X), embedded)
	case len(embedded) > 0 || isPointer(c.info.TypeOf(selector.X)):
		return c.fields(c.target(selector.X), embedded).load(c)
	}
	return c.expr(selector.X)
}

func (c *compiler) convert(e ast.Expr, to types.BasicKind) value {
	from, x := kindOf(c.info.TypeOf(e)), c.expr(e)
	switch [2]types.BasicKind{from, to} {
	case [2]types.BasicKind{to, to}:
		return x
	case [2]types.BasicKind{types.Int, types.Int32}:
		return c.broadcast(x.(*reg))
	case [2]types.BasicKind{types.Int32, types.Float32}:
		return c.pure(vector, opToFloat, 0, x.(*reg))
	case [2]types.BasicKind{types.Float32, types.Int32}:
		return c.pure(vector, opToInt, 0, x.(*reg))
	}
	panic(fmt.Errorf("%v cannot be converted to %v", types.Typ[from], types.Typ[to]))
}

func (c *compiler) builtin(name string, result types.BasicKind, args []value) value {
	if name == "len" {
		return c.read(scalar, opLoadInt, args[0].(slice).header.plus(8))
	}
	if o := map[string]op{"min": opMin, "max": opMax}[name]; o != "" && result == types.Int32 && len(args) == 2 {
		return c.binary(o, args[0].(*reg), args[1].(*reg))
	}
	panic(fmt.Errorf("the built-in %s is not supported here; floats use lanes.Min and lanes.Max", name))
}

// intrinsic compiles the functions of package lanes, and those of geom that are instructions.
func (c *compiler) intrinsic(name string, args []value) (result value, ok bool) {
	arg := func(i int) *reg { return args[i].(*reg) }
	among := func(i int) *reg { return c.binary(opAnd, c.active(), arg(i)) }
	switch name {
	case "geom.Sqrt":
		result = c.pure(vector, opFSqrt, 0, arg(0))
	case "geom.Abs":
		result = c.binary(opAnd, arg(0), c.constant(vector, math.MaxInt32))
	case "lanes.Bits", "lanes.FromBits":
		result = arg(0)
	case "lanes.Min":
		result = c.binary(opFMin, arg(0), arg(1))
	case "lanes.Max":
		result = c.binary(opFMax, arg(0), arg(1))
	case "lanes.Width":
		result = c.constant(scalar, int64(c.width))
	case "lanes.Index":
		numbers := c.produce(vector, inst{op: opLoad, mem: address{base: c.tables, offset: tableIndex}})
		result = c.binary(opAdd, c.broadcast(arg(0)), numbers)
		c.consecutive[result.(*reg)] = arg(0)
	case "lanes.Load":
		result = c.produce(vector, inst{op: opLoad, mem: args[0].(slice).at(c, arg(1))})
	case "lanes.Store":
		c.storeWhere(c.active(), args[0].(slice).at(c, arg(1)), arg(2))
	case "lanes.Pack":
		packed := c.pure(vector, opPack, 0, c.packOrder(among(2)), arg(3))
		c.emit(inst{op: opStore, mem: args[0].(slice).at(c, arg(1)), args: []*reg{packed}})
	case "lanes.Lookup":
		result = c.lookup(args[0].(slice), arg(1), arg(2))
	case "lanes.Prefetch":
		const cacheLine = 64
		s := args[0].(slice)
		for at, line := s.at(c, arg(1)), int64(0); line < int64(c.width)*sizes.Sizeof(s.elem); line += cacheLine {
			c.emit(inst{op: opPrefetch, mem: at.plus(line)})
		}
	case "lanes.PrefetchAt":
		s := args[0].(slice)
		rowOf := c.rowAddresses(s.start(c), arg(1), sizes.Sizeof(s.elem))
		for lane := range int64(c.width) {
			c.emit(inst{op: opPrefetch, mem: rowOf(lane)})
		}
	case "lanes.Count":
		result = c.pure(scalar, opCount, 0, among(0))
	case "lanes.Some":
		count := c.pure(scalar, opCount, 0, among(0))
		result = c.shift(opShiftRight, c.binary(opAdd, count, c.constant(scalar, lanes.MaxWidth-1)), int64(bits.Len(lanes.MaxWidth-1)))
	case "lanes.Any":
		result = condition{opJumpAny, opJumpNone, []*reg{among(0)}}
	case "lanes.Lowest":
		result = c.reduce(opFMin, arg(0), math.Inf(1))
	case "lanes.Highest":
		result = c.reduce(opFMax, arg(0), math.Inf(-1))
	case "lanes.Shared":
		result = c.share(arg(0))
	default:
		return nil, false
	}
	return result, true
}

// packOrder returns what opPack needs: the mask itself with AVX-512, or else a shuffle.
func (c *compiler) packOrder(keep *reg) *reg {
	if c.width == lanes.MaxWidth {
		return keep
	}
	return c.pure(vector, opPackOrder, 0, keep, c.tables)
}

func (c *compiler) reduce(o op, x *reg, neutral float64) *reg {
	x = c.choose(c.active(), x, c.float(float32(neutral)))
	for distance := int64(c.width / 2); distance > 0; distance /= 2 {
		x = c.binary(o, x, c.pure(vector, opSwapLanes, distance, x))
	}
	return x
}

// share reads straight from memory what has only just been broadcast from there.
func (c *compiler) share(x *reg) *reg {
	if x.madeBy(opLoadBroadcast) && x.def == c.code[len(c.code)-1] {
		return c.produce(scalar, inst{op: opLoadInt32, mem: x.def.mem})
	}
	return c.pure(scalar, opFirstLane, 0, x)
}

// inline compiles a function in place.
func (c *compiler) inline(source function, args []value) value {
	caller, entered := c.scope, c.active()
	c.scope = scope{function: source, variables: map[types.Object]place{}, returned: c.newCell(c.boolean(false), nil)}
	signature := c.info.Defs[source.decl.Name].(*types.Func).Signature()
	if signature.Recv() != nil {
		c.variables[signature.Recv()], args = c.declare(args[0]), args[1:]
	}
	for i, arg := range args {
		c.variables[signature.Params().At(i)] = c.declare(arg)
	}
	c.results = c.declare(c.zero(signature.Results())).(group)
	for i, result := range c.results {
		c.variables[signature.Results().At(i)] = result
	}
	c.block(source.decl.Body.List)
	results := c.results.load(c).(tuple)
	c.scope = caller
	c.set(c.lanes, entered)
	if len(results) == 1 {
		return results[0]
	}
	return results
}
