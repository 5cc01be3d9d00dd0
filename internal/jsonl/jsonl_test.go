package jsonl_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/dray-fleet/dray/internal/jsonl"
)

func ExampleReader() {
	lines := jsonl.NewReader(strings.NewReader("{\"m\":1}\n\n{\"n\":2}\r\n{\"n\":\"3\"}"), 80)
	for {
		var message struct {
			N int64 `json:"n"`
		}
		err := lines.Read(&message)
		if errors.Is(err, io.EOF) {
			return
		}
		fmt.Println(message.N, err)
	}
	// Output:
	// 0 unknown key "/m"
	// 2 <nil>
	// 0 "/n" must be a whole number of at most 64 bits
}

func TestOnlyTheOverlongLineIsLost(t *testing.T) {
	const limit = 5000
	for _, length := range []int{4095, 4096, limit, limit + 1, 8191, 8192, 100_000} {
		lines := jsonl.NewReader(strings.NewReader(strings.Repeat(" ", length-1)+"1\n2\n"), limit)
		var n int
		if err := lines.Read(&n); errors.As(err, new(jsonl.LineError)) != (length > limit) {
			t.Errorf("a line of %d bytes gave %v", length, err)
		}
		if err := lines.Read(&n); err != nil || n != 2 {
			t.Errorf("the line after one of %d bytes gave %d, %v", length, n, err)
		}
	}
}
