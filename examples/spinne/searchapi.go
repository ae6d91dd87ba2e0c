package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/spinne/spinne/acl"
	"github.com/spinne/spinne/examples/spinne/internal/console"
	"github.com/spinne/spinne/index"
)

// The most that one request may ask for.
const maxLimit, maxOffset, maxFields = 100, 10_000, 32

var searchParameters = []string{"q", "match", "partial", "source", "facet", "filter", "from", "to", "sort", "limit", "offset"}

type refusal struct {
	Error string `json:"error"`
}

// searchAPI answers as the search command does, but the caller cannot choose the reader.
func searchAPI(idx index.Searcher, synonyms [][]string) console.ReaderHandler {
	return func(w http.ResponseWriter, r *http.Request, reader []acl.Principal) error {
		q, limit, err := queryOf(r.URL.RawQuery)
		if err != nil {
			respond(w, http.StatusBadRequest, refusal{err.Error()})
			return nil
		}
		q.Principals, q.Synonyms = reader, synonyms
		result, err := idx.Search(r.Context(), q)
		if err != nil {
			return err
		}
		result.Hits = result.Hits[:min(len(result.Hits), limit)]
		respond(w, http.StatusOK, answerOf(result))
		return nil
	}
}

func queryOf(raw string) (q index.Query, limit int, err error) {
	params, err := url.ParseQuery(raw)
	errs := []error{err}
	for name := range params {
		if !slices.Contains(searchParameters, name) {
			errs = append(errs, fmt.Errorf("there is no parameter %q; they are %s", name, strings.Join(searchParameters, ", ")))
		}
	}
	number := func(name, fallback string, most int) int {
		n, err := strconv.Atoi(cmp.Or(params.Get(name), fallback))
		if err != nil || n < 0 || n > most {
			errs = append(errs, fmt.Errorf("%s must be a number from 0 to %d", name, most))
		}
		return max(n, 0)
	}
	f := searchFlags{
		match:  cmp.Or(params.Get("match"), "exact"),
		facets: params["facet"], filters: params["filter"], from: params.Get("from"), to: params.Get("to"),
		sort: cmp.Or(params.Get("sort"), "relevance"), limit: number("limit", "10", maxLimit), offset: number("offset", "0", maxOffset),
	}
	if len(f.facets) > maxFields || len(f.filters) > maxFields {
		errs = append(errs, fmt.Errorf("there can be at most %d facets and as many filters", maxFields))
	}
	if q, err = f.query(params.Get("q")); err != nil { // it names flags
		errs = append(errs, errors.New(strings.ReplaceAll(strings.TrimPrefix(err.Error(), "--"), "\n--", "\n")))
	}
	q.Partial, err = strconv.ParseBool(cmp.Or(params.Get("partial"), "false"))
	if err != nil {
		errs = append(errs, errors.New("partial must be true or false"))
	}
	q.Sources = params["source"]
	return q, f.limit, errors.Join(errs...)
}

func respond[T answer | refusal](w http.ResponseWriter, status int, value T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // the caller has left
}
