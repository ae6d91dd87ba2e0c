package convert

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/spinne/spinne/extract/internal/flow"
	"github.com/spinne/spinne/internal/textfile"
)

const (
	fileMark = "{file}"
	// maxComplaint is how much of a program's standard error is kept.
	maxComplaint = 200
)

// A runner runs programs within limits.
type runner struct {
	commands  map[string][]string // by media type
	timeout   time.Duration
	maxOutput int
}

// run returns what the program for its type writes for a file.
func (r *runner) run(ctx context.Context, mediaType string, body []byte) ([]byte, error) {
	folder, err := os.MkdirTemp("", "spinne-convert")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	file, err := store(folder, body)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	command := r.commands[mediaType]
	output, err := r.execute(ctx, command, file, strings.HasPrefix(mediaType, "image/"))
	if err != nil {
		return nil, fmt.Errorf("the converter %s %w", filepath.Base(command[0]), err)
	}
	return output, nil
}

// store returns body as an open file, since many programs cannot read a pipe.
func store(folder string, body []byte) (*os.File, error) {
	name, err := filepath.Abs(filepath.Join(folder, "input"))
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(name, body, 0o600); err != nil {
		return nil, err
	}
	return os.Open(name)
}

// execute words its error as what the program did. One that only complains has
// failed, whatever its exit status, unless the file may well have no text.
func (r *runner) execute(ctx context.Context, command []string, file *os.File, mayBeBlank bool) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, r.timeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, command[0])
	for _, argument := range command[1:] {
		cmd.Args = append(cmd.Args, strings.ReplaceAll(argument, fileMark, file.Name()))
	}
	output, complaint := &capture{limit: r.maxOutput, onFull: cancel}, &capture{limit: maxComplaint, onFull: func() {}}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = file, output, complaint
	cmd.Dir = filepath.Dir(file.Name())
	// Tesseract's threads slow it down many times over when the CPUs are busy.
	cmd.Env = append(cmd.Environ(), "OMP_THREAD_LIMIT=1", "TMPDIR="+cmd.Dir)
	cmd.WaitDelay = time.Second
	endChildren := inGroup(cmd)
	err := cmd.Run()
	endChildren()
	switch {
	case output.full:
		return nil, fmt.Errorf("wrote more than the limit of %d bytes", r.maxOutput)
	case err == nil && !mayBeBlank && len(complaint.data) > 0 && len(bytes.TrimSpace(output.data)) == 0:
		return nil, fmt.Errorf("failed: %s", flow.Line(textfile.Decode(complaint.data)))
	case err == nil, errors.Is(err, exec.ErrWaitDelay): // a child kept the output open
		return output.data, nil
	case ctx.Err() != nil:
		return nil, fmt.Errorf("took longer than %v", r.timeout)
	case len(complaint.data) > 0:
		return nil, fmt.Errorf("failed (%w): %s", err, flow.Line(textfile.Decode(complaint.data)))
	}
	return nil, fmt.Errorf("failed (%w)", err)
}

// A capture keeps what is written to it, up to a limit.
type capture struct {
	limit  int
	onFull func()
	data   []byte
	full   bool
}

func (c *capture) Write(p []byte) (int, error) {
	room := c.limit - len(c.data)
	c.data = append(c.data, p[:min(len(p), room)]...)
	if len(p) > room {
		c.full = true
		c.onFull()
	}
	return len(p), nil
}
