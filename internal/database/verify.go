package database

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"errors"
	"hash"
	"io"
)

// ErrDamaged is the error of a reader from Verify.
var ErrDamaged = errors.New("the snapshot is truncated or corrupt: its SHA-256 does not match")

// Verify passes on a snapshot, which is a database followed by its SHA-256. It withholds that end unless it matches,
// so whoever stores the bytes never has a whole file that is wrong.
func Verify(snapshot io.Reader) io.Reader {
	return &verifier{snapshot: bufio.NewReaderSize(snapshot, 256<<10), hash: sha256.New()}
}

type verifier struct {
	snapshot *bufio.Reader
	hash     hash.Hash
	// hasBody says that something came before the trailer, and verified that the trailer matches it.
	hasBody, verified bool
}

func (v *verifier) Read(into []byte) (int, error) {
	if v.verified {
		return v.snapshot.Read(into)
	}
	ahead, err := v.snapshot.Peek(max(v.snapshot.Buffered(), sha256.Size+1))
	switch {
	case err == nil:
		count := copy(into, ahead[:len(ahead)-sha256.Size])
		v.hash.Write(into[:count])
		v.hasBody = true
		return v.snapshot.Discard(count)
	case errors.Is(err, io.EOF) && v.hasBody && bytes.Equal(ahead, v.hash.Sum(nil)):
		v.snapshot, v.verified = bufio.NewReader(bytes.NewReader(ahead)), true
		return v.Read(into)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return 0, ErrDamaged
	default:
		return 0, err
	}
}
