package main

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/build"
	avo "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
	hw "github.com/mmcloughlin/avo/reg"
)

// x86Scalars leaves out BP, R14 and R15, which Go reserves, and x86Frame.
var (
	x86Scalars = []hw.GPPhysical{hw.RAX, hw.RBX, hw.RCX, hw.RDX, hw.RSI, hw.RDI, hw.R8, hw.R9, hw.R10, hw.R11, hw.R12}
	x86Frame   = hw.R13
)

// printX86 writes the assembly through avo, which checks the form of each instruction.
func printX86(kernels []*machine) ([]byte, error) {
	ctx := build.NewContext()
	for _, m := range kernels {
		ctx.Function(m.name)
		ctx.SignatureExpr("func(args *byte)")
		ctx.AllocLocal(int(m.frameBytes()))
		ctx.LEAQ(avo.NewStackAddr(int(m.vectorBytes()-1)), x86Frame)
		ctx.ANDQ(avo.I8(-m.vectorBytes()), x86Frame)
		for _, in := range m.insts {
			m.emitX86(ctx, in)
		}
		ctx.VZEROUPPER()
		ctx.RET()
	}
	file, err := ctx.Result()
	if err != nil {
		return nil, err
	}
	if err := pass.Compile.Execute(file); err != nil {
		return nil, err
	}
	for i, fn := range file.Functions() {
		needsWide := slices.ContainsFunc(fn.ISA, func(set string) bool { return strings.HasPrefix(set, "AVX512") })
		if needsWide && !kernels[i].target.(x86).wide {
			return nil, fmt.Errorf("%s uses AVX-512", fn.Name)
		}
	}
	return printer.NewGoAsm(printer.Config{Name: generatorName}).Print(file)
}

func (m *machine) emitX86(ctx *build.Context, in machineInst) {
	if in.name == "" {
		ctx.Label(in.operands[0].literal.(label).String())
		return
	}
	operands := make([]reflect.Value, len(in.operands))
	for i, o := range in.operands {
		operands[i] = reflect.ValueOf(m.x86Operand(in.name, o))
	}
	reflect.ValueOf(ctx).MethodByName(in.name).Call(operands)
}

func (m *machine) x86Operand(instruction string, o operand) avo.Op {
	switch v := o.literal.(type) {
	case label:
		return avo.LabelRef(v.String())
	case symbol:
		if op(v) == opTables {
			return avo.NewDataAddr(avo.Symbol{Name: "·" + tablesName}, 0)
		}
		return avo.NewParamAddr("args", 0)
	case int64:
		if instruction[0] == 'V' || instruction == "SHLQ" || instruction == "SARQ" {
			return avo.U8(v)
		}
		if instruction == "IMUL3Q" {
			return avo.U32(uint32(v))
		}
		return avo.I32(v)
	}
	if o.mem == nil {
		return m.x86Register(o.reg, o.bytes)
	}
	mem := avo.Mem{Base: x86Frame, Disp: int(o.mem.offset)}
	if o.mem.base != nil {
		mem.Base = m.x86Register(o.mem.base, 0)
	}
	if o.mem.index != nil {
		mem.Index, mem.Scale = m.x86Register(o.mem.index, 0), uint8(o.mem.scale)
	}
	return mem
}

func (m *machine) x86Register(r *reg, bytes int) hw.Register {
	number, bank := m.assigned[r], m.bank(r.class)
	switch {
	case bank == scalar && bytes == 4:
		return x86Scalars[number].As32()
	case bank == scalar:
		return x86Scalars[number]
	case bank == mask:
		return hw.Opmask.Lookup(hw.Index(number), hw.S64)
	case bytes == 16:
		return hw.Vector.Lookup(hw.Index(number), hw.S128)
	case m.target.(x86).wide && bytes != 32:
		return hw.Vector.Lookup(hw.Index(number), hw.S512)
	}
	return hw.Vector.Lookup(hw.Index(number), hw.S256)
}
