package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spinne/spinne/examples/spinne/internal/config"
	"github.com/spinne/spinne/examples/spinne/internal/survey"
	"github.com/spinne/spinne/examples/spinne/internal/terminal"
)

const defaultConfig = "spinne.yaml"

func (t *tool) initCommand() *cobra.Command {
	var path string
	return &cobra.Command{
		Use:   "init URL",
		Short: "Look at a site, and write a configuration for it",
		Long:  "Init looks at a few pages of a site, says what it found, and writes " + defaultConfig + " or\nthe file that --config names. It overwrites no file.",
		Args:  oneArgument("URL"),
		// The file is to be written, not read.
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("config") && t.configPath == "" {
				return wrongCallf("--config cannot be empty")
			}
			path, t.configPath = cmp.Or(t.configPath, defaultConfig), ""
			cmd.Flags().Lookup("config").Changed = false
			return t.begin(cmd)
		},
		RunE: func(cmd *cobra.Command, args []string) error { return t.initialise(cmd.Context(), args[0], path) },
	}
}

func (t *tool) initialise(ctx context.Context, start, path string) error {
	if _, err := os.Lstat(path); err == nil {
		return wrongCallf("%s exists, and init overwrites no file; name another with --config", path)
	}
	source := config.ForURLs("", []string{start})
	c, err := t.crawlerFor(&input{source: source})
	if err != nil {
		return err
	}
	found, err := survey.Look(ctx, c, source.PageSoftware(), start)
	if err != nil {
		return errors.New(config.Reword(err.Error()))
	}
	notes := notesOn(found)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(configurationFor(source, notes))
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	if t.json {
		return terminal.JSON(t.out, struct {
			File string `json:"file"`
			survey.Findings
		}{path, found})
	}
	for _, n := range notes {
		t.out.Linef("%s", n.finding)
	}
	t.out.Linef("Wrote %s. Read it, and then: spinne crawl --config %[1]s", path)
	return nil
}

// A note is a finding, and the lines of configuration that go with it.
type note struct {
	finding string
	lines   []string
}

// quoted spells text for YAML, and keeps the environment out of it.
func quoted(text string) string { return strconv.Quote(strings.ReplaceAll(text, "${", "$${")) }

// notesOn leaves as comments what needs the operator's say: ignoring robots rules,
// a login, and running a browser.
func notesOn(f survey.Findings) (notes []note) {
	add := func(finding string, lines ...string) { notes = append(notes, note{finding, lines}) }
	if f.Software != "" {
		add("Software: " + f.Software + ". Its rules apply by themselves.")
	} else {
		add("Software: none that needs rules of its own.")
	}
	switch {
	case len(f.Sitemaps) > 0:
		add(fmt.Sprintf("Sitemaps: robots.txt names %d, which a crawl reads by itself.", len(f.Sitemaps)))
	case f.Unnamed != "":
		add("Sitemaps: there is one that robots.txt does not name.", "sitemaps: ["+quoted(f.Unnamed)+"]")
	default:
		add("Sitemaps: none found. A crawl follows links.")
	}
	var rules, switches []string
	for _, r := range []struct {
		applies   bool
		rule, key string
	}{{f.Forbidden, "robots.txt forbids the start page", "txt"}, {f.NoIndex, "pages say noindex", "noindex"}, {f.NoFollow, "pages say nofollow", "nofollow"}} {
		if r.applies {
			rules, switches = append(rules, r.rule), append(switches, r.key+": ignore")
		}
	}
	if len(rules) > 0 {
		add("Robots: "+strings.Join(rules, ", and ")+", so a crawl finds little. If the site is your own, turn on the line for robots.",
			"# robots: {"+strings.Join(switches, ", ")+"}")
	} else if f.Login == "" {
		add("Robots: no rule is in the way.")
	}
	const readers = "# acl: {default: [staff]}   # who may find what the login shows"
	switch f.Login {
	case "http":
		add("Login: the server refuses the start page. Fill in the lines for auth; ntlm and kerberos are other kinds.",
			`# auth: {basic: {user: crawler, password: "${SITE_PASSWORD}"}}`, readers)
	case "form":
		add("Login: the start page leads to a form. Fill in the lines for auth, where user and password stand for the names of the form's fields.",
			"# auth:", "#   form:", "#     login_url: "+quoted(f.URL), "#     fields: {user: crawler}", `#     secrets: {password: "${SITE_PASSWORD}"}`, readers)
	}
	if f.JavaScript {
		add("JavaScript: the start page is empty without it. Install Chromium, and turn on the line for javascript.", "# javascript: {}")
	}
	return notes
}

func configurationFor(source *config.Source, notes []note) string {
	var text strings.Builder
	fmt.Fprintf(&text, "sources:\n  - name: %s\n    start: [%s]\n", quoted(source.Name), quoted(source.Start[0]))
	for _, n := range notes {
		fmt.Fprintf(&text, "    # %s\n", n.finding)
		for _, line := range n.lines {
			fmt.Fprintf(&text, "    %s\n", line)
		}
	}
	text.WriteString("    # To stay below the start URL, and to have spinne serve crawl by itself:\n    # below_start_paths: true\n    # schedule: {incremental: every 24h}\n")
	return text.String()
}
