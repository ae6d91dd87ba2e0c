package main

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"strconv"

	"github.com/spinne/spinne/acl"
	"github.com/spinne/spinne/index"
)

// A handler answers GET ?q=WORDS&offset=N with what the user may see.
type handler struct {
	searcher index.Searcher
	resolver acl.Resolver
	// user says who made a request, or returns "" for a visitor.
	user func(*http.Request) string
	log  *slog.Logger
}

type answer struct {
	Total int   `json:"total"`
	Hits  []hit `json:"hits"`
	// Corrected is what was searched for, if not what the user typed.
	Corrected string `json:"corrected"`
}

type hit struct {
	URL      string `json:"url"`
	Fragment string `json:"fragment"` // leads to the best section
	Title    string `json:"title"`
	Snippet  string `json:"snippet"`
}

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store") // the answer is for one reader
	query := index.Query{Text: r.FormValue("q"), Match: index.MatchBest}
	var err error
	if offset := r.FormValue("offset"); offset != "" {
		if query.Offset, err = strconv.Atoi(offset); err != nil || query.Offset < 0 {
			http.Error(w, "offset must be 0 or more", http.StatusBadRequest)
			return
		}
	}
	if user := h.user(r); user != "" {
		// Searching without the groups would not be safe: a deny may name one.
		if query.Principals, err = h.resolver.Principals(r.Context(), user); err != nil {
			h.log.Error("resolving groups", "user", user, "error", err)
			http.Error(w, "your groups cannot be looked up", http.StatusServiceUnavailable)
			return
		}
	}
	result, err := h.searcher.Search(r.Context(), query)
	if err != nil {
		h.log.Error("searching", "error", err)
		http.Error(w, "the search failed", http.StatusInternalServerError)
		return
	}
	a := answer{Total: result.Total, Hits: []hit{}, Corrected: result.Corrected}
	for _, found := range result.Hits {
		a.Hits = append(a.Hits, hit{found.URL, found.Fragment, found.Title, found.Snippet.Text})
	}
	w.Header().Set("Content-Type", "application/json")
	if err := json.NewEncoder(w).Encode(a); err != nil {
		h.log.Warn("answering", "error", err)
	}
}
