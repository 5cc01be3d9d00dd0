package roads

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// maxPause bounds the wait before a retry, whatever the server asks for.
const maxPause = time.Minute

// A ServerError is a failure of the server or of the way to it, not of the input.
// It quotes nothing that the server wrote, which might repeat a secret of the URL.
type ServerError struct {
	Host, Problem string
	// Attempts counts the requests that were made.
	Attempts int

	// passing marks a fault that a retry may cure, after at least wait.
	passing bool
	wait    time.Duration
}

func (e *ServerError) Error() string {
	text := fmt.Sprintf("OSRM at %s %s", e.Host, e.Problem)
	if e.Attempts > 1 {
		text += fmt.Sprintf(" (tried %d times)", e.Attempts)
	}
	return text
}

// A client makes requests to the table service.
type client struct {
	*OSRM
	base *url.URL
	http *http.Client
}

var profileName = regexp.MustCompile(`^[a-zA-Z0-9][a-zA-Z0-9_.-]*$`)

func newClient(o *OSRM) (*client, error) {
	base, err := url.Parse(strings.TrimSpace(o.URL))
	// An @ past the host means that a password with a bare / or # was taken for the host and port.
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Hostname() == "" ||
		base.User == nil && strings.Contains(o.URL, "@") {
		return nil, errors.New("OSRM's URL must be like http://localhost:5000, with any special characters in a password or key percent-encoded")
	}
	if !profileName.MatchString(o.Profile) {
		return nil, fmt.Errorf("OSRM's profile is %.64q; it must be a name such as driving", o.Profile)
	}
	return &client{o, base.JoinPath("table", "v1", o.Profile), &http.Client{
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: o.Parallel},
		// A redirect would take the places, and any key, to a server that nobody named.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// identity is equal for clients that get the same answers. It may hold secrets.
func (c *client) identity() string {
	u := *c.base
	u.User = nil
	return u.String()
}

// address returns the request for a span. A position at both ends is sent twice,
// which also meets OSRM's demand for two coordinates at least.
func (c *client) address(sp span) string {
	var coordinates, numbers []string
	for i, p := range sp.positions() {
		lat, lon := p.degrees()
		coordinates, numbers = append(coordinates, fmt.Sprintf("%.6f,%.6f", lon, lat)), append(numbers, strconv.Itoa(i))
	}
	u := c.base.JoinPath(strings.Join(coordinates, ";"))
	if u.RawQuery != "" {
		u.RawQuery += "&"
	}
	u.RawQuery += fmt.Sprintf("sources=%s&destinations=%s&annotations=duration,distance&generate_hints=false",
		strings.Join(numbers[:len(sp.From)], ";"), strings.Join(numbers[len(sp.From):], ";"))
	return u.String()
}

// fetch returns the block for a span, trying again after faults that may pass.
func (c *client) fetch(ctx context.Context, sp span) (*block, error) {
	for attempt := 1; ; attempt++ {
		b, err := c.try(ctx, sp)
		failure, ok := errors.AsType[*ServerError](err)
		switch {
		case !ok:
			return b, err
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case !failure.passing || attempt > c.Retries:
			failure.Host, failure.Attempts = c.base.Host, attempt
			return nil, failure
		}
		select {
		case <-time.After(min(max(c.Pause<<(attempt-1), failure.wait), maxPause)):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

func (c *client) try(ctx context.Context, sp span) (*block, error) {
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.address(sp), nil)
	if err != nil {
		return nil, errors.New("OSRM's URL does not make a valid request")
	}
	request.Header.Set("User-Agent", "dray")
	response, err := c.http.Do(request)
	if err != nil {
		return nil, c.broken(err)
	}
	defer response.Body.Close() //nolint:errcheck // it is only read
	// This leaves room for an answer that a proxy has indented.
	limit := int64(1<<16 + 2048*(len(sp.From)+len(sp.To)) + 128*len(sp.From)*len(sp.To))
	body, err := io.ReadAll(io.LimitReader(response.Body, limit+1))
	switch status := response.StatusCode; {
	case status != http.StatusOK && status != http.StatusBadRequest:
		return nil, statusError(response)
	case err != nil:
		return nil, c.broken(err)
	case int64(len(body)) > limit:
		return nil, &ServerError{Problem: fmt.Sprintf("sent over %d bytes for a table of %d by %d", limit, len(sp.From), len(sp.To))}
	}
	return readAnswer(body, sp)
}

// broken explains a request that got no whole answer. Only errors that cannot
// hold the URL are quoted.
func (c *client) broken(err error) *ServerError {
	if errors.Is(err, context.DeadlineExceeded) {
		return &ServerError{Problem: fmt.Sprintf("did not answer within %v", c.Timeout), passing: true}
	}
	if cause, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return &ServerError{Problem: fmt.Sprintf("is not trusted: %v", cause)}
	}
	if errors.Is(err, http.ErrSchemeMismatch) {
		return &ServerError{Problem: "speaks http, not https"}
	}
	if cause, ok := errors.AsType[*net.OpError](err); ok {
		return &ServerError{Problem: fmt.Sprintf("cannot be reached: %v", cause), passing: true}
	}
	return &ServerError{Problem: "broke off its answer", passing: true}
}

func statusError(response *http.Response) *ServerError {
	status := response.StatusCode
	e := &ServerError{Problem: strings.TrimSpace(fmt.Sprintf("answered %d %s", status, http.StatusText(status)))}
	switch {
	case status >= 500 || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout:
		seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16)
		e.passing, e.wait = true, time.Duration(seconds)*time.Second
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		e.Problem += "; check the password or key in the URL"
	case status == http.StatusRequestURITooLong:
		e.Problem += "; lower the table size"
	case status/100 == 3:
		e.Problem += "; redirects are not followed, so give the final URL"
	default:
		e.Problem += "; " + checkURL
	}
	return e
}
