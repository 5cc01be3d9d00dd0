package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// expCutoff matches the constant of the same name in package nn.
const expCutoff = -64

// exp returns e^x for x <= 0, as 2^n * 2^f with n whole and |f| <= 1/2.
// Six Taylor terms give 2^f to about one part in ten million.
func (s isa) exp(x Op) reg.VecVirtual {
	// Adding this rounds to a whole number, and leaves n's biased exponent in the low bits.
	const rounder = 3<<22 + 127
	const degree = 6
	term := func(i int) float32 {
		return float32(math.Pow(math.Ln2, float64(i)) / math.Gamma(float64(i+1)))
	}
	f, n, power := s.vec(), s.vec(), s.vec()
	VMULPS(constant(math.Log2E), x, f)
	shift := s.splat(rounder)
	VADDPS(shift, f, power)
	VSUBPS(shift, power, n)
	VSUBPS(n, f, f)
	VPSLLD(U8(23), power, power)
	y := s.splat(term(degree))
	for i := degree - 1; i >= 0; i-- {
		VFMADD213PS(constant(term(i)), f, y)
	}
	VMULPS(power, y, y)
	s.keepIf(y, x, notLess, constant(expCutoff))
	return y
}

// A sweep visits every vector of one softmax, or of one softmax a lane.
type sweep func(visit func(at cursor, x reg.Register))

// normalise emits the three passes of a softmax. Between them it calls combine,
// which merges the lanes if they belong together.
func (s isa) normalise(over sweep, combine func(v Op, op func(...Op))) {
	logits := func(at cursor, x reg.Register) reg.VecVirtual {
		v := at.load(x)
		at.pad(v, float32(math.Inf(-1)))
		return v
	}
	// A finite start keeps logits that are all -Inf from giving NaN.
	top := s.splat(-math.MaxFloat32)
	over(func(at cursor, x reg.Register) { VMAXPS(logits(at, x), top, top) })
	combine(top, VMAXPS)

	sum := s.splat(0)
	over(func(at cursor, x reg.Register) {
		v := logits(at, x)
		VSUBPS(top, v, v)
		y := s.exp(v)
		VADDPS(y, sum, sum)
		at.store(y, x)
	})
	combine(sum, VADDPS)

	// The sum is at least 1, or else 0.
	one := s.splat(1)
	VMAXPS(sum, one, sum)
	VDIVPS(sum, one, sum)
	over(func(at cursor, x reg.Register) { at.multiply(x, sum) })
}

func (s isa) softmax() {
	s.function("softmax", "func(x []float32)", func() {
		x, n := base("x"), s.span("x")
		s.normalise(func(visit func(cursor, reg.Register)) {
			s.each(n, func(at cursor) { visit(at, x) })
		}, s.reduce)
	})
}

// eachColumns runs body on every vector's worth of a dense matrix's columns.
// Its down function visits the rows, moving copies of the given pointers along.
func (s isa) eachColumns(body func(at cursor, down func(visit func(rows ...reg.Register), tops ...reg.Register))) {
	cols, step := word("cols"), stride("cols")
	s.setMask(cols)
	down := func(visit func(...reg.Register), tops ...reg.Register) {
		var rows []reg.Register
		for _, top := range tops {
			rows = append(rows, clone(top))
		}
		repeat(argument("rows"), func() {
			visit(rows...)
			for _, row := range rows {
				ADDQ(step, row)
			}
		})
	}
	s.each(cols, func(at cursor) { body(at, down) })
}

func (s isa) softmaxColumns() {
	s.function("softmaxColumns", "func(x []float32, rows, cols int)", func() {
		x := base("x")
		s.eachColumns(func(at cursor, down func(func(...reg.Register), ...reg.Register)) {
			s.normalise(func(visit func(cursor, reg.Register)) {
				down(func(row ...reg.Register) { visit(at, row[0]) }, x)
			}, func(Op, func(...Op)) {})
		})
	})
}

func (s isa) softmaxColumnsGrad() {
	s.function("softmaxColumnsGrad", "func(d, p []float32, rows, cols int)", func() {
		d, p := base("d"), base("p")
		s.eachColumns(func(at cursor, down func(func(...reg.Register), ...reg.Register)) {
			mean := s.splat(0)
			down(func(row ...reg.Register) { VFMADD231PS(at.load(row[0]), at.load(row[1]), mean) }, d, p)
			down(func(row ...reg.Register) {
				v := at.load(row[0])
				VSUBPS(mean, v, v)
				VMULPS(at.load(row[1]), v, v)
				at.store(v, row[0])
			}, d, p)
		})
	})
}
