package extract

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"

	"github.com/spinne/spinne/internal/pattern"
)

// behaviour is part of every revision. Raise it with each change that gives
// another result for the same input and settings.
const behaviour = 4

// An Option configures [New].
type Option func(*config)

type config struct {
	general *plan
	special []*plan
	errs    []error
}

// WithSettings sets what to take from pages that no [WithSettingsFor] matches.
// Default: the zero [Settings]. Giving it twice is an error.
func WithSettings(s Settings) Option {
	return func(c *config) {
		if c.general != nil {
			c.errs = append(c.errs, errors.New("extract: WithSettings is given twice"))
		}
		var errs []error
		c.general, errs = newPlan(s)
		for _, err := range errs {
			c.errs = append(c.errs, fmt.Errorf("extract: %w", err))
		}
	}
}

// WithSettingsFor uses s, in place of all other settings, for pages whose whole
// URL matches a regular expression. The first that matches wins. Default: none.
func WithSettingsFor(urlPattern string, s Settings) Option {
	return func(c *config) {
		p, errs := newPlan(s)
		var err error
		if p.urls, err = pattern.Compile(urlPattern); err != nil {
			errs = append(errs, err)
		}
		for _, err := range errs {
			c.errs = append(c.errs, fmt.Errorf("extract: settings for `%s`: %w", urlPattern, err))
		}
		c.special = append(c.special, p)
	}
}

// Default returns an extractor for HTML, XHTML, XML and plain text, as [New]
// does without options.
func Default() Extractor { return newStandard(config{}) }

// New returns an extractor for HTML, XHTML, XML and plain text. Its error names
// every mistake in the options.
func New(options ...Option) (Extractor, error) {
	var c config
	for _, option := range options {
		if option == nil {
			c.errs = append(c.errs, errors.New("extract: an option is nil"))
			continue
		}
		option(&c)
	}
	if err := errors.Join(c.errs...); err != nil {
		return nil, err
	}
	return newStandard(c), nil
}

func newStandard(c config) *standard {
	if c.general == nil {
		c.general = new(plan)
	}
	revision := sha256.New()
	_, _ = fmt.Fprintln(revision, behaviour, c.general.describe())
	for _, p := range c.special {
		_, _ = fmt.Fprintf(revision, "%q %s\n", p.urls, p.describe())
	}
	return &standard{general: c.general, special: c.special, revision: hex.EncodeToString(revision.Sum(nil)[:12])}
}
