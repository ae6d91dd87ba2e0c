package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/spinne/spinne/crawler"
	"github.com/spinne/spinne/examples/spinne/internal/config"
	"github.com/spinne/spinne/examples/spinne/internal/datadir"
	"github.com/spinne/spinne/examples/spinne/internal/terminal"
)

// An outcomeLine is what one source made of a URL, in JSON.
type outcomeLine struct {
	URL        string         `json:"url"`
	Indexed    bool           `json:"indexed"`
	Reason     crawler.Reason `json:"reason"`
	Detail     string         `json:"detail"`
	FoundOn    string         `json:"found_on"`
	HTTPStatus int            `json:"http_status"`
	Code       int            `json:"code"`
	Source     string         `json:"source"`
	Depth      int            `json:"depth"`
	Held       bool           `json:"held"`
	Run        int64          `json:"run"`
	Time       string         `json:"time"`
}

func outcomeLineOf(source string, o crawler.Outcome) outcomeLine {
	return outcomeLine{
		o.URL, o.Indexed, o.Reason, config.Reword(o.Detail), o.FoundOn, o.HTTPStatus, o.Code,
		source, o.Depth, o.Held, o.Run, timestamp(o.Time.Truncate(time.Second)),
	}
}

// concern ranks the answers of several sources by how much the URL is theirs.
func (o outcomeLine) concern() int {
	concern := 0
	for _, holds := range []bool{o.Indexed, o.Reason != crawler.ReasonOutOfScope, o.Run != 0} {
		if concern *= 2; holds {
			concern++
		}
	}
	return concern
}

type explanation struct {
	outcomeLine
	// Others are from further sources that have the URL in scope.
	Others []outcomeLine `json:"others"`
}

func (t *tool) explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain URL",
		Short: "Say why a URL is or is not in the index",
		Args:  oneArgument("URL"),
		RunE:  func(cmd *cobra.Command, args []string) error { return t.explain(cmd.Context(), config.URLOf(args[0])) },
	}
	t.sourceFlag(cmd, "ask only the source `NAME`")
	return cmd
}

func (t *tool) explain(ctx context.Context, url string) error {
	crawlers, err := t.readers(ctx, datadir.Fail)
	if errors.Is(err, datadir.ErrNoData) && len(t.file.Sources) > 0 {
		t.log.Linef("There is no data yet in %s, so this is what the scope would decide.", t.folder.Path)
		crawlers, err = t.readers(ctx, datadir.Pretend)
	}
	if err != nil {
		return err
	}
	var lines []outcomeLine
	for _, c := range crawlers {
		outcome, err := c.Explain(ctx, url)
		if err != nil {
			return err
		}
		lines = append(lines, outcomeLineOf(c.Source(), outcome))
	}
	slices.SortStableFunc(lines, func(a, b outcomeLine) int { return b.concern() - a.concern() })
	others := slices.DeleteFunc(lines[1:], func(o outcomeLine) bool { return !o.Indexed && o.Reason == crawler.ReasonOutOfScope })
	if t.json {
		return terminal.JSON(t.out, explanation{lines[0], others})
	}
	t.printOutcome(lines[0])
	for _, other := range others {
		t.out.Linef("")
		t.printOutcome(other)
	}
	return nil
}

func (t *tool) printOutcome(o outcomeLine) {
	if o.Indexed {
		t.out.Linef("%s is in the index.", o.URL)
	} else {
		t.out.Linef("%s is not in the index.", o.URL)
	}
	rows := [][]string{{"", "Source:", o.Source}, {"", "Reason:", string(o.Reason)}}
	add := func(known bool, label, value string) {
		if known {
			rows = append(rows, []string{"", label, value})
		}
	}
	add(o.Detail != "", "Detail:", o.Detail)
	add(o.FoundOn != "", "Found on:", o.FoundOn)
	add(o.HTTPStatus != 0, "HTTP status:", strconv.Itoa(o.HTTPStatus))
	add(o.Code != o.HTTPStatus, "Code:", strconv.Itoa(o.Code))
	add(o.Run != 0, "Last met:", fmt.Sprintf("%s, in run %d", o.Time, o.Run))
	t.out.Table(rows)
}
