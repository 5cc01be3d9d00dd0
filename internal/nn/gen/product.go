package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These match the constants of the same names in package nn.
const (
	tileRows   = 6
	rowVectors = 8
)

// tileVectors is the widest tile that fits: each of its columns takes tileRows
// sums and a vector of b, and two registers go to an element of a and the mask.
func (s isa) tileVectors() int {
	return (s.registers - 2) / (tileRows + 1)
}

// tile emits the heart of the matrix product, with a loop for each shape of tile.
func (s isa) tile() {
	const signature = "func(c, a, b, start *float32, cRow, aRow, aCol, bRow, startRow, depth, rows, cols, count int, relu bool)"
	s.function("tile", signature, func() {
		done := label("done")
		rows, cols := word("rows"), word("cols")
		for r := tileRows; r >= 1; r-- {
			widest := s.tileVectors()
			if r == 1 {
				widest = rowVectors
			}
			CMPQ(rows, U8(r))
			unless(JNE, func() { s.eachWidth(r, widest, cols, done, tileShape.emit) })
		}
		Label(done)
	})
}

// eachWidth emits a body for each tile of so many rows. The one that is cols wide runs, and goes on to done.
func (s isa) eachWidth(rows, widest int, cols reg.Register, done string, body func(tileShape)) {
	for v := widest; v >= 1; v-- {
		CMPQ(cols, U32(v*s.lanes))
		unless(JNE, func() {
			body(tileShape{s, rows, v, false})
			JMP(LabelRef(done))
		})
		CMPQ(cols, U32((v-1)*s.lanes))
		unless(JLE, func() {
			s.setMask(cols)
			body(tileShape{s, rows, v, true})
			JMP(LabelRef(done))
		})
	}
}

// A tileShape is a block of c that is summed in registers.
type tileShape struct {
	isa
	rows, vectors int
	ragged        bool // the last vector of each row is partial
}

func (t tileShape) sum(row, vector int) reg.Register { return t.physical(row*t.vectors + vector) }
func (t tileShape) spare(i int) reg.Register         { return t.physical(t.rows*t.vectors + i) }
func (t tileShape) partial(vector int) bool          { return t.ragged && vector == t.vectors-1 }

func (t tileShape) at(row reg.Register, vector int) Mem {
	return Mem{Base: row, Disp: 4 * t.lanes * vector}
}

func (t tileShape) eachSum(f func(sum reg.Register)) {
	for i := range t.rows * t.vectors {
		f(t.physical(i))
	}
}

// walk visits the tile's place in a matrix, and moves corner on to the next tile.
func (t tileShape) walk(corner reg.Register, rowStride string, visit func(sum reg.Register, at Mem, partial bool)) {
	step := stride(rowStride)
	for r := range t.rows {
		for v := range t.vectors {
			visit(t.sum(r, v), t.at(corner, v), t.partial(v))
		}
		if t.rows == 1 {
			LEAQ(t.at(corner, t.vectors), corner)
		} else {
			ADDQ(step, corner)
		}
	}
}

func (t tileShape) emit() {
	Commentf("%d rows by %d vectors", t.rows, t.vectors)
	c, a, b, start := word("c"), word("a"), word("b"), word("start")
	aRow, aCol, bRow := stride("aRow"), stride("aCol"), stride("bRow")
	repeat(argument("count"), func() {
		t.eachSum(func(sum reg.Register) { VXORPS(sum, sum, sum) })
		TESTQ(start, start)
		unless(JZ, func() {
			t.walk(start, "startRow", func(sum reg.Register, at Mem, partial bool) { t.load(at, sum, partial) })
		})

		t.multiply(a, clone(b), aRow, aCol, bRow)
		if t.rows == 1 {
			LEAQ(t.at(b, t.vectors), b)
		} else {
			for range t.rows {
				ADDQ(aRow, a)
			}
		}

		CMPB(argument("relu"), U8(0))
		unless(JE, func() {
			zero := t.spare(0)
			VXORPS(zero, zero, zero)
			t.eachSum(func(sum reg.Register) { VMAXPS(sum, zero, sum) })
		})
		t.walk(c, "cRow", func(sum reg.Register, at Mem, partial bool) { t.store(sum, at, partial) })
	})
}

