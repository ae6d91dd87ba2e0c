package backend

import (
	"encoding/binary"
	"errors"

	"github.com/spinne/spinne/index"
)

// EncodeSections returns the column that an SQL index stores sections in. A search
// reads thousands of them, which would take too long in JSON.
//
// It has their number, and then for each five signed varints and the fragment: the
// start less that of the one before, the heading's length, the level, the page and
// the fragment's length. Without sections it is empty.
func EncodeSections(sections []index.Section) []byte {
	data := []byte{}
	if len(sections) > 0 {
		data = binary.AppendVarint(data, int64(len(sections)))
	}
	start := 0
	for _, s := range sections {
		for _, n := range [...]int{s.Start - start, s.HeadingEnd - s.Start, s.Level, s.Page, len(s.Fragment)} {
			data = binary.AppendVarint(data, int64(n))
		}
		data, start = append(data, s.Fragment...), s.Start
	}
	return data
}

var errSections = errors.New("its sections are cut short")

// DecodeSections reads what [EncodeSections] made.
func DecodeSections(data []byte) ([]index.Section, error) {
	if len(data) == 0 {
		return nil, nil
	}
	count, at := binary.Varint(data)
	if at <= 0 || count < 0 || count > int64(len(data)) {
		return nil, errSections
	}
	sections, text, start := make([]index.Section, count), string(data), 0
	for i := range sections {
		var numbers [5]int
		for j := range numbers {
			n, size := binary.Varint(data[at:])
			if size <= 0 {
				return nil, errSections
			}
			numbers[j], at = int(n), at+size
		}
		length := numbers[4]
		if length < 0 || length > len(data)-at {
			return nil, errSections
		}
		start += numbers[0]
		sections[i] = index.Section{Start: start, HeadingEnd: start + numbers[1], Level: numbers[2], Page: numbers[3], Fragment: text[at : at+length]}
		at += length
	}
	return sections, nil
}
