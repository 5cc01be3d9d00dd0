package nn

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/nlpodyssey/safetensors"
)

const (
	// extraPrefix sets a file's vectors apart from its weights.
	extraPrefix = "extra."
	// maxHeader bounds what a file's JSON header can make the parser allocate.
	maxHeader = 4 << 20
)

// A Vector is a named list of numbers that is stored beside the weights.
type Vector struct {
	Name string
	Data []float32
}

// Encode returns a safetensors file of the weights, in PyTorch's names and shapes,
// and of any extra vectors, as "extra." and their name. Equal arguments give equal
// bytes. It refuses NaN and infinity, so that what it writes can be read.
func Encode(layout *Layout, weights []float32, metadata map[string]string, extra ...Vector) ([]byte, error) {
	if len(weights) != layout.size {
		return nil, fmt.Errorf("have %d weights for a network of %d", len(weights), layout.size)
	}
	views := map[string]safetensors.TensorView{}
	put := func(name string, shape []int, values []float32) error {
		if _, ok := views[name]; ok {
			return fmt.Errorf("two tensors named %q", name)
		}
		if err := checkFinite(name, values); err != nil {
			return err
		}
		data := make([]byte, 0, 4*len(values))
		for _, v := range values {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(v))
		}
		var err error
		views[name], err = safetensors.NewTensorView(safetensors.F32, fileShape(shape), data)
		return err
	}
	for _, t := range layout.tensors {
		values := weights[t.from:t.to]
		if len(t.shape) == 2 {
			values = transposed(NewMatrix(t.shape[1], t.shape[0], values))
		}
		if err := put(t.name, t.shape, values); err != nil {
			return nil, err
		}
	}
	for _, v := range extra {
		if err := put(extraPrefix+v.Name, []int{len(v.Data)}, v.Data); err != nil {
			return nil, err
		}
	}
	// The library sorts tensors by name, and encoding/json sorts the metadata.
	data, err := safetensors.Serialize(views, metadata)
	if err != nil {
		return nil, fmt.Errorf("encoding safetensors: %w", err)
	}
	return data, checkHeader(data)
}

// A File is a decoded safetensors file.
type File struct {
	Metadata map[string]string
	tensors  safetensors.SafeTensors
}

// Decode reads a safetensors file. The result refers to data.
func Decode(data []byte) (*File, error) {
	if err := checkHeader(data); err != nil {
		return nil, err
	}
	// Only this call gives the metadata, and only the next one the tensors.
	_, header, err := safetensors.ReadMetadata(data)
	if err != nil {
		return nil, fmt.Errorf("truncated or damaged safetensors file: %w", err)
	}
	tensors, err := safetensors.Deserialize(data)
	if err != nil {
		return nil, fmt.Errorf("damaged safetensors file: %w", err)
	}
	return &File{Metadata: header.Metadata(), tensors: tensors}, nil
}

func checkHeader(data []byte) error {
	const prefix = 8
	if len(data) <= prefix {
		return fmt.Errorf("truncated safetensors file: only %d bytes", len(data))
	}
	switch n := binary.LittleEndian.Uint64(data); {
	case data[prefix] != '{':
		return errors.New("not a safetensors file: it has no JSON header")
	case n > maxHeader:
		return fmt.Errorf("safetensors header of %d bytes is over the limit of %d", n, maxHeader)
	case n > uint64(len(data)-prefix):
		return fmt.Errorf("truncated safetensors file: %d bytes cannot hold its header of %d", len(data), n)
	}
	return nil
}

// Weights returns the file's weights in the given layout. Apart from extra
// vectors, the file must hold exactly the layout's tensors, all finite.
func (f *File) Weights(layout *Layout) ([]float32, error) {
	// A layout may have been built from the file's metadata, so nothing is
	// allocated on its word alone.
	var weights []float32
	known := map[string]bool{}
	for _, t := range layout.tensors {
		values, err := f.read(t.name, t.shape)
		if err != nil {
			return nil, err
		}
		if len(t.shape) == 2 {
			values = transposed(NewMatrix(t.shape[0], t.shape[1], values))
		}
		weights, known[t.name] = append(weights, values...), true
	}
	for _, name := range f.tensors.Names() {
		if !known[name] && !strings.HasPrefix(name, extraPrefix) {
			return nil, fmt.Errorf("tensor %q is not part of the network", name)
		}
	}
	// The allocator starts a whole number of cache lines on one.
	return append(make([]float32, 0, roundUp(len(weights), cacheLine)), weights...), nil
}

// Vector returns the extra vector of that name.
func (f *File) Vector(name string) ([]float32, error) {
	view, _ := f.tensors.Tensor(extraPrefix + name)
	return f.read(extraPrefix+name, []int{len(view.Data()) / 4})
}

// Restore overwrites each vector with the extra vector of its name, which must be as long.
func (f *File) Restore(vectors ...Vector) error {
	for _, v := range vectors {
		values, err := f.read(extraPrefix+v.Name, []int{len(v.Data)})
		if err != nil {
			return err
		}
		copy(v.Data, values)
	}
	return nil
}

func (f *File) read(name string, shape []int) ([]float32, error) {
	view, ok := f.tensors.Tensor(name)
	switch {
	case !ok:
		return nil, fmt.Errorf("tensor %q is missing", name)
	case view.DType() != safetensors.F32:
		return nil, fmt.Errorf("tensor %q has type %v, want F32", name, view.DType())
	case !slices.Equal(view.Shape(), fileShape(shape)):
		return nil, fmt.Errorf("tensor %q has shape %v, want %v", name, view.Shape(), shape)
	}
	data := view.Data()
	values := make([]float32, len(data)/4)
	for i := range values {
		values[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:]))
	}
	if err := checkFinite(name, values); err != nil {
		return nil, err
	}
	return values, nil
}

func checkFinite(name string, values []float32) error {
	for i, v := range values {
		if math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) {
			return fmt.Errorf("tensor %q holds %v at element %d", name, v, i)
		}
	}
	return nil
}

func fileShape(shape []int) []uint64 {
	sides := make([]uint64, len(shape))
	for i, side := range shape {
		sides[i] = uint64(side)
	}
	return sides
}

func transposed(m Matrix) []float32 {
	data := make([]float32, m.Rows*m.Cols)
	transpose(NewMatrix(m.Cols, m.Rows, data), m)
	return data
}
