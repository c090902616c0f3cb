package registry

import (
	"bytes"
	"compress/gzip"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"io"
	"strings"
	"sync"
)

const (
	keySize = 32
	// maxOpened bounds what a stored value may inflate to.
	maxOpened = 4096
)

// sealer encrypts ownership values: base64 of the nonce and the AES-GCM sealed, gzipped text.
type sealer struct {
	aead     cipher.AEAD
	nonceKey []byte

	mu     sync.Mutex // gzip's state is large, so there is one of each
	writer *gzip.Writer
	reader gzip.Reader
}

func newSealer(text string) (*sealer, error) {
	key := parseKey(text)
	if key == nil {
		return nil, errors.New("the AES key for ownership records must be 32 bytes, or their base64")
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCM(block)
	if err != nil {
		return nil, err
	}
	nonceKey, err := hkdf.Key(sha256.New, key, nil, "hostmaster ownership nonce", keySize)
	if err != nil {
		return nil, err
	}
	return &sealer{aead: aead, nonceKey: nonceKey}, nil
}

// parseKey returns the key that text is, or that it spells in either alphabet of base64. It returns
// nil if there is none.
func parseKey(text string) []byte {
	if len(text) == keySize {
		return []byte(text)
	}
	text = strings.TrimSpace(text) // a Secret made with echo ends in a line break
	if len(text) == keySize {
		return []byte(text)
	}
	key, err := base64.StdEncoding.DecodeString(strings.NewReplacer("-", "+", "_", "/").Replace(text))
	if err != nil || len(key) != keySize {
		return nil
	}
	return key
}

// seal returns text in its encrypted form.
func (s *sealer) seal(text string) string {
	packed := s.deflate(text)
	// Deriving the nonce from what it seals keeps planning repeatable. It recurs only with the same input.
	mac := hmac.New(sha256.New, s.nonceKey)
	mac.Write(packed)
	nonce := mac.Sum(nil)[:s.aead.NonceSize()]
	return base64.StdEncoding.EncodeToString(s.aead.Seal(bytes.Clone(nonce), nonce, packed, nil))
}

// deflate gives the very bytes that ExternalDNS does, since it deletes a record by rebuilding it.
func (s *sealer) deflate(text string) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	var out bytes.Buffer
	// Nothing here can fail: the level is valid and the destination is memory.
	if s.writer == nil {
		s.writer, _ = gzip.NewWriterLevel(nil, gzip.BestCompression)
	}
	s.writer.Reset(&out)
	_, _ = io.WriteString(s.writer, text)
	_ = s.writer.Flush()
	_ = s.writer.Close()
	return out.Bytes()
}

// open returns the text of a sealed value, or "" if it is none.
func (s *sealer) open(value string) string {
	sealed, err := base64.StdEncoding.DecodeString(value)
	size := s.aead.NonceSize()
	if err != nil || len(sealed) < size {
		return ""
	}
	packed, err := s.aead.Open(sealed[size:size], sealed[:size], sealed[size:], nil)
	if err != nil {
		return ""
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.reader.Reset(bytes.NewReader(packed)) != nil {
		return ""
	}
	text, err := io.ReadAll(io.LimitReader(&s.reader, maxOpened))
	if err != nil {
		return ""
	}
	return string(text)
}
