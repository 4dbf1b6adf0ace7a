package cluster

import (
	"net/http"
	"strconv"
	"sync/atomic"
	"time"
)

// brake holds back every request for as long as a 429 asks. client-go sends the
// refused request again, but would let the other workers go on meanwhile.
type brake struct{ until atomic.Pointer[time.Time] }

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func (b *brake) wrap(next http.RoundTripper) http.RoundTripper {
	return roundTripper(func(request *http.Request) (*http.Response, error) {
		if until := b.until.Load(); until != nil {
			select {
			case <-time.After(time.Until(*until)):
			case <-request.Context().Done():
			}
		}
		response, err := next.RoundTrip(request)
		if err == nil && response.StatusCode == http.StatusTooManyRequests {
			seconds, err := strconv.Atoi(response.Header.Get("Retry-After"))
			if err != nil {
				seconds = 1
				response.Header.Set("Retry-After", "1") // or client-go does not try again
			}
			until := time.Now().Add(time.Duration(seconds) * time.Second)
			b.until.Store(&until)
		}
		return response, err
	})
}
