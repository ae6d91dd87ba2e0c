package advice

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/crawler/internal/source"
	"github.com/spinne/spinne/internal/weburl"
)

const (
	// A source has little or nothing if it has no more than fewDocuments and some rule
	// keeps out twice as many URLs, or if a robots rule keeps out manyTimes as many.
	fewDocuments, manyTimes = 5, 10
	// manyLinks to another host are more than a page's usual nod to its makers.
	manyLinks = 5
	maxHosts  = 100
)

// obstacles counts the URLs that robots rules and the scope have kept out.
type obstacles struct {
	policy *source.Policy
	// startNoIndex says that a start page says noindex.
	startNoIndex                                   bool
	txt, noIndex, noFollow, excluded, narrow, deep examples
	// login is a start page that asks to sign in, or nil.
	login *page.Page
	// hosts has the URLs on other hosts, by their origins.
	hosts map[string]*examples
}

func newObstacles(policy *source.Policy) obstacles {
	return obstacles{policy: policy, hosts: map[string]*examples{}}
}

func (o *obstacles) add(p *page.Page) {
	url, scope := p.URL(), o.policy.Scope
	if p.Last.Sign == page.SignIn && o.policy.State.Starts[p.Key] {
		o.login = p
	}
	switch p.Outcome.Reason {
	case page.RobotsDisallowed:
		o.txt.add(p)
	case page.NoIndex:
		o.noIndex.add(p)
		o.startNoIndex = o.startNoIndex || o.policy.State.Starts[p.Key]
	case page.NoFollow:
		o.noFollow.add(p)
	case page.TooDeep:
		o.deep.add(p)
	case page.Excluded, page.FollowOnly:
		if scope.Exclude.MatchURL(url) || scope.FollowOnly.MatchURL(url) {
			o.excluded.add(p)
		}
	case page.OutOfScope:
		origin := weburl.Origin(url)
		if scope.OnHost(url) {
			o.narrow.add(p)
			return
		}
		if o.hosts[origin] == nil && len(o.hosts) < maxHosts {
			o.hosts[origin] = &examples{}
		}
		if host := o.hosts[origin]; host != nil {
			host.add(p)
		}
	}
}

func (o *obstacles) warnings(documents int) (warnings []string) {
	few := documents <= fewDocuments
	outnumber := func(e examples) bool { return few && e.count > 2*documents }
	dominates := func(e examples) bool { return outnumber(e) || e.count > manyTimes*documents }
	var causes, switches []string
	note := func(is bool, e examples, cause, name string) {
		if is {
			causes = append(causes, fmt.Sprintf(cause, counted(e.count, "URL"))+" (such as "+e.first.URL()+")")
			switches = append(switches, name+": true")
		}
	}
	note(dominates(o.txt), o.txt, "robots.txt forbids %s", "IgnoreTxt")
	note(dominates(o.noIndex) || (o.startNoIndex && o.noIndex.count > documents), o.noIndex, "noindex keeps out %s", "IgnoreNoIndex")
	note(dominates(o.noFollow) || (few && o.noFollow.count > 0 && documents <= 1), o.noFollow, "only nofollow links lead to %s", "IgnoreNoFollow")
	lead := "the source has " + counted(documents, "document") + ", and "
	if len(causes) > 0 {
		warnings = append(warnings, lead+strings.Join(causes, ", and ")+"; if the site is your own, set Robots{"+strings.Join(switches, ", ")+"}")
	}
	if o.login != nil && few {
		warnings = append(warnings, lead+"it starts at "+o.login.URL()+", which asks to sign in; give it a login with WithLogin")
	}
	if p := o.excluded.first; outnumber(o.excluded) {
		warnings = append(warnings, fmt.Sprintf("%spatterns keep out %d URLs, such as %s: %s; see Scope.Exclude and Scope.FollowOnly", lead, o.excluded.count, p.URL(), p.Outcome.Detail))
	}
	if p := o.narrow.first; outnumber(o.narrow) {
		setting := "widen Scope.Include"
		if o.policy.Scope.Include.Empty() {
			setting = "turn off Scope.BelowStartPaths, or start higher up"
		}
		warnings = append(warnings, fmt.Sprintf("%s%d URLs of the same site are out of scope, such as %s: %s; %s", lead, o.narrow.count, p.URL(), p.Outcome.Detail, setting))
	}
	if p := o.deep.first; outnumber(o.deep) {
		warnings = append(warnings, fmt.Sprintf("%s%d URLs are too deep, such as %s; raise Limits.Depth", lead, o.deep.count, p.URL()))
	}
	if origin, e := o.busiestHost(); outnumber(e) && e.count >= manyLinks {
		warnings = append(warnings, fmt.Sprintf("%s%d links lead to %s, which is out of scope; %s", lead, e.count, origin, ToInclude(origin)))
	}
	return warnings
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func (o *obstacles) busiestHost() (busiest string, most examples) {
	for origin, e := range o.hosts {
		if e.count > most.count || (e.count == most.count && origin < busiest) {
			busiest, most = origin, *e
		}
	}
	return busiest, most
}

// ToInclude says how to bring an origin into the scope.
func ToInclude(origin string) string {
	return fmt.Sprintf("to crawl that, start there, or have Scope.Include list `%s/.*` beside the source's own URLs", regexp.QuoteMeta(origin))
}

// ForStart returns the setting that would mend a start URL which leads to url, and
// fails there for a reason of the settings; or "".
func ForStart(url string, failure page.Outcome) string {
	switch failure.Reason {
	case page.RobotsDisallowed:
		return fmt.Sprintf("robots.txt forbids %s, where the source starts; if the site is your own, set Robots{IgnoreTxt: true}", url)
	case page.OutOfScope:
		return fmt.Sprintf("the source starts at %s, which is out of scope; %s", url, ToInclude(weburl.Origin(url)))
	}
	return ""
}
