package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// negligible matches the constant of the same name in package nn.
const negligible = 1e-30

func (s isa) dot() {
	s.function("dot", "func(x, y []float32) float32", func() {
		sum := s.sumOfProducts(s.span("x"), base("x"), base("y"))
		VMOVSS(sum.AsX(), address(ReturnIndex(0)))
	})
}

func (s isa) axpy() {
	s.function("axpy", "func(y []float32, alpha float32, x []float32)", func() {
		y, x, alpha := base("y"), base("x"), s.broadcast("alpha")
		s.each(s.span("y"), func(at cursor) {
			sum := at.load(y)
			VFMADD231PS(at.load(x), alpha, sum)
			at.store(sum, y)
		})
	})
}

func (s isa) scale() {
	s.function("scale", "func(x []float32, alpha float32)", func() {
		x, alpha := base("x"), s.broadcast("alpha")
		s.each(s.span("x"), func(at cursor) { at.multiply(x, alpha) })
	})
}

func (c cursor) multiply(slice reg.Register, factor Op) {
	v := c.load(slice)
	VMULPS(factor, v, v)
	c.store(v, slice)
}

func (s isa) reluGrad() {
	s.function("reluGrad", "func(dIn, dOut, out []float32)", func() {
		dIn, dOut, out, zero := base("dIn"), base("dOut"), base("out"), s.splat(0)
		s.each(s.span("dIn"), func(at cursor) {
			d := at.load(dOut)
			s.keepIf(d, at.load(out), notLessOrEq, zero)
			at.store(d, dIn)
		})
	})
}

// decay sets a moment to keep*moment + fresh, flushed to zero if negligible, and returns it.
func (c cursor) decay(moment reg.Register, keep, fresh Op) reg.VecVirtual {
	m, size := c.load(moment), c.isa.vec()
	VFMADD213PS(fresh, keep, m)
	VANDPS(constant(math.Float32frombits(math.MaxInt32)), m, size)
	c.isa.keepIf(m, size, notLess, constant(negligible))
	c.store(m, moment)
	return m
}

// descend subtracts rate*step from the weights.
func (c cursor) descend(weights reg.Register, rate, step Op) {
	w := c.load(weights)
	VFNMADD231PS(step, rate, w)
	c.store(w, weights)
}

// spread folds the gradient g into its mean square, and returns sqrt(mean square) + epsilon.
func (c cursor) spread(square reg.Register, g, keep, take, epsilon Op) reg.VecVirtual {
	v := c.isa.vec()
	VMULPS(g, take, v)
	VMULPS(g, v, v)
	VSQRTPS(c.decay(square, keep, v), v)
	VADDPS(epsilon, v, v)
	return v
}

func (s isa) adam() {
	s.function("adam", "func(w, grad, mean, square []float32, rate, keep1, take1, keep2, take2, epsilon float32)", func() {
		w, grad, mean, square := base("w"), base("grad"), base("mean"), base("square")
		rate, epsilon := s.broadcast("rate"), s.broadcast("epsilon")
		keep1, take1 := s.broadcast("keep1"), s.broadcast("take1")
		keep2, take2 := s.broadcast("keep2"), s.broadcast("take2")
		s.each(s.span("w"), func(at cursor) {
			g := at.load(grad)
			step := at.spread(square, g, keep2, take2, epsilon)
			VMULPS(take1, g, g)
			VDIVPS(step, at.decay(mean, keep1, g), step)
			at.descend(w, rate, step)
		})
	})
}

func (s isa) sgd() {
	s.function("sgd", "func(w, grad, velocity []float32, rate, momentum float32)", func() {
		w, grad, velocity := base("w"), base("grad"), base("velocity")
		rate, momentum := s.broadcast("rate"), s.broadcast("momentum")
		s.each(s.span("w"), func(at cursor) {
			at.descend(w, rate, at.decay(velocity, momentum, at.load(grad)))
		})
	})
}

func (s isa) rmsprop() {
	s.function("rmsprop", "func(w, grad, square []float32, rate, keep, take, epsilon float32)", func() {
		w, grad, square := base("w"), base("grad"), base("square")
		rate, epsilon := s.broadcast("rate"), s.broadcast("epsilon")
		keep, take := s.broadcast("keep"), s.broadcast("take")
		s.each(s.span("w"), func(at cursor) {
			g := at.load(grad)
			VDIVPS(at.spread(square, g, keep, take, epsilon), g, g)
			at.descend(w, rate, g)
		})
	})
}
