package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The fields of a series and of a term, in bytes.
const (
	seriesRow, seriesFrom, seriesTo, seriesAhead, seriesSize = 0, 4, 8, 12, 16
	termRow, termFactor, termSize                            = 0, 4, 8
)

const (
	cacheLineBytes = 64
	// seriesVectors is the most sums in registers. With eight, any delay leaves the processor idle.
	seriesVectors = 12
)

// addSeries emits the product of a sparse matrix and a dense one.
func (s isa) addSeries() {
	const signature = "func(c, b, ahead *float32, list []struct{ row, from, to, ahead int32 }, terms []uint64, cRow, bRow, cols int)"
	s.function("addSeries", signature, func() {
		series, cRow := base("list"), stride("cRow")
		at := seriesCursor{series: series, terms: base("terms"), bRow: stride("bRow"), c: GP64(), b: GP64(), ahead: GP64()}
		repeat(address(Param("list").Len()), func() {
			MOVLQSX(at.field(seriesRow), at.c)
			IMULQ(cRow, at.c)
			ADDQ(argument("c"), at.c)
			MOVQ(argument("b"), at.b)
			MOVLQSX(at.field(seriesAhead), at.ahead)
			SHLQ(U8(2), at.ahead)
			ADDQ(argument("ahead"), at.ahead)

			left, next, done := word("cols"), label("next"), label("done")
			Label(next)
			CMPQ(left, U32(seriesVectors*s.lanes))
			unless(JLE, func() {
				at.emit(tileShape{s, 1, seriesVectors, false})
				SUBQ(U32(seriesVectors*s.lanes), left)
				JMP(LabelRef(next))
			})
			s.eachWidth(1, seriesVectors, left, done, at.emit)
			Label(done)
			ADDQ(U8(seriesSize), series)
		})
	})
}

// A seriesCursor is a series, and the column that it has reached in c, b and ahead.
type seriesCursor struct{ series, terms, bRow, c, b, ahead reg.Register }

func (at seriesCursor) field(offset int) Mem { return Mem{Base: at.series, Disp: offset} }

// emit adds the series to one tile of c, and moves on to the next.
func (at seriesCursor) emit(t tileShape) {
	Commentf("%d vectors", t.vectors)
	for v := range t.vectors {
		t.load(t.at(at.c, v), t.sum(0, v), t.partial(v))
		if line := t.at(at.ahead, v); line.Disp%cacheLineBytes == 0 {
			PREFETCHT1(line)
		}
	}
	i, end, row, loop := GP64(), GP64(), GP64(), label("loop")
	MOVLQSX(at.field(seriesFrom), i)
	MOVLQSX(at.field(seriesTo), end)
	CMPQ(i, end)
	unless(JGE, func() {
		Label(loop)
		MOVLQSX(Mem{Base: at.terms, Index: i, Scale: termSize, Disp: termRow}, row)
		VBROADCASTSS(Mem{Base: at.terms, Index: i, Scale: termSize, Disp: termFactor}, t.spare(0))
		IMULQ(at.bRow, row)
		ADDQ(at.b, row)
		for v := range t.vectors {
			VFMADD231PS(t.factor(row, v), t.spare(0), t.sum(0, v))
		}
		INCQ(i)
		CMPQ(i, end)
		JL(LabelRef(loop))
	})
	for v := range t.vectors {
		t.store(t.sum(0, v), t.at(at.c, v), t.partial(v))
	}
	for _, pointer := range []reg.Register{at.c, at.b, at.ahead} {
		LEAQ(t.at(pointer, t.vectors), pointer)
	}
}

// nonzeroLanes has eight bytes for each mask of zero lanes: the other lanes' numbers,
// placed so that they are in order once two vectors have been interleaved.
func nonzeroLanes() Mem {
	table := GLOBL("nonzeroLanes", RODATA|NOPTR)
	for zeros := range 1 << avx2.lanes {
		var entry uint64
		places := []int{0, 1, 4, 5, 2, 3, 6, 7}
		for lane := range avx2.lanes {
			if zeros>>lane&1 == 0 {
				entry, places = entry|uint64(lane)<<(8*places[0]), places[1:]
			}
		}
		DATA(8*zeros, U64(entry))
	}
	return table
}

// keepNonzero emits a kernel that both paths share, since most runs are short.
func keepNonzero() {
	s, lanes := avx2, nonzeroLanes()
	s.function("keepNonzero", "func(terms []uint64, values []float32, row uint32) int", func() {
		terms, values, table, n := base("terms"), base("values"), GP64(), GP64()
		row, zero := s.broadcast("row"), s.splat(0)
		LEAQ(lanes, table)
		XORQ(n, n)
		s.each(s.span("values"), func(at cursor) {
			v, rows, pairs, zeros := at.load(values), s.vec(), s.vec(), GP64()
			VPCMPEQD(zero, v, pairs)
			VMOVMSKPS(pairs, zeros.As32())
			VPMOVZXBD(Mem{Base: table, Index: zeros, Scale: 8}, rows)
			VPERMD(v, rows, v)
			VPADDD(row, rows, rows)
			for half, interleave := range []func(...Op){VPUNPCKLDQ, VPUNPCKHDQ} {
				interleave(v, rows, pairs)
				VMOVUPS(pairs, Mem{Base: terms, Index: n, Scale: termSize, Disp: 4 * s.lanes * half})
			}
			POPCNTQ(zeros, zeros)
			ADDQ(U8(s.lanes), n)
			SUBQ(zeros, n)
			VPADDD(constant(math.Float32frombits(uint32(s.lanes))), row, row)
		})
		Store(n, ReturnIndex(0))
	})
}
