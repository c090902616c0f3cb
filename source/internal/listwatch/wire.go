package listwatch

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
)

const (
	// magic starts a protobuf answer. A [runtime.Unknown] follows, whose field 2 is the payload.
	magic = "k8s\x00"
	// maxMessage is far above the largest object that etcd stores.
	maxMessage = 64 << 20
)

var errNotAPI = errors.New("the answer is not that of a Kubernetes API server")

// isJSON reports whether the server, or a proxy before it, passed over the offer of protobuf.
func (s *stream) isJSON() bool {
	if s.json == nil {
		if first, _ := s.Peek(1); string(first) == "{" {
			s.json = json.NewDecoder(s)
		}
	}
	return s.json != nil
}

// cutShort keeps an early end from passing for the end of a list or a watch.
func cutShort(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errCutShort
	}
	return err
}

// take returns the next size bytes, which are valid until the next call.
func (s *stream) take(size uint64) ([]byte, error) {
	if size > maxMessage {
		return nil, errNotAPI
	}
	s.scratch = slices.Grow(s.scratch[:0], int(size))[:size]
	_, err := io.ReadFull(s, s.scratch)
	return s.scratch, cutShort(err)
}

// fieldHead reads the head of a string or nested message, and says how many bytes the head took.
func (s *stream) fieldHead() (number protowire.Number, size, head uint64, err error) {
	tag, err := binary.ReadUvarint(s)
	if err == nil {
		size, err = binary.ReadUvarint(s)
	}
	number, wireType := protowire.DecodeTag(tag)
	if err == nil && wireType != protowire.BytesType {
		err = errNotAPI
	}
	return number, size, uint64(protowire.SizeVarint(tag) + protowire.SizeVarint(size)), cutShort(err)
}

// enterPayload reads up to the payload of a protobuf answer, and returns its size.
func (s *stream) enterPayload() (uint64, error) {
	if start, err := s.take(uint64(len(magic))); err != nil {
		return 0, err
	} else if string(start) != magic {
		return 0, errNotAPI
	}
	for {
		number, size, _, err := s.fieldHead()
		if err != nil || number == 2 {
			return size, err
		}
		if _, err := s.take(size); err != nil {
			return 0, err
		}
	}
}

// readPage reads a list, whose metadata comes before its items.
func (r Resource[T]) readPage(s *stream, visit func(*T), gotMeta func(*metav1.ListMeta)) error {
	s.pause = time.Millisecond
	if s.isJSON() {
		return readJSONPage(s, visit, gotMeta)
	}
	left, err := s.enterPayload()
	if err != nil {
		return err
	}
	var meta metav1.ListMeta
	var blank T
	object := new(T)
	for left > 0 {
		number, size, head, err := s.fieldHead()
		if err != nil {
			return err
		}
		data, err := s.take(size)
		switch {
		case err != nil:
		case head+size > left:
			err = errNotAPI
		case number == 1 && meta.ResourceVersion == "":
			if err = meta.Unmarshal(data); err == nil && meta.ResourceVersion != "" {
				gotMeta(&meta)
			}
		case number == 2:
			*object = blank
			if err = r.Decode(object, data); err == nil {
				visit(object)
			}
		}
		if err != nil {
			return err
		}
		left -= head + size
	}
	if meta.ResourceVersion == "" {
		return errNotAPI
	}
	_, _ = io.CopyN(io.Discard, s, 1<<10) // the rest of the envelope, so that the connection serves again
	return nil
}

func readJSONPage[T any](s *stream, visit func(*T), gotMeta func(*metav1.ListMeta)) error {
	var list struct {
		Metadata metav1.ListMeta `json:"metadata"`
		Items    []T             `json:"items"`
	}
	if err := s.json.Decode(&list); err != nil {
		return cutShort(err)
	}
	if list.Metadata.ResourceVersion == "" {
		return errNotAPI // any other JSON would read as an empty cluster
	}
	gotMeta(&list.Metadata)
	for i := range list.Items {
		visit(&list.Items[i])
	}
	return nil
}

// nextEvent returns io.EOF at the end of a watch, and the server's status for an error event.
func (r Resource[T]) nextEvent(s *stream) (watch.EventType, *T, error) {
	var event metav1.WatchEvent
	if err := s.readEvent(&event); err != nil {
		return "", nil, err
	}
	switch eventType := watch.EventType(event.Type); eventType {
	case watch.Added, watch.Modified, watch.Deleted, watch.Bookmark:
		object, err := decodeEmbedded(event.Object.Raw, r.Decode)
		return eventType, object, err
	case watch.Error:
		status, err := decodeEmbedded(event.Object.Raw, (*metav1.Status).Unmarshal)
		if err == nil {
			err = &apierrors.StatusError{ErrStatus: *status}
		}
		return "", nil, err
	}
	return "", nil, fmt.Errorf("%w: it has an event of type %.20q", errNotAPI, event.Type)
}

func (s *stream) readEvent(event *metav1.WatchEvent) error {
	if s.json == nil {
		if _, err := s.Peek(1); err != nil {
			return err
		}
	}
	if s.isJSON() {
		err := s.json.Decode(event)
		if errors.Is(err, io.ErrUnexpectedEOF) {
			return errCutShort
		}
		return err
	}
	frame, err := s.take(4)
	if err == nil {
		frame, err = s.take(uint64(binary.BigEndian.Uint32(frame)))
	}
	if err != nil {
		return err
	}
	return event.Unmarshal(frame)
}

func decodeEmbedded[T any](raw []byte, fromProtobuf func(*T, []byte) error) (*T, error) {
	object := new(T)
	raw, isProtobuf := bytes.CutPrefix(raw, []byte(magic))
	if !isProtobuf {
		return object, json.Unmarshal(raw, object)
	}
	var envelope runtime.Unknown
	if err := envelope.Unmarshal(raw); err != nil {
		return nil, err
	}
	return object, fromProtobuf(object, envelope.Raw)
}
