package jsonapi

import (
	"cmp"
	"errors"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Reply is JSON as it arrives. It is read with the mirror of encoding/json/v2, which takes under half
// the time of encoding/json over a long listing.
type Reply struct{ tokens *jsontext.Decoder }

// newReply is as lenient as encoding/json, which other clients of these services use.
func newReply(body io.Reader) *Reply {
	return &Reply{jsontext.NewDecoder(body,
		json.MatchCaseInsensitiveNames(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))}
}

// Read decodes the first value in body as a [Reply] would.
func Read(body io.Reader, target any) error { return newReply(body).Decode(target) }

// Decode reads the next value into what target points at.
func (r *Reply) Decode(target any) error { return json.UnmarshalDecode(r.tokens, target) }

// Skip passes over the next value.
func (r *Reply) Skip() error { return r.tokens.SkipValue() }

// end returns an error unless the whole reply has been read.
func (r *Reply) end() error {
	_, err := r.tokens.ReadToken()
	if errors.Is(err, io.EOF) {
		return nil
	}
	return cmp.Or(err, errors.New("it has more data after the JSON value"))
}

// Fields calls read, which must consume the value, for each field of an object.
func (r *Reply) Fields(read func(name string) error) error {
	if token, err := r.tokens.ReadToken(); token.Kind() != '{' {
		return cmp.Or(err, errors.New("it is not an object"))
	}
	for {
		token, err := r.tokens.ReadToken()
		if err != nil || token.Kind() == '}' {
			return err
		}
		if err := read(token.String()); err != nil {
			return err
		}
	}
}

// Each decodes an array, or null, one element at a time, so that a long listing is never held whole.
// visit may keep what an element refers to, but not the pointer that it is given.
func Each[T any](r *Reply, visit func(*T) error) error {
	token, err := r.tokens.ReadToken()
	switch {
	case err != nil || token.Kind() == 'n':
		return err
	case token.Kind() != '[':
		return errors.New("it is not an array")
	}
	// One value is reused for all elements. Decoding a null sets the pointer to nil.
	var reused, zero T
	var element *T
	for r.tokens.PeekKind() != ']' {
		reused = zero
		element = &reused
		if err := r.Decode(&element); err != nil {
			return err
		}
		if element == nil {
			continue
		}
		if err := visit(element); err != nil {
			return err
		}
	}
	_, err = r.tokens.ReadToken()
	return err
}
