package crawlertest

import (
	"crypto/rand"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// requestID is replaced in a page's body by a new id for each request.
const requestID = "{{request-id}}"

func withRequestID(body string) string {
	if !strings.Contains(body, requestID) {
		return body
	}
	return strings.ReplaceAll(body, requestID, rand.Text())
}

// StandIn returns what a site sends with status 200 in place of any page, such as a
// maintenance notice. Each answer has a request id of its own after the text.
func StandIn(title, text string, links ...string) Page {
	return HTML(title, text+" Request ID: "+requestID, links...)
}

// Challenge returns the stand-in of a bot check.
func Challenge() Page {
	return StandIn("Just a moment...", "Enable JavaScript and cookies to continue.")
}

// SignIn returns the stand-in for pages that have become private.
func SignIn() Page {
	p := HTML("Sign in", "Please sign in to see this page.")
	p.Body = strings.Replace(p.Body, "</body>", `<form method="post"><input name="user"><input name="password" type="password"></form></body>`, 1)
	return p
}

// SoftNotFound returns a page that has status 200, and says that there is none.
func SoftNotFound() Page {
	return HTML("404 Not Found", "The requested URL was not found on this server.")
}

// TemporaryRedirect returns a page that redirects with status 302.
func TemporaryRedirect(to string) Page {
	return Page{Status: http.StatusFound, Header: http.Header{"Location": {to}}}
}

// Throttle returns the fault of a rate limiter, which answers with a status such as
// 429 or 403, and asks to wait.
func Throttle(status int, wait time.Duration) Fault {
	return Fault{Answer: new(Page{Status: status}.WithHeader("Retry-After", strconv.Itoa(int(wait.Seconds()))))}
}
