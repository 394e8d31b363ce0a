// Package pack compresses and encrypts backup files, in the formats that the programs zstd and age open.
// A file's name says how it is packed, as in first.db.zst.age.
package pack

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"filippo.io/age"
	"github.com/klauspost/compress/zstd"
)

const (
	compressedSuffix = ".zst"
	encryptedSuffix  = ".age"

	// window is what the compressor remembers. maxWindow bounds the memory that a damaged file can ask for.
	window    = 1 << 20
	maxWindow = 16 << 20
)

// Errors of Unpack.
var (
	ErrNoKey    = errors.New("it is encrypted, and no key was given")
	ErrWrongKey = errors.New("the key is wrong: it was encrypted with another one")
)

// Key is one or more age identities. The first encrypts, and all decrypt, so older files stay readable after a change.
type Key struct {
	identities []age.Identity
	recipient  age.Recipient
}

// ParseKey reads what age-keygen writes.
func ParseKey(text string) (*Key, error) {
	// The library's error may quote the text.
	invalid := errors.New("the encryption key is no age identity; make one with age-keygen")
	identities, err := age.ParseIdentities(strings.NewReader(text))
	if err != nil {
		return nil, invalid
	}
	switch first := identities[0].(type) {
	case *age.X25519Identity:
		return &Key{identities, first.Recipient()}, nil
	case *age.HybridIdentity:
		return &Key{identities, first.Recipient()}, nil
	default:
		return nil, invalid
	}
}

// Newest returns the key that has only the identity that encrypts.
func (k *Key) Newest() *Key { return &Key{k.identities[:1], k.recipient} }

// Suffix ends the name of a file that is packed in this way.
func Suffix(compressed, encrypted bool) (suffix string) {
	if compressed {
		suffix = compressedSuffix
	}
	if encrypted {
		suffix += encryptedSuffix
	}
	return suffix
}

// CutSuffix splits a name into that of the unpacked file, and its Suffix.
func CutSuffix(name string) (plain, suffix string) {
	plain = strings.TrimSuffix(strings.TrimSuffix(name, encryptedSuffix), compressedSuffix)
	return plain, name[len(plain):]
}

// FormatOf is the inverse of Suffix.
func FormatOf(name string) (compressed, encrypted bool) {
	inner, encrypted := strings.CutSuffix(name, encryptedSuffix)
	return strings.HasSuffix(inner, compressedSuffix), encrypted
}

// Writer packs as the name says. Closing it ends the file, and leaves out open.
func Writer(name string, key *Key, out io.Writer) (io.WriteCloser, error) {
	packer := &layers{Writer: out}
	compressed, encrypted := FormatOf(name)
	if encrypted {
		if key == nil {
			return nil, ErrNoKey
		}
		if err := packer.add(age.Encrypt(packer.Writer, key.recipient)); err != nil {
			return nil, err
		}
	}
	if !compressed {
		return packer, nil
	}
	return packer, packer.add(zstd.NewWriter(packer.Writer, zstd.WithEncoderLevel(zstd.SpeedFastest),
		zstd.WithWindowSize(window), zstd.WithEncoderConcurrency(1)))
}

// layers are writers that each write into the one that was added before.
type layers struct {
	io.Writer
	outermostFirst []io.Closer
}

func (l *layers) add(layer io.WriteCloser, err error) error {
	l.Writer, l.outermostFirst = layer, append([]io.Closer{layer}, l.outermostFirst...)
	return err
}

func (l *layers) Close() error {
	for _, layer := range l.outermostFirst {
		if err := layer.Close(); err != nil {
			return err
		}
	}
	return nil
}

// Pack returns the packed form of plain. It fails, and never ends cleanly, if reading plain fails.
func Pack(name string, key *Key, plain io.Reader) io.ReadCloser {
	if _, suffix := CutSuffix(name); suffix == "" {
		return io.NopCloser(plain)
	}
	packed, out := io.Pipe()
	go func() {
		packer, err := Writer(name, key, out)
		if err == nil {
			_, err = io.Copy(packer, plain)
		}
		if err == nil {
			err = packer.Close()
		}
		out.CloseWithError(err)
	}()
	return packed
}

// Unpack is the inverse of Pack. Damage may show only at the end, so trust nothing before that.
func Unpack(name string, key *Key, packed io.Reader) (io.Reader, error) {
	compressed, encrypted := FormatOf(name)
	if encrypted {
		if key == nil {
			return nil, ErrNoKey
		}
		var err error
		packed, err = age.Decrypt(packed, key.identities...)
		if _, noMatch := errors.AsType[*age.NoIdentityMatchError](err); noMatch {
			return nil, ErrWrongKey
		}
		if err != nil {
			return nil, fmt.Errorf("it cannot be decrypted: %w", err)
		}
	}
	if !compressed {
		return packed, nil
	}
	// With a concurrency of one it starts no goroutine, and so need not be closed.
	return zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
}
