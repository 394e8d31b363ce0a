package metacontroller

import (
	"net/http"

	"golang.org/x/sync/semaphore"
)

// MaxRequestBytes is the largest body, and the largest answer. It is about twice a cluster of nine
// whose every object has all the annotations that fit.
const MaxRequestBytes = 32 << 20

const (
	// receivingBytes is for bodies that are still arriving. It leaves room beside the largest one.
	receivingBytes = MaxRequestBytes * 3 / 2
	// workingBytes is for requests that are being answered. Each takes about four times its share in memory.
	workingBytes = MaxRequestBytes
	// minShare stands for what a small request holds besides its body, and so caps their number at 256.
	minShare = workingBytes / 256
)

var errBusy = &Refusal{http.StatusTooManyRequests, "the hook is busy"}

// budgets bound the memory of all requests together. There are two, so that a caller who is slow to send
// holds nothing that is needed to answer the others.
type budgets struct{ receiving, working *semaphore.Weighted }

func newBudgets() budgets {
	return budgets{semaphore.NewWeighted(receivingBytes), semaphore.NewWeighted(workingBytes)}
}

// share is the part of a budget that one request holds.
type share struct {
	budget *semaphore.Weighted
	held   int
}

// growTo never waits: Metacontroller honours Retry-After, and frees its worker meanwhile.
func (s *share) growTo(size int) error {
	if size <= s.held {
		return nil
	}
	if !s.budget.TryAcquire(int64(size - s.held)) {
		return errBusy
	}
	s.held = size
	return nil
}

func (s *share) shrinkTo(size int) {
	s.budget.Release(int64(s.held - size))
	s.held = size
}

// tooLarge returns the refusal of a request that is over a limit.
func tooLarge(format string, args ...any) error {
	return Refuse(http.StatusRequestEntityTooLarge, format, args...)
}
