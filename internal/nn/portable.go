package nn

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
)

var portable = kernelSet{
	name:               "portable",
	keepNonzero:        keepNonzeroGo,
	dot:                dotGo,
	axpy:               axpyGo,
	scale:              scaleGo,
	reluGrad:           reluGradGo,
	adam:               adamGo,
	sgd:                sgdGo,
	rmsprop:            rmspropGo,
	softmax:            softmaxGo,
	softmaxColumns:     softmaxColumnsGo,
	softmaxColumnsGrad: softmaxColumnsGradGo,
	layerNorm:          layerNormGo,
	layerNormGrad:      layerNormGradGo,
}

// blasBlock is the side of the largest result that gonum computes without starting goroutines.
const blasBlock = 64

// runBLAS is the portable product. It transposes b itself, because gonum would
// take dot products, whose rounding depends on their alignment.
func (p *product) runBLAS(ws *Workspace) {
	c, a, b := p.c, p.a, p.b
	p.begin()
	if p.transposeB {
		b = ws.scratch(p.depth, c.Cols)
		transpose(b, p.b)
	}
	form, aRow := blas.NoTrans, a.Stride
	if p.transposeA {
		form, aRow = blas.Trans, 1
	}
	for i := 0; i < c.Rows; i += blasBlock {
		for j := 0; j < c.Cols; j += blasBlock {
			gonum.Implementation{}.Sgemm(form, blas.NoTrans, min(blasBlock, c.Rows-i), min(blasBlock, c.Cols-j), p.depth,
				1, a.Data[i*aRow:], a.Stride, b.Data[j:], b.Stride, 1, c.Data[i*c.Stride+j:], c.Stride)
		}
	}
	p.finish()
}

// begin sets c to its starting value.
func (p *product) begin() {
	if p.start.Data != nil {
		p.c.CopyFrom(p.start)
		return
	}
	for i := range p.c.Rows {
		clear(p.c.Row(i))
	}
}

// finish applies the ReLU, if there is one.
func (p *product) finish() {
	if p.relu {
		rectify(p.c)
	}
}

// keepNonzeroGo makes a term of each value but zero, for the rows from row on, and counts them.
// The terms must have room for all the values, and termSlack more.
func keepNonzeroGo(terms []term, values []float32, row uint32) (n int) {
	for i, value := range values {
		n = keep(terms, n, value, row+uint32(i))
	}
	return n
}

func dotGo(x, y []float32) float32 {
	var sum float64
	for i, v := range x {
		sum += float64(v) * float64(y[i])
	}
	return float32(sum)
}

func axpyGo(y []float32, alpha float32, x []float32) {
	for i, v := range x {
		y[i] += alpha * v
	}
}

func scaleGo(x []float32, alpha float32) {
	for i := range x {
		x[i] *= alpha
	}
}

// reluGradGo passes dOut on to dIn wherever the ReLU's output was positive.
func reluGradGo(dIn, dOut, out []float32) {
	for i, d := range dOut {
		if out[i] <= 0 {
			d = 0
		}
		dIn[i] = d
	}
}

// decay sets a moment to keep*moment + fresh, or zero if that is negligible, and returns it.
func decay(moment *float32, keep, fresh float32) float32 {
	m := keep**moment + fresh
	if math.Abs(float64(m)) < negligible {
		m = 0
	}
	*moment = m
	return m
}

func sqrt(x float32) float32 {
	return float32(math.Sqrt(float64(x)))
}

func adamGo(w, grad, mean, square []float32, rate, keep1, take1, keep2, take2, epsilon float32) {
	for i, g := range grad {
		w[i] -= rate * decay(&mean[i], keep1, take1*g) / (sqrt(decay(&square[i], keep2, take2*g*g)) + epsilon)
	}
}

func sgdGo(w, grad, velocity []float32, rate, momentum float32) {
	for i, g := range grad {
		w[i] -= rate * decay(&velocity[i], momentum, g)
	}
}

func rmspropGo(w, grad, square []float32, rate, keep, take, epsilon float32) {
	for i, g := range grad {
		w[i] -= rate * g / (sqrt(decay(&square[i], keep, take*g*g)) + epsilon)
	}
}

func softmaxGo(x []float32) {
	softmaxColumnsGo(x, len(x), 1)
}

// softmaxColumnsGo takes the softmax of each column of a matrix without gaps.
func softmaxColumnsGo(x []float32, rows, cols int) {
	for j := range cols {
		top := float32(-math.MaxFloat32)
		for i := range rows {
			top = max(top, x[i*cols+j])
		}
		var sum float32
		for i := range rows {
			v := &x[i*cols+j]
			if *v-top < expCutoff {
				*v = 0
			} else {
				*v = float32(math.Exp(float64(*v - top)))
			}
			sum += *v
		}
		for i := range rows {
			x[i*cols+j] /= max(sum, 1)
		}
	}
}

// softmaxColumnsGradGo turns d, the gradient of the probabilities p, into that of their logits.
func softmaxColumnsGradGo(d, p []float32, rows, cols int) {
	for j := range cols {
		var mean float32
		for at := j; at < rows*cols; at += cols {
			mean += d[at] * p[at]
		}
		for at := j; at < rows*cols; at += cols {
			d[at] = (d[at] - mean) * p[at]
		}
	}
}

// layerNormGo sets unit to x with mean 0 and variance 1, and out to unit*gain + bias.
// It takes 1/len(x) as share, and returns the factor by which x was scaled.
func layerNormGo(out, unit, x, gain, bias []float32, share float32) float32 {
	var sum float32
	for _, v := range x {
		sum += v
	}
	for i, v := range x {
		unit[i] = v - sum*share
	}
	factor := 1 / sqrt(dotGo(unit, unit)*share+normEpsilon)
	for i := range unit {
		unit[i] *= factor
		out[i] = unit[i]*gain[i] + bias[i]
	}
	return factor
}

// layerNormGradGo sets dIn and adds to dGain.
func layerNormGradGo(dIn, dGain, dOut, unit, gain []float32, share, factor float32) {
	for i, d := range dOut {
		dGain[i] += d * unit[i]
		dIn[i] = d * gain[i]
	}
	mean, along := dotGo(dOut, gain)*share, dotGo(dIn, unit)*share
	for i, u := range unit {
		dIn[i] = (dIn[i] - mean - along*u) * factor
	}
}
