package ledger

import "slices"

// A FullReason says why a run is a full one.
type FullReason int

// The reasons.
const (
	// OtherReason is one that a later release has stored.
	OtherReason FullReason = iota
	NoFullRunYet
	ScopeChanged
	ExtractionChanged
	AccessChanged
	AccountChanged
	MappingsChanged
	RevisionChanged
	IndexAndStateDiffer
	AskedFor
	LastRunStopped
)

// storedReasons are a stored format, and happen to read well. To reword one for
// people, change String.
var storedReasons = [...]string{
	OtherReason:         "another release asked for it",
	NoFullRunYet:        "there has been no full run yet",
	ScopeChanged:        "the scope changed",
	ExtractionChanged:   "the extraction changed, by its settings or by an upgrade",
	AccessChanged:       "the ACL settings changed",
	AccountChanged:      "the account changed",
	MappingsChanged:     "the URL mappings changed",
	RevisionChanged:     "the application's revision changed",
	IndexAndStateDiffer: "the index and the state no longer belong together",
	AskedFor:            "it was asked for",
	LastRunStopped:      "the last run was stopped",
}

func (r FullReason) String() string { return storedReasons[r] }

// MarshalText returns the stored form.
func (r FullReason) MarshalText() ([]byte, error) { return []byte(storedReasons[r]), nil }

// UnmarshalText reads the stored form.
func (r *FullReason) UnmarshalText(text []byte) error {
	*r = max(FullReason(slices.Index(storedReasons[:], string(text))), OtherReason)
	return nil
}

// WhyFull says to people why the run is a full one, if it is.
func (r *Report) WhyFull() (sentences []string) {
	for _, reason := range r.Full {
		sentences = append(sentences, reason.String())
	}
	return sentences
}

// NeedFull adds reasons for which the next run is full.
func (s *State) NeedFull(reasons ...FullReason) {
	for _, reason := range reasons {
		if !slices.Contains(s.FullBecause, reason) {
			s.FullBecause = append(s.FullBecause, reason)
		}
	}
}

// A Fingerprint has a hash for each group of settings whose change takes a full run.
type Fingerprint struct {
	Scope      string `json:"scope"`
	Extraction string `json:"extraction"`
	Access     string `json:"access"`
	Account    string `json:"account"`
	Revision   string `json:"revision"`
	Mappings   string `json:"mappings,omitempty"`
}

// Changes lists why the step from the settings old takes a full run.
func (f Fingerprint) Changes(old Fingerprint) []FullReason {
	if old == (Fingerprint{}) {
		return []FullReason{NoFullRunYet}
	}
	var reasons []FullReason
	for _, part := range []struct {
		old, now string
		reason   FullReason
	}{
		{old.Scope, f.Scope, ScopeChanged},
		{old.Extraction, f.Extraction, ExtractionChanged},
		{old.Access, f.Access, AccessChanged},
		{old.Account, f.Account, AccountChanged},
		{old.Mappings, f.Mappings, MappingsChanged},
		{old.Revision, f.Revision, RevisionChanged},
	} {
		if part.old != part.now {
			reasons = append(reasons, part.reason)
		}
	}
	return reasons
}
