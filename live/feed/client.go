package feed

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
)

// A Client calls a service over HTTP.
type Client struct {
	URL, Token string
	// HTTP may be nil.
	HTTP *http.Client
}

// A StatusError is a service's answer other than 2xx.
type StatusError struct {
	Status int    `json:"status"`
	Detail string `json:"detail"`
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("the service answered %d: %s", e.Status, cmp.Or(e.Detail, http.StatusText(e.Status)))
}

// tries is how often a request is made while the service says to come back later.
const tries = 60

// Call makes a request such as "POST /v1/orders", with a body and an answer in JSON. Either may be nil.
func (c *Client) Call(ctx context.Context, route string, body, answer any) error {
	var text []byte
	if body != nil {
		var err error
		if text, err = json.Marshal(body); err != nil {
			return err
		}
	}
	for try := 1; ; try++ {
		status, reply, err := c.send(ctx, route, text)
		switch later := status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable; {
		case err != nil:
			return err
		case status < 300 && answer != nil:
			return json.Unmarshal(reply, answer)
		case status < 300:
			return nil
		case !later || try == tries || !sleep(ctx, pause):
			refusal := &StatusError{Status: status}
			_ = json.Unmarshal(reply, refusal) // The status alone will do.
			return refusal
		}
	}
}

func (c *Client) send(ctx context.Context, route string, body []byte) (status int, reply []byte, err error) {
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(c.URL, "/")+path, bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	response, err := cmp.Or(c.HTTP, http.DefaultClient).Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close() //nolint:errcheck // It has been read.
	reply, err = io.ReadAll(response.Body)
	return response.StatusCode, reply, err
}
