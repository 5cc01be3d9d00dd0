package nn

// After a ReLU, a trained network's rows are often nine tenths zeros. A wide layer
// then does better to skip them than to multiply tiles. On the assembly paths both
// ways round alike, so the choice never shows in a result.

// wideLayer is the fewest inputs and outputs at which skipping pays.
const wideLayer = 128

// mostlyZeros judges by the first row.
func mostlyZeros(x *Matrix) bool {
	if active.addSeries == nil || x.Rows == 0 {
		return false
	}
	others := 0
	for _, value := range x.Row(0) {
		if value != 0 {
			others++
		}
	}
	return 3*others < x.Cols
}

// forwardThin sets out to the layer's output.
func (d *Dense) forwardThin(ws *Workspace, weights []float32, x, out Matrix) {
	x.mustBe(out.Rows, d.In)
	w := d.Weight(weights)
	list, terms := ws.terms.room(1, d.In)
	for i := range x.Rows {
		row := out.RowRange(i, i+1)
		copy(row.Data, d.Bias(weights))
		list[0] = series{to: int32(active.keepNonzero(terms, x.Row(i), 0))}
		addSeries(row, w, w, list, terms)
		if d.ReLU {
			rectify(row)
		}
	}
}
