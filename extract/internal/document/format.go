package document

import (
	"context"
	"fmt"
	"slices"

	"github.com/spinne/spinne/extract"
)

// A Format is an extractor that needs nothing but a function to read a file.
type Format struct {
	MediaTypes []string
	// Revision changes when Read gives other content for the same file.
	Revision string
	Finisher Finisher
	Read     func(ctx context.Context, in *extract.Input, b *Builder) (Properties, error)
}

// Info implements [extract.Extractor].
func (f *Format) Info() extract.Info {
	return extract.Info{MediaTypes: slices.Clone(f.MediaTypes), Revision: f.Revision + " " + f.Finisher.Revision()}
}

// Extract implements [extract.Extractor].
func (f *Format) Extract(ctx context.Context, in *extract.Input) (*extract.Result, error) {
	if !slices.Contains(f.MediaTypes, in.MediaType) {
		return nil, fmt.Errorf("%w %q", extract.ErrUnsupported, in.MediaType)
	}
	b := new(Builder)
	properties, err := f.Read(ctx, in, b)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, err
	}
	return f.Finisher.Finish(ctx, in, properties, b)
}
