package main

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"math"
)

// condition is a bool that all lanes share. It can only steer an if or a for.
type condition struct {
	jump, opposite op
	args           []*reg
}

func (c *compiler) word(e ast.Expr) *reg {
	r, ok := c.expr(e).(*reg)
	if !ok {
		panic(fmt.Errorf("%s is not a number or a lane's own bool", types.ExprString(e)))
	}
	return r
}

func (c *compiler) expr(e ast.Expr) value {
	if known := c.info.Types[e]; known.Value != nil {
		return c.literal(known)
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.BinaryExpr:
		return c.operate(e.Op, c.info.TypeOf(e.X), c.word(e.X), c.word(e.Y))
	case *ast.UnaryExpr:
		return c.unary(e)
	case *ast.CallExpr:
		return c.call(e)
	case *ast.CompositeLit:
		return c.composite(e)
	default:
		return c.place(e).load(c)
	}
}

func (c *compiler) literal(known types.TypeAndValue) *reg {
	switch kindOf(known.Type) {
	case types.Bool:
		return c.boolean(constant.BoolVal(known.Value))
	case types.Float32:
		v, _ := constant.Float32Val(known.Value)
		return c.float(v)
	default:
		v, _ := constant.Int64Val(constant.ToInt(known.Value))
		return c.constant(classOf(known.Type), v)
	}
}

func (c *compiler) composite(e *ast.CompositeLit) value {
	parts := c.zero(c.info.TypeOf(e)).(tuple)
	for i, element := range e.Elts {
		if keyed, ok := element.(*ast.KeyValueExpr); ok {
			_, path, _ := types.LookupFieldOrMethod(c.info.TypeOf(e), false, c.pkg, keyed.Key.(*ast.Ident).Name)
			i, element = path[0], keyed.Value
		}
		parts[i] = c.expr(element)
	}
	return parts
}

func (c *compiler) unary(e *ast.UnaryExpr) value {
	switch e.Op {
	case token.AND:
		return c.place(e.X)
	case token.NOT, token.XOR:
		return c.negate(c.expr(e.X))
	case token.SUB:
		x := c.word(e.X)
		if kindOf(c.info.TypeOf(e)) == types.Float32 {
			return c.binary(opXor, x, c.constant(vector, math.MinInt32))
		}
		return c.binary(opSub, c.constant(x.class, 0), x)
	default:
		panic(fmt.Errorf("unary %v is not supported", e.Op))
	}
}

func (c *compiler) negate(v value) value {
	if test, ok := v.(condition); ok {
		return condition{test.opposite, test.jump, test.args}
	}
	return c.not(v.(*reg))
}

var (
	floatOps = map[token.Token]op{token.ADD: opFAdd, token.SUB: opFSub, token.MUL: opFMul, token.QUO: opFDiv}
	intOps   = map[token.Token]op{
		token.ADD: opAdd, token.SUB: opSub, token.MUL: opMul,
		token.AND: opAnd, token.OR: opOr, token.XOR: opXor, token.LAND: opAnd, token.LOR: opOr,
	}
	shifts = map[token.Token]op{token.SHL: opShiftLeft, token.SHR: opShiftRight}
)

func (c *compiler) operate(operator token.Token, t types.Type, x, y *reg) value {
	float := kindOf(t) == types.Float32
	switch {
	case operator.Precedence() == token.EQL.Precedence():
		return c.compare(operator, float, x, y)
	case float:
		return c.binary(floatOps[operator], x, y)
	case operator == token.AND_NOT:
		return c.binary(opAnd, x, c.not(y))
	case intOps[operator] != "":
		return c.binary(intOps[operator], x, y)
	case shifts[operator] != "" && y.constant:
		return c.shift(shifts[operator], x, y.bits)
	}
	panic(fmt.Errorf("%v is not supported on these operands of type %v", operator, t))
}

func (c *compiler) compare(operator token.Token, float bool, x, y *reg) value {
	switch {
	case operator == token.NEQ:
		return c.negate(c.compare(token.EQL, float, x, y))
	case operator == token.GTR:
		return c.compare(token.LSS, float, y, x)
	case operator == token.GEQ:
		return c.compare(token.LEQ, float, y, x)
	case float:
		return c.pure(mask, map[token.Token]op{token.EQL: opFEq, token.LSS: opFLess, token.LEQ: opFLessEq}[operator], 0, x, y)
	case operator == token.LEQ:
		return c.negate(c.compare(token.LSS, float, y, x))
	case x.constant && y.constant:
		return c.boolean(constant.Compare(constant.MakeInt64(x.bits), operator, constant.MakeInt64(y.bits)))
	case x.class == mask:
		return c.not(c.binary(opXor, x, y))
	case x.class == vector && operator == token.EQL:
		return c.pure(mask, opEq, 0, x, y)
	case x.class == vector:
		return c.pure(mask, opLess, 0, x, y)
	case operator == token.EQL:
		return condition{opJumpEq, opJumpNotEq, []*reg{x, y}}
	}
	return condition{opJumpLess, opJumpNotLess, []*reg{x, y}}
}

// place resolves an expression to where its value lives. A computed value gets a new variable.
func (c *compiler) place(e ast.Expr) place {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if variable := c.variables[c.info.ObjectOf(e)]; variable != nil {
			return variable
		}
		panic(fmt.Errorf("%s is not a local variable", e.Name))
	case *ast.StarExpr:
		return c.expr(e.X).(place)
	case *ast.SelectorExpr:
		return c.fields(c.target(e.X), c.info.Selections[e].Index())
	case *ast.IndexExpr:
		return c.element(e)
	case *ast.CallExpr, *ast.CompositeLit:
		return c.declare(c.expr(e))
	default:
		panic(fmt.Errorf("%s is not supported", types.ExprString(e)))
	}
}

// target is like place, but follows a pointer, as selectors and indexes do.
func (c *compiler) target(e ast.Expr) place {
	if isPointer(c.info.TypeOf(e)) {
		return c.expr(e).(place)
	}
	return c.place(e)
}

func isPointer(t types.Type) bool {
	_, ok := t.Underlying().(*types.Pointer)
	return ok
}

func (c *compiler) fields(of place, path []int) place {
	for _, i := range path {
		switch parent := of.(type) {
		case group:
			of = parent[i]
		case shared:
			of = parent.field(i)
		case row:
			of = parent.field(i)
		case private:
			t := parent.typ.Underlying().(*types.Struct)
			of = private{parent.at.plus(fieldOffset(t, i) * int64(c.width)), t.Field(i).Type(), parent.lanes}
		}
	}
	return of
}

func (c *compiler) element(e *ast.IndexExpr) place {
	container, i, elem := c.target(e.X), c.word(e.Index), c.info.TypeOf(e)
	if _, isSlice := c.info.TypeOf(e.X).Underlying().(*types.Slice); isSlice {
		s := container.load(c).(slice)
		if i.class == vector {
			return row{s, i, elem, 0, c.gather(s, i)}
		}
		return shared{s.at(c, i), elem}
	}
	if registers, ok := container.(group); ok && i.constant {
		return registers[i.bits]
	}
	if array, ok := container.(private); ok && i.class == scalar {
		return private{c.indexed(array.at, i, wordsIn(elem)*c.vectorBytes()), elem, array.lanes}
	}
	if array, ok := container.(shared); ok && i.class == scalar {
		return shared{c.indexed(array.at, i, sizes.Sizeof(elem)), elem}
	}
	panic(fmt.Errorf("an array of numbers needs a constant index, and one of structs an int"))
}
