package informer

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// protobufPrefix starts each answer in protobuf. An envelope follows it.
const protobufPrefix = "k8s\x00"

// The fields that hold a list in the envelope, and the two parts of every list.
const (
	envelopeContent = 2
	listMetadata    = 1
	listItem        = 2
)

// readProtobufList hands the items of a list to visit as they arrive. It only cuts the list into its
// items, which decode themselves. Kubernetes' own decoder would hold the whole list three times over.
func (c codec) readProtobufList(body *bufio.Reader, visit visitor) (meta metav1.ListMeta, err error) {
	if _, err := body.Discard(len(protobufPrefix)); err != nil {
		return meta, err
	}
	var data bytes.Buffer
	readPart := func(number uint64, content io.Reader) error {
		data.Reset()
		if _, err := data.ReadFrom(content); err != nil {
			return err
		}
		switch number {
		case listMetadata:
			return meta.Unmarshal(data.Bytes())
		case listItem:
			object := c.New()
			if err := c.unmarshalObject(data.Bytes(), object); err != nil {
				return err
			}
			visit(object, nil)
		}
		return nil
	}
	err = eachField(body, func(number uint64, content io.Reader) error {
		if number != envelopeContent {
			return nil
		}
		return eachField(bufio.NewReader(content), readPart)
	})
	return meta, err
}

// eachField calls read for each field of a message whose fields all have a length.
func eachField(message *bufio.Reader, read func(number uint64, content io.Reader) error) error {
	for {
		tag, err := binary.ReadUvarint(message)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		length, err := binary.ReadUvarint(message)
		if err != nil {
			return err
		}
		// A tag has the field's number above three bits for its form, which is 2 if it has a length.
		number, form := tag>>3, tag&7
		if form != 2 || length > math.MaxInt64 {
			return errNotKubernetes
		}
		content := &io.LimitedReader{R: message, N: int64(length)}
		err = read(number, content)
		if err == nil {
			_, err = io.CopyN(io.Discard, content, content.N)
		}
		if err != nil {
			return err
		}
	}
}
