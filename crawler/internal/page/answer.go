package page

import (
	"regexp"
	"time"

	"github.com/spinne/spinne/index"
)

// A FetchResult is the result of visiting a page. Either Outcome has a reason, or
// Unchanged is set, or there is a Document.
type FetchResult struct {
	Outcome Outcome
	// Unchanged says that the last content still holds: the server confirmed
	// it or, without a status, was not asked.
	Unchanged bool
	// Transient marks a failure that is worth another try, after RetryAfter.
	Transient  bool
	RetryAfter time.Duration

	// Content has the validators, targets, hash and the page's own date.
	Content LastContent
	// DateIsNow says that the server dates every answer by its clock.
	DateIsNow bool
	// Suspect, if set, names a body that broken servers send in place of a page.
	Suspect string
	Ending  Ending
	Face    Face
	Links   Links
	// Document is the extracted content, without anything from sitemaps.
	Document *index.Document
}

// An Ending says how sure it is that a body is all there.
type Ending int

// The endings.
const (
	Whole Ending = iota
	// Counted is HTML without its end tags, and as long as its Content-Length.
	Counted
	// Unsure is such HTML without a Content-Length, and any other body that only the
	// end of the connection has ended.
	Unsure
	// MaybeCut is such HTML that has the start tags, and LikelyCut such HTML that only
	// the end of the connection has ended.
	MaybeCut
	LikelyCut
	// OverLimit was cut at the limit of bytes.
	OverLimit
)

// uncounted reports whether nothing vouches for the length of a body within the limit.
func (e Ending) uncounted() bool { return e == Unsure || e == MaybeCut || e == LikelyCut }

// A Face is what a reader would see, as far as it takes to tell a stand-in from a page.
// For a temporary redirect it is that of the target, if that was looked at.
type Face struct {
	// URL is set for a target.
	URL   string
	Title string
	// Short says that there is a text, and that a stand-in could have it. Text is empty otherwise.
	Short bool
	Text  string
	Sign  Sign
	// Locked says that there is a password field or little but a link to a login, or
	// that a target refuses access or may be a login.
	Locked bool
	// MayBeGone says that it has the words of a 404 page, and others too.
	MayBeGone bool
}

var (
	demandsSignIn = regexp.MustCompile(`(?i)\b(please|must|need to|have to)( be)? (sign|log)(ged|ed)?[ -]?(in|on)\b|\b(sign|log)[ -]?in (to|required|with)\b|` +
		`\b(access|permission) (is |was )?(denied|restricted)|\bnot (authori[sz]ed|allowed to|permitted to)|\bunauthori[sz]ed\b|\bforbidden\b|` +
		`\b(no|have) (permission|access)\b|\bauthentication (is )?required|\bsession (has )?expired|\bmembers only|` +
		`\bmelden sie sich\b|\bbitte anmelden|\bzugriff verweigert|\bkeine berechtigung|\bconnectez-vous|\baccès refusé|\binicia[r]? sesión|\bacceso denegado`)
	mentionsSignIn = regexp.MustCompile(`(?i)\b(sign|log)[ -]?(in|on)\b|\b(anmeld|einloggen|connexion|se connecter|inloggen|aanmelden|accedi|logga in|zaloguj)|` +
		`iniciar sess|войти|вход|ログイン|登录|로그인`)
	mentionsTrouble = regexp.MustCompile(`(?i)just a moment|your browser|enable javascript|are (a )?human|captcha|maintenance|unavailable|try again|wartung`)
)

// Private reports whether the face asks to sign in or refuses access. It goes by weaker
// evidence than [SignIn], since it is only asked of what is known to be a stand-in.
func (f *Face) Private() bool {
	if f.Sign == SignIn || demandsSignIn.MatchString(f.Title) || demandsSignIn.MatchString(f.Text) {
		return true
	}
	if f.Sign == Notice { // its template may have a login box
		return false
	}
	return f.Locked || mentionsSignIn.MatchString(f.Title) || (len(f.Text) < 200 && mentionsSignIn.MatchString(f.Text))
}

// Wary reports whether the face has any word that stand-ins are apt to have.
func (f *Face) Wary() bool { return f.Private() || mentionsTrouble.MatchString(f.Text) }
