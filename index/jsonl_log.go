package index

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/spinne/spinne/acl"
	"github.com/spinne/spinne/index/internal/migration"
)

// minRewrite is the size in bytes below which a file is not worth rewriting.
const minRewrite = 1 << 20

// A changeLog is a JSON Lines file and the catalog of its complete lines. Such
// lines never change: a writer appends, or renames a new file into place. So a
// reader needs no lock on the file.
type changeLog struct {
	path    string
	file    *os.File // for reading; nil if there is none
	info    fs.FileInfo
	version int   // of the format; 0 without a header
	end     int64 // of the last line applied
	lines   int
	checked int64 // end, when wasteful last added up the live lines
	catalog catalog[extent]
}

// An extent is where a line is in the file.
type extent struct{ offset, length int64 }

// reset closes the file and forgets it.
func (l *changeLog) reset() error {
	file := l.file
	*l = changeLog{path: l.path}
	if file == nil {
		return nil
	}
	return file.Close()
}

// current reports whether the catalog reflects the whole file.
func (l *changeLog) current() bool {
	info, err := os.Stat(l.path)
	return err == nil && l.file != nil && os.SameFile(info, l.info) && info.Size() == l.end
}

// catchUp applies the lines that were added, or reads a file anew that was
// replaced. A missing file is an empty one.
func (l *changeLog) catchUp(ctx context.Context) error {
	info, err := os.Stat(l.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return l.reset()
	case err != nil:
		return err
	case info.IsDir():
		return errors.New("it is a folder, not a file")
	case l.file != nil && os.SameFile(info, l.info) && info.Size() >= l.end:
		return l.readLines(ctx)
	}
	// The old catalog stays until the new one is whole.
	next := changeLog{path: l.path}
	if next.file, err = os.Open(l.path); err != nil {
		return err
	}
	if next.info, err = next.file.Stat(); err == nil {
		err = next.readLines(ctx)
	}
	if err != nil {
		return errors.Join(err, next.reset())
	}
	err = l.reset()
	*l = next
	return err
}

func (l *changeLog) readLines(ctx context.Context) error {
	r := bufio.NewReaderSize(io.NewSectionReader(l.file, l.end, 1<<62), 64<<10)
	if l.end == 0 {
		// The header is renamed into place, so it is never torn.
		data, err := r.ReadSlice('\n')
		switch {
		case len(data) == 0 && errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, io.EOF), errors.Is(err, bufio.ErrBufferFull):
			return errForeign
		case err != nil:
			return err
		}
		version, err := parseHeader(data)
		if err != nil {
			return err
		}
		l.version, l.end, l.lines = version, int64(len(data)), 1
	}
	for ctx.Err() == nil {
		data, err := r.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil // what is left is being written, or was cut off
		} else if err != nil {
			return err
		}
		var next line
		if len(bytes.TrimSpace(data)) > 0 {
			if next, err = parseLine(data); err != nil {
				return damaged(fmt.Sprintf("in line %d", l.lines+1), err)
			}
		}
		l.apply(&next, int64(len(data)))
	}
	return ctx.Err()
}

// apply takes note of the line that follows l.end.
func (l *changeLog) apply(next *line, length int64) {
	switch next.Op {
	case opUpsert:
		l.catalog.upsert(new(next.document()), extent{l.end, length})
	case opDelete:
		l.catalog.delete(next.ref(), next.Deleted)
	case opACL:
		l.catalog.setACL(ACLChange{next.ref(), next.ACL})
	}
	l.end += length
	l.lines++
}

func (l *changeLog) load(at extent) (Document, error) {
	data := make([]byte, at.length)
	_, err := l.file.ReadAt(data, at.offset)
	if err != nil && !errors.Is(err, io.EOF) {
		return Document{}, err
	}
	found, err := parseLine(data)
	if err != nil {
		return Document{}, damaged(fmt.Sprintf("at byte %d", at.offset), err)
	}
	return found.document(), nil
}

// append makes lines durable. The caller holds the lock, and the file ends
// at l.end.
func (l *changeLog) append(lines []line) (err error) {
	if len(lines) == 0 {
		return nil
	}
	f, err := os.OpenFile(l.path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	w := newLineWriter(f)
	for i := range lines {
		// A stale line is left out, so that other programs can let the last one win.
		if !l.catalog.stale(lines[i].ref()) {
			length, err := w.write(&lines[i])
			if err != nil {
				return err
			}
			l.apply(&lines[i], length)
		}
	}
	return f.Sync()
}

// wasteful reports whether more than half of the file is dead lines. It adds up
// the live ones only after the file has grown by an eighth.
func (l *changeLog) wasteful() bool {
	if l.end < minRewrite || l.end < l.checked+l.checked/8 {
		return false
	}
	l.checked = l.end
	l.catalog.prune(time.Now())
	var live int64
	for _, entries := range l.catalog.sources {
		for _, e := range entries {
			live += e.body.length
		}
	}
	for name := range l.catalog.tombstones {
		const frame = 100 // about the rest of a delete line
		live += int64(len(name.source) + len(name.key) + frame)
	}
	return l.end > 2*live
}

// rewrite replaces the file with one that has only the live lines. The caller
// holds the lock, and has caught up.
func (l *changeLog) rewrite(ctx context.Context) error {
	temp := l.path + ".tmp"
	f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if l.info != nil {
		err = f.Chmod(l.info.Mode().Perm())
	}
	if err == nil {
		err = l.writeLive(ctx, newLineWriter(f))
	}
	if err = errors.Join(err, f.Sync(), f.Close()); err == nil && runtime.GOOS == "windows" {
		err = l.reset() // an open file cannot be replaced
	}
	if err == nil {
		err = os.Rename(temp, l.path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(temp))
	}
	if err := syncFolder(filepath.Dir(l.path)); err != nil {
		return err
	}
	return l.catchUp(ctx)
}

func (l *changeLog) writeLive(ctx context.Context, w *lineWriter) error {
	if err := json.NewEncoder(w.file).Encode(header{jsonlFormat, jsonlVersion}); err != nil {
		return err
	}
	refs := l.catalog.refs(func(string) bool { return true })
	for n, ref := range refs {
		d, err := l.catalog.get(ref.Source, ref.Key, l.load, func(acl.ACL) bool { return true })
		if err == nil {
			_, err = w.write(new(upsertLine(d)))
		}
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		const reportEvery = 200
		if done := n + 1; l.version < jsonlVersion && (done%reportEvery == 0 || done == len(refs)) {
			migration.Report(ctx, done, len(refs))
		}
	}
	l.catalog.prune(time.Now())
	for name, t := range l.catalog.tombstones {
		if _, err := w.write(new(deleteLine(Ref{name.source, name.key, t.version}, t.deleted))); err != nil {
			return err
		}
	}
	return nil
}

func syncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil // it has no such call
	}
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

// A lineWriter writes each line with one call.
type lineWriter struct {
	file    *os.File
	buffer  bytes.Buffer
	encoder *json.Encoder
}

func newLineWriter(f *os.File) *lineWriter {
	w := &lineWriter{file: f}
	w.encoder = json.NewEncoder(&w.buffer)
	w.encoder.SetEscapeHTML(false)
	return w
}

func (w *lineWriter) write(l *line) (length int64, err error) {
	w.buffer.Reset()
	if err := w.encoder.Encode(l); err != nil {
		return 0, err
	}
	return w.buffer.WriteTo(w.file)
}
