package logintest

import (
	"context"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/go-oauth2/oauth2/v4"
	"github.com/go-oauth2/oauth2/v4/errors"
	"github.com/go-oauth2/oauth2/v4/manage"
	"github.com/go-oauth2/oauth2/v4/models"
	"github.com/go-oauth2/oauth2/v4/server"

	"github.com/spinne/spinne/internal/testenv"
)

// The client that the OAuth2 server knows.
const (
	clientID     = "spinne"
	clientSecret = "cl1ent-s3cret-staple"
)

// An oauthServer is a server of github.com/go-oauth2/oauth2, and on another origin a
// site that wants its tokens with the scope "read".
type oauthServer struct {
	URL, TokenURL string

	mu     sync.Mutex
	tokens map[string]oauth2.TokenInfo // by access token and by refresh token
	grants map[string]int
}

// Grants counts the requests for a token of one grant type.
func (o *oauthServer) Grants(grantType string) int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.grants[grantType]
}

// Revoke makes all tokens worthless.
func (o *oauthServer) Revoke() {
	o.mu.Lock()
	defer o.mu.Unlock()
	clear(o.tokens)
}

// startOAuth starts a server whose tokens last as long as life.
func startOAuth(tb testing.TB, life time.Duration) *oauthServer {
	tb.Helper()
	o := &oauthServer{tokens: map[string]oauth2.TokenInfo{}, grants: map[string]int{}}
	manager := manage.NewDefaultManager()
	manager.MapTokenStorage(tokenStore{o})
	manager.MapClientStorage(tokenStore{o})
	manager.SetClientTokenCfg(&manage.Config{AccessTokenExp: life})
	manager.SetPasswordTokenCfg(&manage.Config{AccessTokenExp: life, RefreshTokenExp: time.Hour, IsGenerateRefresh: true})
	authority := server.NewDefaultServer(manager)
	authority.SetPasswordAuthorizationHandler(func(_ context.Context, _, user, password string) (string, error) {
		if user != testenv.User || password != testenv.Password {
			return "", errors.ErrInvalidGrant
		}
		return user, nil
	})
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		o.mu.Lock()
		o.grants[r.FormValue("grant_type")]++
		o.mu.Unlock()
		_ = authority.HandleTokenRequest(w, r) // fails only if the client has gone
	}))
	tb.Cleanup(endpoint.Close)
	files := http.FileServer(http.Dir(testenv.Site(tb)))
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if token, err := authority.ValidationBearerToken(r); err != nil || token.GetScope() != "read" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		files.ServeHTTP(w, r)
	}))
	tb.Cleanup(site.Close)
	o.URL, o.TokenURL = site.URL+"/", endpoint.URL+"/token"
	return o
}

// A tokenStore stands in for the library's own, which cannot be closed.
type tokenStore struct{ o *oauthServer }

func (tokenStore) GetByID(_ context.Context, id string) (oauth2.ClientInfo, error) {
	if id != clientID {
		return nil, errors.ErrInvalidClient
	}
	return &models.Client{ID: clientID, Secret: clientSecret}, nil
}

func (s tokenStore) Create(_ context.Context, t oauth2.TokenInfo) error {
	s.o.mu.Lock()
	defer s.o.mu.Unlock()
	s.o.tokens[t.GetAccess()], s.o.tokens[t.GetRefresh()] = t, t
	return nil
}

func (s tokenStore) GetByAccess(_ context.Context, key string) (oauth2.TokenInfo, error) {
	s.o.mu.Lock()
	defer s.o.mu.Unlock()
	if t, ok := s.o.tokens[key].(*models.Token); ok {
		return new(*t), nil // the library changes what it is given
	}
	return nil, nil
}

func (s tokenStore) RemoveByAccess(_ context.Context, key string) error {
	s.o.mu.Lock()
	defer s.o.mu.Unlock()
	delete(s.o.tokens, key)
	return nil
}

func (s tokenStore) GetByRefresh(ctx context.Context, key string) (oauth2.TokenInfo, error) {
	return s.GetByAccess(ctx, key)
}

func (s tokenStore) GetByCode(ctx context.Context, key string) (oauth2.TokenInfo, error) {
	return s.GetByAccess(ctx, key)
}

func (s tokenStore) RemoveByRefresh(ctx context.Context, key string) error {
	return s.RemoveByAccess(ctx, key)
}

func (s tokenStore) RemoveByCode(ctx context.Context, key string) error {
	return s.RemoveByAccess(ctx, key)
}
