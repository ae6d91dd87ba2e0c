package backend

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"slices"
	"strconv"

	"github.com/spinne/spinne/index"
)

// One step of a migration takes so many documents, or stops after so many bytes of text.
const (
	MigratedDocuments = 200
	MigratedBytes     = 16 << 20
)

// Digest stands for a pair of strings of any length, such as a source and a key.
// Stored indexes depend on it.
func Digest(first, second string) []byte {
	sum := sha256.Sum256([]byte(strconv.Itoa(len(first)) + ":" + first + second))
	return sum[:20]
}

// Refusals are the items of a batch that an index does not take.
type Refusals []index.Failure

// Add notes one more.
func (r *Refusals) Add(ref index.Ref, err error) { *r = append(*r, index.Failure{Ref: ref, Err: err}) }

// Or returns the error of a write: err if there is one, and otherwise the refusals.
func (r Refusals) Or(err error) error {
	if err != nil || len(r) == 0 {
		return err
	}
	return &index.BatchError{Failures: r}
}

// A Write is an item with the [Digest] of its source and key.
type Write[T index.Item] struct {
	Name []byte
	Ref  index.Ref
	Item T
}

// Prepare returns, for each document, the item of a batch that would be left if
// all were applied in turn. They are ordered by name, so that concurrent batches
// lock rows in the same order. Items that fail their Check are refused.
func Prepare[T index.Item](batch []T, refOf func(T) index.Ref) (writes []Write[T], refused Refusals) {
	batch, err := index.Sift(batch)
	if bad, ok := errors.AsType[*index.BatchError](err); ok {
		refused = bad.Failures
	}
	at := make(map[string]int, len(batch))
	for _, item := range batch {
		ref := refOf(item)
		w := Write[T]{Digest(ref.Source, ref.Key), ref, item}
		if i, ok := at[string(w.Name)]; !ok {
			at[string(w.Name)], writes = len(writes), append(writes, w)
		} else if ref.Version >= writes[i].Ref.Version {
			writes[i] = w
		}
	}
	slices.SortFunc(writes, func(a, b Write[T]) int { return bytes.Compare(a.Name, b.Name) })
	return writes, refused
}
