package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// normEpsilon matches the constant of the same name in package nn.
const normEpsilon = 1e-5

func (s isa) layerNorm() {
	s.function("layerNorm", "func(out, unit, x, gain, bias []float32, share float32) float32", func() {
		out, unit, x, gain, bias := base("out"), base("unit"), base("x"), base("gain"), base("bias")
		n, share := s.span("x"), s.broadcast("share")
		mean := s.total(n, func(at cursor, sum Op) { VADDPS(at.load(x), sum, sum) })
		VMULPS(share, mean, mean)
		centred := func(at cursor) Op {
			v := at.load(x)
			VSUBPS(mean, v, v)
			return v
		}
		factor := s.total(n, func(at cursor, sum Op) {
			v := centred(at)
			at.pad(v, 0)
			VFMADD231PS(v, v, sum)
		})
		VFMADD213PS(constant(normEpsilon), share, factor)
		VSQRTPS(factor, factor)
		VDIVPS(factor, s.splat(1), factor)
		s.each(n, func(at cursor) {
			v := centred(at)
			VMULPS(factor, v, v)
			at.store(v, unit)
			VFMADD213PS(at.load(bias), at.load(gain), v)
			at.store(v, out)
		})
		VMOVSS(factor.AsX(), address(ReturnIndex(0)))
	})
}

func (s isa) layerNormGrad() {
	s.function("layerNormGrad", "func(dIn, dGain, dOut, unit, gain []float32, share, factor float32)", func() {
		dIn, dGain, dOut, unit, gain := base("dIn"), base("dGain"), base("dOut"), base("unit"), base("gain")
		n, share, factor := s.span("dIn"), s.broadcast("share"), s.broadcast("factor")
		mean := s.total(n, func(at cursor, sum Op) {
			d, g := at.load(dOut), at.load(dGain)
			VFMADD231PS(at.load(unit), d, g)
			at.store(g, dGain)
			VMULPS(at.load(gain), d, d)
			at.store(d, dIn)
			VADDPS(d, sum, sum)
		})
		VMULPS(share, mean, mean)
		along := s.sumOfProducts(n, dIn, unit)
		VMULPS(share, along, along)
		s.each(n, func(at cursor) {
			d := at.load(dIn)
			VSUBPS(mean, d, d)
			VFNMADD231PS(at.load(unit), along, d)
			VMULPS(factor, d, d)
			at.store(d, dIn)
		})
	})
}
