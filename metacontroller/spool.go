package metacontroller

import (
	"errors"
	"io"
	"sync"
)

const chunkSize = 32 << 10

var chunks = sync.Pool{New: func() any { return new([chunkSize]byte) }}

var errSpoolFull = errors.New("the spool is full")

// spool holds a body or an answer of up to MaxRequestBytes. It takes memory, and a share of a budget,
// only for the bytes that it has been given.
type spool struct {
	share  *share
	chunks []*[chunkSize]byte
	size   int
}

func (s *spool) Write(data []byte) (int, error) {
	if s.size+len(data) > MaxRequestBytes {
		return 0, errSpoolFull
	}
	if err := s.share.growTo(s.size + len(data)); err != nil {
		return 0, err
	}
	for rest := data; len(rest) > 0; {
		if s.size%chunkSize == 0 {
			s.chunks = append(s.chunks, chunks.Get().(*[chunkSize]byte))
		}
		n := copy(s.chunks[len(s.chunks)-1][s.size%chunkSize:], rest)
		s.size, rest = s.size+n, rest[n:]
	}
	return len(data), nil
}

func (s *spool) writeTo(w io.Writer) error {
	for i, chunk := range s.chunks {
		if _, err := w.Write(chunk[:min(chunkSize, s.size-i*chunkSize)]); err != nil {
			return err
		}
	}
	return nil
}

// free gives back the memory and the share.
func (s *spool) free() {
	for _, chunk := range s.chunks {
		chunks.Put(chunk)
	}
	s.chunks, s.size = nil, 0
	s.share.shrinkTo(0)
}
