package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// function emits one kernel.
func (s isa) function(name, signature string, body func()) {
	TEXT(name+s.name, NOSPLIT, signature)
	Pragma("noescape")
	labels = 0
	body()
	VZEROUPPER()
	RET()
}

var labels int

// label returns a name that is new in the current function.
func label(prefix string) string {
	labels++
	return fmt.Sprintf("%s%d", prefix, labels)
}

// unless emits body, to be skipped when the conditional jump is taken.
func unless(jump func(Op), body func()) {
	skip := label("skip")
	jump(LabelRef(skip))
	body()
	Label(skip)
}

// repeat runs body count times, which may be zero.
func repeat(count Op, body func()) {
	left, loop := GP64(), label("loop")
	MOVQ(count, left)
	TESTQ(left, left)
	unless(JZ, func() {
		Label(loop)
		body()
		DECQ(left)
		JNZ(LabelRef(loop))
	})
}

func address(c gotypes.Component) Mem {
	basic, err := c.Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}

// These read the named parameter.

func argument(name string) Mem        { return address(Param(name)) }
func word(name string) reg.Register   { return Load(Param(name), GP64()) }
func base(name string) reg.Register   { return Load(Param(name).Base(), GP64()) }
func length(name string) reg.Register { return Load(Param(name).Len(), GP64()) }

// stride reads a parameter that counts elements, and returns it in bytes.
func stride(name string) reg.Register {
	r := word(name)
	SHLQ(U8(2), r)
	return r
}

// broadcast reads a float32 parameter into every lane.
func (s isa) broadcast(name string) reg.VecVirtual {
	v := s.vec()
	VBROADCASTSS(argument(name), v)
	return v
}

func (s isa) splat(value float32) reg.VecVirtual {
	v := s.vec()
	VMOVUPS(constant(value), v)
	return v
}

func clone(r reg.Register) reg.Register {
	c := GP64()
	MOVQ(r, c)
	return c
}

// A cursor is the position of one vector within equally long slices.
type cursor struct {
	isa     isa
	index   reg.Register
	ahead   int // vectors past index
	partial bool
}

func (c cursor) at(slice reg.Register) Mem {
	return Mem{Base: slice, Index: c.index, Scale: 4, Disp: 4 * c.isa.lanes * c.ahead}
}

func (c cursor) load(slice reg.Register) reg.VecVirtual {
	v := c.isa.vec()
	c.isa.load(c.at(slice), v, c.partial)
	return v
}

func (c cursor) store(v Op, slice reg.Register) {
	c.isa.store(v, c.at(slice), c.partial)
}

// pad gives value to the lanes of v that lie past the end of the slices.
func (c cursor) pad(v Op, value float32) {
	if c.partial {
		c.isa.pad(v, value)
	}
}

// each runs body on every vector of n elements. It needs setMask(n) first.
func (s isa) each(n reg.Register, body func(cursor)) {
	s.eachUnrolled(n, []int{1}, body)
}

// eachUnrolled is each with one loop for every step, given in vectors. The last must be 1.
func (s isa) eachUnrolled(n reg.Register, steps []int, body func(cursor)) {
	index := GP64()
	XORQ(index, index)
	for _, step := range steps {
		end, loop := clone(n), label("loop")
		ANDQ(I32(-step*s.lanes), end)
		CMPQ(index, end)
		unless(JGE, func() {
			Label(loop)
			for ahead := range step {
				body(cursor{isa: s, index: index, ahead: ahead})
			}
			ADDQ(U8(step*s.lanes), index)
			CMPQ(index, end)
			JL(LabelRef(loop))
		})
	}
	CMPQ(index, n)
	unless(JGE, func() { body(cursor{isa: s, index: index, partial: true}) })
}

// span returns the length of the named slice, ready to be given to each.
func (s isa) span(name string) reg.Register {
	n := length(name)
	s.setMask(n)
	return n
}
