package nn

// A Loss returns the cost of one prediction and its derivative by the prediction.
// For PyTorch's mean over a batch, divide both by the batch's size.
type Loss func(prediction, target float32) (loss, slope float32)

// MSE is the squared error.
func MSE(prediction, target float32) (loss, slope float32) {
	d := prediction - target
	return d * d, 2 * d
}

// SmoothL1 is half the squared error up to an error of 1, and linear beyond.
func SmoothL1(prediction, target float32) (loss, slope float32) {
	d := prediction - target
	slope = max(-1, min(d, 1))
	return slope * (d - slope/2), slope
}