// multiply adds the products in order of depth, so that no sum depends on the tile's shape.
func (t tileShape) multiply(a, b, aRow, aCol, bRow reg.Register) {
	// One pointer reaches three rows of a.
	thirds := []reg.Register{clone(a)}
	if t.rows > 3 {
		lower := GP64()
		LEAQ(Mem{Base: a, Index: aRow, Scale: 2}, lower)
		ADDQ(aRow, lower)
		thirds = append(thirds, lower)
	}
	element := t.spare(0)
	repeat(argument("depth"), func() {
		factors := make([]Op, t.vectors)
		for v := range factors {
			factors[v] = t.factor(b, v)
		}
		for r := range t.rows {
			at := Mem{Base: thirds[r/3]}
			if r%3 > 0 {
				at = at.Idx(aRow, uint8(r%3))
			}
			VBROADCASTSS(at, element)
			for v, factor := range factors {
				VFMADD231PS(factor, element, t.sum(r, v))
			}
		}
		for _, third := range thirds {
			ADDQ(aCol, third)
		}
		ADDQ(bRow, b)
	})
}

// factor returns a vector of a row of b: in a register, unless it is whole and used only once.
func (t tileShape) factor(b reg.Register, vector int) Op {
	register := t.spare(1)
	switch {
	case t.rows > 1:
		register = t.spare(1 + vector)
	case !t.partial(vector):
		return t.at(b, vector)
	}
	t.load(t.at(b, vector), register, t.partial(vector))
	return register
}

// dots emits the product with a single column.
func (s isa) dots() {
	s.function("dots", "func(c, a, b, start *float32, cRow, aRow, startRow, depth, rows int, relu bool)", func() {
		c, a, b, start := word("c"), word("a"), word("b"), word("start")
		cRow, aRow, startRow := stride("cRow"), stride("aRow"), stride("startRow")
		depth := word("depth")
		s.setMask(depth)
		zero := s.splat(0)
		repeat(argument("rows"), func() {
			total := s.sumOfProducts(depth, a, b).AsX()
			TESTQ(start, start)
			unless(JZ, func() {
				VADDSS(Mem{Base: start}, total, total)
				ADDQ(startRow, start)
			})
			CMPB(argument("relu"), U8(0))
			unless(JE, func() { VMAXSS(total, zero.AsX(), total) })
			VMOVSS(total, Mem{Base: c})
			ADDQ(cRow, c)
			ADDQ(aRow, a)
		})
	})
}

// sumOfProducts returns x·y in every lane.
func (s isa) sumOfProducts(n, x, y reg.Register) reg.VecVirtual {
	return s.total(n, func(at cursor, sum Op) { VFMADD231PS(at.load(x), at.load(y), sum) })
}

// total returns, in every lane, the sum of what add contributes for n elements.
// Separate partial sums hide the latency of an addition.
func (s isa) total(n reg.Register, add func(at cursor, sum Op)) reg.VecVirtual {
	sums := []reg.VecVirtual{s.splat(0), s.splat(0), s.splat(0), s.splat(0)}
	s.eachUnrolled(n, []int{len(sums), 1}, func(at cursor) { add(at, sums[at.ahead]) })
	VADDPS(sums[1], sums[0], sums[0])
	VADDPS(sums[3], sums[2], sums[2])
	VADDPS(sums[2], sums[0], sums[0])
	s.reduce(sums[0], VADDPS)
	return sums[0]
}

// transpose emits a kernel that both paths share, since it is bound by memory.
// It turns blocks of 8 rows by 4 columns, rows r and r+4 side by side in a register.
func transpose() {
	avx2.function("transpose", "func(dst, src *float32, dstRow, srcRow, blocks int)", func() {
		dst, src := word("dst"), word("src")
		dstRow, srcRow := stride("dstRow"), stride("srcRow")
		repeat(argument("blocks"), func() {
			row := clone(src)
			var in, pairs [4]reg.VecVirtual
			for r := range in {
				in[r], pairs[r] = YMM(), YMM()
				VMOVUPS(Mem{Base: row}, in[r].AsX())
				VINSERTF128(U8(1), Mem{Base: row, Index: srcRow, Scale: 4}, in[r], in[r])
				ADDQ(srcRow, row)
			}
			for half := range 2 {
				VUNPCKLPS(in[2*half+1], in[2*half], pairs[half])
				VUNPCKHPS(in[2*half+1], in[2*half], pairs[2+half])
			}
			for col := range 4 {
				out := YMM()
				VSHUFPS([]U8{0x44, 0xee}[col%2], pairs[col/2*2+1], pairs[col/2*2], out)
				VMOVUPS(out, Mem{Base: dst})
				ADDQ(dstRow, dst)
			}
			ADDQ(U8(16), src)
		})
	})
}
