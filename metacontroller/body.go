package metacontroller

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
	"sync"
	"time"
)

const (
	// maxPause is how long a caller may send nothing in the middle of a body.
	maxPause = 3 * time.Second
	// maxReceiveTime is how long a whole body may take.
	maxReceiveTime = 15 * time.Second
)

var errBodyTooLarge = tooLarge("the body is over the limit of %d MiB", MaxRequestBytes>>20)

// body is a request's bytes, with the share of the working budget that pays for answering it.
type body struct {
	buffer *bytes.Buffer
	share  *share
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// receive reads a whole body, and only then takes a share of the working budget for it.
func (b budgets) receive(w http.ResponseWriter, r *http.Request, working *share) (body, error) {
	if r.ContentLength > MaxRequestBytes {
		return body{}, errBodyTooLarge
	}
	arrived := spool{share: &share{budget: b.receiving}}
	defer arrived.free()
	if err := copyBody(&arrived, w, r); err != nil {
		return body{}, err
	}
	if err := working.growTo(max(arrived.size, minShare)); err != nil {
		return body{}, err
	}
	buffer := buffers.Get().(*bytes.Buffer)
	if buffer.Cap() < arrived.size || buffer.Cap() > 4*working.held { // A small request must not keep a large buffer.
		buffer = bytes.NewBuffer(make([]byte, 0, arrived.size+arrived.size/16))
	}
	buffer.Reset()
	return body{buffer, working}, arrived.writeTo(buffer)
}

func copyBody(to *spool, w http.ResponseWriter, r *http.Request) error {
	if err := to.share.growTo(chunkSize); err != nil {
		return err
	}
	scratch := chunks.Get().(*[chunkSize]byte)
	defer chunks.Put(scratch)
	connection := http.NewResponseController(w)
	_, err := io.CopyBuffer(to, impatientReader{r.Body, connection, time.Now().Add(maxReceiveTime)}, scratch[:])
	switch {
	case err == nil:
		_ = connection.SetReadDeadline(time.Time{}) // Left in place, it would cancel the request's context.
		return nil
	case errors.Is(err, errBusy):
		return err
	case errors.Is(err, errSpoolFull):
		return errBodyTooLarge
	case errors.Is(err, os.ErrDeadlineExceeded):
		return Refuse(http.StatusRequestTimeout, "the body must arrive within %v, with no pause of %v",
			maxReceiveTime, maxPause)
	default:
		return Refuse(http.StatusBadRequest, "the body was cut short: %v", err)
	}
}

// impatientReader fails when the caller pauses or runs out of time.
type impatientReader struct {
	body       io.Reader
	connection *http.ResponseController
	end        time.Time
}

func (r impatientReader) Read(p []byte) (int, error) {
	now := time.Now()
	// This fails only where there is no connection to wait for.
	_ = r.connection.SetReadDeadline(now.Add(min(maxPause, r.end.Sub(now))))
	return r.body.Read(p)
}

// decode fills request, and may be called once.
func (b body) decode(request any) error {
	defer buffers.Put(b.buffer)
	err := decodeWithin(b.share, b.buffer.Bytes(), request)
	if _, refused := errors.AsType[*Refusal](err); err != nil && !refused {
		return Refuse(http.StatusBadRequest, "the body is not a hook request in UTF-8 JSON: %v", err)
	}
	return err
}
