package web

import (
	"context"
	"io"
	"net/http"
	"sync/atomic"
	"time"
)

// A Meter counts the bytes of the bodies that one fetch receives, as they are on
// the wire. The zero value is ready.
type Meter struct {
	bytes atomic.Int64
	// first is when the first of their headers came.
	first    atomic.Pointer[time.Time]
	unframed atomic.Bool
}

type meterKey struct{}

// Attach returns a context under which a [Client] reports to the meter.
func (m *Meter) Attach(ctx context.Context) context.Context {
	return context.WithValue(ctx, meterKey{}, m)
}

// Fallback counts a body that came from another fetcher than a [Client].
func (m *Meter) Fallback(body io.ReadCloser) io.ReadCloser {
	if m.first.Load() != nil {
		return body
	}
	return counted{body, m}
}

// Answered returns when the server first answered, or now. A fetch may take far
// longer, as when it renders the page.
func (m *Meter) Answered() time.Time {
	if first := m.first.Load(); first != nil {
		return *first
	}
	return time.Now()
}

// Bytes returns the count so far.
func (m *Meter) Bytes() int64 { return m.bytes.Load() }

// EndedByClosing reports whether nothing but the end of the connection ends the
// first body, so that it may be cut short without an error.
func (m *Meter) EndedByClosing() bool { return m.unframed.Load() }

func metered(ctx context.Context, res *http.Response) io.ReadCloser {
	m, ok := ctx.Value(meterKey{}).(*Meter)
	if !ok {
		return res.Body
	}
	if m.first.CompareAndSwap(nil, new(time.Now())) {
		m.unframed.Store(res.Close && res.ContentLength < 0 && len(res.TransferEncoding) == 0 && res.Header.Get("Content-Encoding") == "")
	}
	return counted{res.Body, m}
}

type counted struct {
	io.ReadCloser
	meter *Meter
}

func (c counted) Read(p []byte) (int, error) {
	n, err := c.ReadCloser.Read(p)
	c.meter.bytes.Add(int64(n))
	return n, err
}
