package testenv

import (
	"net/http"
	"net/http/httptest"
	"strings"
)

// InMemory is a transport that hands every request to one handler, without a
// socket. The request's URL is absolute.
type InMemory http.HandlerFunc

// RoundTrip implements [http.RoundTripper].
func (h InMemory) RoundTrip(req *http.Request) (*http.Response, error) {
	if err := req.Context().Err(); err != nil {
		return nil, err
	}
	in := req.Clone(req.Context())
	if in.Body == nil {
		in.Body = http.NoBody
	}
	w := httptest.NewRecorder()
	h(w, in)
	if strings.HasPrefix(w.Header().Get("Content-Type"), "text/plain") && strings.HasPrefix(w.Body.String(), "<") {
		w.Result().Header.Set("Content-Type", "text/html") // sniffing knows few tags
	}
	res := w.Result()
	res.Request = req
	return res, nil
}
