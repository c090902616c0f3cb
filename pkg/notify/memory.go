package notify

import (
	"bytes"
	"errors"
	"io"
	"sync"
)

const (
	// serverMemory is the most that all requests to one server may hold at a time. Of that, the
	// requests to one Receiver may hold receiverMemory.
	serverMemory   = 32 << 20
	receiverMemory = 20 << 20
	// The last quarter of a budget is reserved for requests of up to smallRequest, so that ordinary
	// requests still get through while large ones are refused.
	smallRequest = 256 << 10
	// requestOverhead stands for a request's connection and headers.
	requestOverhead = 32 << 10

	// Decoded JSON takes about objectSize for each object, and valueSize for each key or other value.
	// maxStructure bounds their sum for one body.
	objectSize   = 320
	valueSize    = 32
	maxStructure = 8 << 20
)

var (
	errBusy       = errors.New("too many requests are in progress; send this one again")
	errTooComplex = errors.New("the JSON has too many parts: the limit is about 20,000 objects or 250,000 values")
)

// budget counts the bytes that requests hold. It is safe for concurrent use.
type budget struct {
	size int

	mu   sync.Mutex
	used int
}

func (b *budget) take(n int, large bool) bool {
	limit := b.size
	if large {
		limit -= b.size / 4
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.used+n > limit {
		return false
	}
	b.used += n
	return true
}

func (b *budget) giveBack(n int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.used -= n
}

// reservation is what one request holds in each of its budgets.
type reservation struct {
	budgets []*budget
	held    int
}

// grow takes n bytes more, or returns errBusy. It never waits.
func (r *reservation) grow(n int) error {
	for i, b := range r.budgets {
		if b.take(n, r.held+n > smallRequest) {
			continue
		}
		for _, earlier := range r.budgets[:i] {
			earlier.giveBack(n)
		}
		return errBusy
	}
	r.held += n
	return nil
}

// growToDecode reserves the memory that decoding this JSON will need, which can be a hundred times its length.
// Punctuation inside strings is counted too, which errs on the safe side.
func (r *reservation) growToDecode(text []byte) error {
	count := func(mark string) int { return bytes.Count(text, []byte(mark)) }
	structure := objectSize*count("{") + valueSize*(count("[")+count(",")+count(":"))
	if structure > maxStructure {
		return errTooComplex
	}
	return r.grow(len(text) + structure)
}

func (r *reservation) release() {
	for _, b := range r.budgets {
		b.giveBack(r.held)
	}
}

// reservingReader reserves memory for a body of unknown length as it arrives.
type reservingReader struct {
	body   io.Reader
	memory *reservation
}

func (r reservingReader) Read(into []byte) (int, error) {
	n, err := r.body.Read(into)
	// A buffer that grows holds its content twice for a moment.
	if busy := r.memory.grow(2 * n); busy != nil {
		return n, busy
	}
	return n, err
}
