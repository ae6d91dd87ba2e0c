package yamlfile

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// rules are a field's "is" tag.
type rules struct {
	required, filled, positive, file bool
	oneOf                            []string
	reserved                         func(name string) bool
}

func rulesOf(field reflect.StructField) rules {
	words := strings.Split(field.Tag.Get("is"), ",")
	r := rules{
		required: slices.Contains(words, "required"), filled: slices.Contains(words, "filled"),
		positive: slices.Contains(words, "positive"), file: slices.Contains(words, "file"),
	}
	for _, word := range words {
		if choices, ok := strings.CutPrefix(word, "one-of="); ok {
			r.oneOf = strings.Fields(choices)
		}
	}
	return r
}

// A Reserver is a struct in whose values some ${name} is not a variable. Fields
// are decoded in the struct's order, so the answer may depend on earlier ones.
type Reserver interface {
	Reserves(name string) bool
}

// Key returns the key of a struct field, or "" if it has none.
func Key(field reflect.StructField) string {
	key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return key
}

func fold(key string) string {
	return strings.NewReplacer("_", "", "-", "", " ", "").Replace(strings.ToLower(key))
}

func (p Path) key(key string) Path {
	if p == "" {
		return Path(key)
	}
	return p + "." + Path(key)
}

func (d *Document) decode(n *node, v reflect.Value, path Path, r rules) {
	if d.lines[path] == 0 {
		d.lines[path] = n.line
	}
	switch kind := v.Kind(); {
	case n.kind == broken:
		d.unread = append(d.unread, path)
	case n.kind == null:
		d.decodeNull(v, path, r)
	case kind == reflect.Pointer:
		before := len(d.mistakes)
		v.Set(reflect.New(v.Type().Elem()))
		if d.decode(n, v.Elem(), path, r); len(d.mistakes) > before && v.Elem().Kind() != reflect.Struct {
			v.SetZero()
		}
	case kind == reflect.Slice:
		items := n.items
		if n.kind != list {
			items = []*node{n}
		}
		v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
		r.filled = true
		for i, item := range items {
			d.decode(item, v.Index(i), Path(fmt.Sprintf("%s[%d]", path, i)), r)
		}
	case kind == reflect.Struct:
		d.decodeStruct(n, v, path)
	case kind == reflect.Map:
		d.decodeMap(n, v, path)
	case n.kind != scalar:
		d.add(n.line, path, "it takes a single value; put one that has brackets or \": \" in 'single quotes'")
	default:
		d.decodeScalar(n, v, path, r)
	}
}

// decodeNull lets a list or section be empty, as when its lines are commented out.
func (d *Document) decodeNull(v reflect.Value, path Path, r rules) {
	kind := v.Kind()
	switch {
	case (kind == reflect.Slice || kind == reflect.Map || kind == reflect.Struct) && !r.filled && !r.required:
	case kind == reflect.Slice:
		d.add(d.lines[path], path, "it has no value; give one, write [] for none, or remove the key")
	default:
		d.add(d.lines[path], path, "it has no value; give one, or remove it")
	}
}

func (d *Document) decodeMap(n *node, v reflect.Value, path Path) {
	if n.kind != mapping {
		d.add(n.line, path, "it takes names with values, as in {name: value}")
		return
	}
	v.Set(reflect.MakeMap(v.Type()))
	for _, e := range n.entries {
		key := reflect.ValueOf(e.key)
		switch {
		case e.value.kind == null: // the name may be the tail of a secret
			d.add(e.line, path, "a name has no value; write \"name: value\" with a space, and quote a value that has a comma")
		case v.MapIndex(key).IsValid():
			d.add(e.line, path.key(e.key), fmt.Sprintf("it is given twice, first on line %d; remove one", d.lines[path.key(e.key)]))
		default:
			value := reflect.New(v.Type().Elem()).Elem()
			d.decode(e.value, value, path.key(e.key), rules{})
			v.SetMapIndex(key, value)
		}
	}
}

func keyedFields(t reflect.Type) []reflect.StructField {
	return slices.DeleteFunc(reflect.VisibleFields(t), func(f reflect.StructField) bool { return Key(f) == "" })
}

