package api

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json"

	"github.com/dray-fleet/dray/internal/certs"
	"github.com/dray-fleet/dray/live/dashboard"
)

// guard turns away strangers, other sites' pages, and more than the service can take.
func guard(next http.Handler, token string) http.Handler {
	origins, uploads, want := http.NewCrossOriginProtection(), make(gate, MaxUploads), sha256.Sum256([]byte(token))
	hasToken := func(r *http.Request) bool {
		scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		got := sha256.Sum256([]byte(given))
		return strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare(got[:], want[:]) == 1
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		joinRepeats(r.URL)
		public := r.URL.Path == "/healthz" || r.URL.Path == "/readyz" || dashboard.Serves(r.URL.Path)
		site := r.Header.Get("Sec-Fetch-Site")
		switch {
		// A page that has pointed its own name at this machine still sends that name. It has no token to send.
		case token == "" && !certs.Loopback((&url.URL{Host: r.Host}).Hostname()):
			refuse(w, http.StatusForbidden, "without a token, the service answers only to localhost and loopback addresses")
		case origins.Check(r) != nil, !public && (site == "cross-site" || site == "same-site"):
			refuse(w, http.StatusForbidden, "another site's page may not use this service")
		case token != "" && !public && !hasToken(r):
			header.Set("WWW-Authenticate", "Bearer")
			refuse(w, http.StatusUnauthorized, "send the service's token as Authorization: Bearer TOKEN")
		case strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/"):
			refuse(w, http.StatusUnsupportedMediaType, "send the file itself as the body, as curl's --data-binary does, and not in a form")
		case r.ContentLength > MaxUploadBytes:
			refuse(w, http.StatusRequestEntityTooLarge, fmt.Sprintf("the body has %d bytes; the limit is %d", r.ContentLength, MaxUploadBytes))
		case r.ContentLength <= MaxBodyBytes && r.ContentLength >= 0:
			next.ServeHTTP(w, r)
		case uploads.enter():
			defer uploads.leave()
			next.ServeHTTP(w, r)
		default:
			refuse(w, http.StatusTooManyRequests, fmt.Sprintf("the limit is %d large or chunked bodies at once", MaxUploads))
		}
	})
}

// joinRepeats makes status=a&status=b into status=a,b, since huma would read only the first.
func joinRepeats(u *url.URL) {
	if !strings.Contains(u.RawQuery, "&") {
		return
	}
	query := u.Query()
	for key, values := range query {
		query.Set(key, strings.Join(values, ","))
	}
	u.RawQuery = query.Encode()
}

// refuse answers with an error in the form of huma's.
func refuse(w http.ResponseWriter, status int, detail string) {
	if status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "1")
	}
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(status)
	_ = json.MarshalWrite(w, huma.NewError(status, detail)) // The client has gone.
}

var errCrowded = errors.New("too many at once")

// A gate lets so many in at once, and turns the rest away.
type gate chan struct{}

func (g gate) enter() bool {
	select {
	case g <- struct{}{}:
		return true
	default:
		return false
	}
}

func (g gate) leave() { <-g }
