package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// An isa is a vector instruction set. All that differs between two is in this file.
//
// AVX2 keeps the mask for a partial vector in its last register. AVX-512 keeps
// it in K1, uses K2 for comparisons, and needs the F, DQ and VL extensions.
type isa struct {
	name      string
	lanes     int
	registers int
	size      reg.Spec
	opmasks   bool
}

var (
	avx2   = isa{name: "AVX2", lanes: 8, registers: 16, size: reg.S256}
	avx512 = isa{name: "AVX512", lanes: 16, registers: 32, size: reg.S512, opmasks: true}
)

const maxLanes = 16

// Predicates of VCMPPS. Both hold for NaN, so that it spreads and is noticed.
const (
	notLess     = 5
	notLessOrEq = 6
)

// vec returns a new virtual register.
func (s isa) vec() reg.VecVirtual {
	if s.opmasks {
		return ZMM()
	}
	return YMM()
}

// physical returns the i-th register.
func (s isa) physical(i int) reg.Register {
	return reg.LookupPhysical(reg.KindVector, reg.Index(i), s.size)
}

// maskTable is maxLanes set lanes followed by as many clear ones.
var maskTable = func() Mem {
	table := GLOBL("maskTable", RODATA|NOPTR)
	for i := range maxLanes {
		DATA(4*i, U32(math.MaxUint32))
	}
	for i := range maxLanes {
		DATA(4*(maxLanes+i), U32(0))
	}
	return table
}()

// setMask makes partial loads and stores touch the first n mod lanes elements.
func (s isa) setMask(n Op) {
	rest, table := GP64(), GP64()
	MOVQ(n, rest)
	ANDQ(U8(s.lanes-1), rest)
	NEGQ(rest)
	LEAQ(maskTable, table)
	window := Mem{Base: table, Index: rest, Scale: 4, Disp: 4 * maxLanes}
	if s.opmasks {
		v := s.vec()
		VMOVUPS(window, v)
		VPMOVD2M(v, reg.K1)
		return
	}
	VMOVUPS(window, reg.Y15)
}

// load reads a vector. The missing lanes of a partial one are zero.
func (s isa) load(from Mem, to Op, partial bool) {
	switch {
	case !partial:
		VMOVUPS(from, to)
	case s.opmasks:
		VMOVUPS_Z(from, reg.K1, to)
	default:
		VMASKMOVPS(from, reg.Y15, to)
	}
}

func (s isa) store(from Op, to Mem, partial bool) {
	switch {
	case !partial:
		VMOVUPS(from, to)
	case s.opmasks:
		VMOVUPS(from, reg.K1, to)
	default:
		VMASKMOVPS(from, reg.Y15, to)
	}
}

// pad sets the missing lanes of the partial vector v to value.
func (s isa) pad(v Op, value float32) {
	filler := s.splat(value)
	if s.opmasks {
		VBLENDMPS(v, filler, reg.K1, v)
		return
	}
	VBLENDVPS(reg.Y15, v, filler, v)
}

// keepIf zeroes the lanes of v in which "x predicate limit" is false.
func (s isa) keepIf(v, x Op, predicate uint8, limit Op) {
	if s.opmasks {
		VCMPPS(U8(predicate), limit, x, reg.K2)
		VMOVAPS_Z(v, reg.K2, v)
		return
	}
	keep := s.vec()
	VCMPPS(U8(predicate), limit, x, keep)
	VANDPS(keep, v, v)
}

// reduce combines the lanes of v with op, and leaves the result in every lane.
func (s isa) reduce(v Op, op func(...Op)) {
	const swapHalves, swapNeighbours = U8(0x4e), U8(0xb1)
	other := s.vec()
	if s.opmasks {
		for _, swap := range []U8{swapHalves, swapNeighbours} {
			VSHUFF32X4(swap, v, v, other)
			op(other, v, v)
		}
	} else {
		VPERM2F128(U8(1), v, v, other)
		op(other, v, v)
	}
	for _, swap := range []U8{swapHalves, swapNeighbours} {
		VPERMILPS(swap, v, other)
		op(other, v, v)
	}
}

var constants = map[uint32]Mem{}

// constant returns a memory operand with value in every lane.
func constant(value float32) Mem {
	bits := math.Float32bits(value)
	if _, ok := constants[bits]; !ok {
		constants[bits] = GLOBL(fmt.Sprintf("splat%08x", bits), RODATA|NOPTR)
		for i := range maxLanes / 2 {
			DATA(8*i, U64(uint64(bits)<<32|uint64(bits)))
		}
	}
	return constants[bits]
}
