package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/spinne/spinne/examples/spinne/internal/relevance"
	"github.com/spinne/spinne/examples/spinne/internal/terminal"
)

type evaluateFlags struct {
	searchFlags
	sites []string
	each  bool
}

func (t *tool) evaluateCommand() *cobra.Command {
	f := evaluateFlags{searchFlags: searchFlags{sort: "relevance"}}
	cmd := &cobra.Command{
		Use:   "evaluate FILE",
		Short: "Score the search on queries whose right pages are known",
		Long: `Evaluate searches for each query in a JSON Lines file, and scores the first ten hits.

  {"set": "hr", "q": "holiday", "gains": {"hr/leave.html": 1}}

gains names the right pages, by URL or by path below the site's root. With a
#fragment the hit must lead to that section.`,
		Args: oneArgument("FILE"),
		RunE: func(cmd *cobra.Command, args []string) error { return t.evaluate(cmd.Context(), args[0], f) },
	}
	t.sourceFlag(cmd, "search only the source `NAME` (repeatable)")
	f.readerFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.match, "match", "best", "the `WAY` to match: exact or best")
	flags.StringArrayVar(&f.sites, "site", nil, "take only the queries whose site is `NAME` (repeatable)")
	flags.BoolVar(&f.each, "each", false, "list each query in place of each set")
	return cmd
}

func (t *tool) evaluate(ctx context.Context, name string, f evaluateFlags) error {
	base, err := f.query("")
	if err != nil {
		return wrongCall{err}
	}
	queries, err := readQueries(name, f.sites)
	if err != nil {
		return err
	}
	idx, err := t.searcher(ctx)
	if err != nil {
		return err
	}
	base.Sources, base.Synonyms = t.sources, t.file.Search.Synonyms
	outcomes, err := relevance.Run(ctx, idx, base, queries)
	if err != nil {
		return err
	}
	scores := relevance.Scores(outcomes)
	t.mentionMissingPages(scores)
	if f.each {
		return printRows(t, outcomes, []string{"SET", "RANK", "QUERY", "FIRST HIT"}, outcomeRow)
	}
	return printRows(t, scores, []string{"SET", "QUERIES", "MRR@10", "NDCG@10", "95% WITHIN"}, scoreRow)
}

func readQueries(name string, sites []string) ([]relevance.Query, error) {
	file, err := os.ReadFile(name)
	if err != nil {
		return nil, wrongCall{err}
	}
	queries, err := relevance.Parse(file)
	if err != nil {
		return nil, wrongCallf("%s: %w", name, err)
	}
	for _, site := range sites {
		if !slices.ContainsFunc(queries, func(q relevance.Query) bool { return q.Site == site }) {
			return nil, wrongCallf("%s has no query whose site is %q", name, site)
		}
	}
	return slices.DeleteFunc(queries, func(q relevance.Query) bool { return len(sites) > 0 && !slices.Contains(sites, q.Site) }), nil
}

// mentionMissingPages keeps a wrong path or index from passing for bad ranking.
func (t *tool) mentionMissingPages(scores []relevance.Score) {
	missing := false
	for _, s := range scores {
		if s.Missing > 0 {
			t.log.Linef("spinne: warning: %s: %d of %d queries score 0, as the index has none of their pages", s.Set, s.Missing, s.Queries)
			missing = true
		}
	}
	if missing {
		t.log.Linef("--each shows which; --site leaves out the queries of other sites.")
		t.mentionUnknownSources()
	}
}

func scoreRow(s relevance.Score) []string {
	return []string{s.Set, strconv.Itoa(s.Queries), fmt.Sprintf("%.3f", s.MRR), fmt.Sprintf("%.3f", s.NDCG), fmt.Sprintf("%.1f ms", s.Milliseconds)}
}

func outcomeRow(o relevance.Outcome) []string {
	rank := strconv.Itoa(o.Rank)
	switch {
	case o.Missing:
		rank = "missing"
	case o.Rank == 0:
		rank = "-"
	}
	return []string{o.Set, rank, o.Text, o.First}
}

// printRows prints values as JSON Lines, or as a table.
func printRows[T any](t *tool, values []T, header []string, row func(T) []string) error {
	if t.json {
		for _, value := range values {
			if err := terminal.JSON(t.out, value); err != nil {
				return err
			}
		}
		return nil
	}
	rows := [][]string{header}
	for _, value := range values {
		rows = append(rows, row(value))
	}
	t.out.Table(rows)
	return nil
}
