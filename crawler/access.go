package crawler

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/spinne/spinne/acl"
	"github.com/spinne/spinne/crawler/internal/access"
)

func (c *Crawler) configureAccess(k *checker, cfg *config) {
	a := cfg.access
	rules, err := acl.NewRules(a.Rules...)
	if k.add("Access.Rules", err); err == nil && cfg.urls.LowercaseKeys {
		folded := slices.Clone(a.Rules)
		for i, r := range folded {
			if r.Pattern != "" && (r.Field == "" || strings.EqualFold(r.Field, acl.FieldURL)) {
				folded[i].Pattern = "(?i)" + r.Pattern
			}
		}
		rules, err = acl.NewRules(folded...)
		k.add("Access.Rules", err)
	}
	c.source.Access = access.Policy{
		Rules: rules, Default: acl.Public(), Explicit: a.Default != nil, DenyFirst: a.DenyFirst,
		PassOn: cfg.sitemapRules.PassToRedirects, FieldPrefix: cfg.sitemapRules.FieldPrefix,
	}
	if a.Default != nil {
		c.source.Access.Default = acl.GrantTo(a.Default...)
		k.add("Access.Default", c.source.Access.Default.Check())
	} else if c.fetchers.protected {
		c.source.Access.Default = nil
	} else {
		c.closeIfIdentified(cfg)
	}
	if c.fetchers.protected && !a.stated() {
		k.fail("WithAccess", "a source with a login must say who may read its documents: "+
			"give default principals, rules, or an empty default to go by sitemap ACLs only")
	}
}

var (
	credentialHeader = regexp.MustCompile(`(?i)cookie|auth|token|secret|passw|session|credential|jwt|signature|(api|access|subscription)-?key|(remote|forwarded)-user`)
	// plainHeader matches those that browsers and proxies send for other reasons.
	plainHeader = regexp.MustCompile(`^(Cache-Control|Connection|Dnt|From|Host|Origin|Pragma|Referer|Sec-.*|Upgrade-Insecure-Requests)$`)
)

// closeIfIdentified takes the default ACL from a source that proves who the crawler is
// by other means than a login, since the site may then show it more than everyone.
func (c *Crawler) closeIfIdentified(cfg *config) {
	var proofs, unknown []string
	for _, name := range slices.Sorted(maps.Keys(c.source.Visits.Private)) {
		if credentialHeader.MatchString(name) {
			proofs = append(proofs, "the header "+name)
		} else if !plainHeader.MatchString(name) {
			unknown = append(unknown, name)
		}
	}
	if network := cfg.connection.network; network != nil && len(network.Certificates) > 0 {
		proofs = append(proofs, "a client certificate")
	}
	const setting = "Access{Default: everyone}"
	switch {
	case len(proofs) > 0:
		c.source.Access.Default = nil
		c.source.Warnings = append(c.source.Warnings, fmt.Sprintf(
			"the source sends %s, which counts as a login, so documents without an ACL of their own admit nobody; "+
				"to open them, set %s, or name a group in place of everyone", strings.Join(proofs, " and "), setting))
	case len(unknown) > 0 && !cfg.access.stated():
		c.source.Warnings = append(c.source.Warnings, fmt.Sprintf(
			"the source sends the header %s and does not say who may read its documents, so everyone may; "+
				"if that is right, set %s, and if the header opens private pages, name a group in place of everyone", strings.Join(unknown, ", "), setting))
	}
}