func keysOf(t reflect.Type) (keys []string) {
	for _, field := range keyedFields(t) {
		keys = append(keys, Key(field))
	}
	return keys
}

func (d *Document) decodeStruct(n *node, v reflect.Value, path Path) {
	// One of some words may stand for the keys, if the struct has a field for it.
	if field, ok := v.Type().FieldByName("Word"); ok && n.kind == scalar {
		d.decodeScalar(n, v.FieldByIndex(field.Index), path, rulesOf(field))
		return
	}
	if n.kind != mapping {
		keys := keysOf(v.Type())
		d.unread = append(d.unread, path)
		d.add(n.line, path, fmt.Sprintf("it takes keys with values, such as %q", strings.Join(keys[:min(len(keys), 3)], ": …, ")+": …"))
		return
	}
	fields, given := keyedFields(v.Type()), map[string]entry{}
	for _, e := range n.entries {
		i := slices.IndexFunc(fields, func(f reflect.StructField) bool { return fold(Key(f)) == fold(e.key) })
		if i < 0 {
			if meant := d.unknownKey(e, v.Type(), path); meant != "" {
				d.unread = append(d.unread, path.key(meant))
			}
		} else if first, twice := given[Key(fields[i])]; twice {
			d.add(e.line, path.key(Key(fields[i])), fmt.Sprintf("it is given twice, first on line %d; remove one", first.line))
		} else {
			given[Key(fields[i])] = e
		}
	}
	for _, field := range fields {
		key, r := Key(field), rulesOf(field)
		if reserver, ok := v.Addr().Interface().(Reserver); ok {
			r.reserved = reserver.Reserves
		}
		switch e, ok := given[key]; {
		case ok:
			d.lines[path.key(key)] = e.line
			d.decode(e.value, v.FieldByIndex(field.Index), path.key(key), r)
		case r.required && !d.Faulty(path.key(key)):
			d.add(d.lines[path], path.key(key), "it is missing")
		}
	}
}

// unknownKey reports a key with the likely mend, and returns the key that was
// probably meant.
func (d *Document) unknownKey(e entry, t reflect.Type, path Path) (meant string) {
	keys := keysOf(t)
	name, _, glued := strings.Cut(strings.NewReplacer("=", ":", " ", ":").Replace(e.key), ":")
	meant = nearest(name, keys)
	mend := "the keys here are " + strings.Join(keys, ", ")
	if section := sectionOf(t, name); section != "" {
		mend, meant = "it belongs under "+section, ""
	} else if meant != "" {
		mend = fmt.Sprintf("did you mean %q?", meant)
	} else if e.value.kind == null { // it may be the tail of a secret
		d.add(e.line, path, "there is text that is no key; put a value that has a comma in 'single quotes'")
		return ""
	}
	if glued && fold(name) == fold(meant) {
		d.add(e.line, path, fmt.Sprintf("%q must be followed by a colon and a space", meant))
	} else {
		d.add(e.line, path, fmt.Sprintf("unknown key %q; %s", name, mend))
	}
	return meant
}

// sectionOf returns the key of a section of t that has the given key.
func sectionOf(t reflect.Type, key string) string {
	if slices.ContainsFunc(keysOf(t), func(k string) bool { return fold(k) == fold(key) }) {
		return ""
	}
	var sections []string
	for _, field := range keyedFields(t) {
		inner := field.Type
		for inner.Kind() == reflect.Pointer || inner.Kind() == reflect.Slice {
			inner = inner.Elem()
		}
		if inner.Kind() == reflect.Struct && slices.ContainsFunc(keysOf(inner), func(k string) bool { return fold(k) == fold(key) }) {
			sections = append(sections, Key(field))
		}
	}
	return strings.Join(sections, " or ")
}

// nearest returns the choice that word is a misspelling of, or "".
func nearest(word string, choices []string) (best string) {
	word = fold(word)
	least := min(len(word)/2+1, 4)
	for _, choice := range choices {
		folded := fold(choice)
		distance := levenshtein.ComputeDistance(word, folded)
		if min(len(word), len(folded)) >= 4 && (strings.Contains(word, folded) || strings.Contains(folded, word)) {
			distance = min(distance, 2)
		}
		if distance < least {
			best, least = choice, distance
		}
	}
	return best
}
