package agent

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
	"io"
)

var errDamaged = errors.New("the snapshot is truncated or corrupt: its SHA-256 does not match")

// verifier passes on a snapshot, which ends in the SHA-256 of all before it. It withholds
// that end unless it matches, so whoever stores the bytes never has a whole file that is wrong.
type verifier struct {
	body    io.LimitedReader
	hash    hash.Hash
	trailer *bytes.Reader
}

func verify(snapshot io.Reader, size int64) *verifier {
	return &verifier{body: io.LimitedReader{R: snapshot, N: size - sha256.Size}, hash: sha256.New()}
}

func (v *verifier) Read(p []byte) (int, error) {
	if v.body.N > 0 {
		n, err := v.body.Read(p)
		v.hash.Write(p[:n])
		return n, damagedIfShort(err)
	}
	if v.trailer == nil {
		sum := make([]byte, sha256.Size)
		if _, err := io.ReadFull(v.body.R, sum); err != nil {
			return 0, damagedIfShort(err)
		}
		if !bytes.Equal(sum, v.hash.Sum(nil)) {
			return 0, errDamaged
		}
		v.hash.Write(sum)
		v.trailer = bytes.NewReader(sum)
	}
	return v.trailer.Read(p)
}

func damagedIfShort(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errDamaged
	}
	return err
}

// checksum is that of the whole file, once all has been read.
func (v *verifier) checksum() string { return "sha256:" + hex.EncodeToString(v.hash.Sum(nil)) }
