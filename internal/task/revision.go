package task

import "time"

// revisionsPerSecond is more than any etcd sustains. At this rate revisions have 14 digits until 2057, so clients
// that keep them in floating point, as Lua and JavaScript do, still hold them exactly.
const revisionsPerSecond = 100_000

var revisionEpoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// FreshRevision returns the revision from which data that has gone back in time may go on.
//
// Nothing knows how far the lost history got, or how often a snapshot was restored before. So the revision comes
// from the clock, which no cluster's writes can overtake: a later recovery or restore always starts above an earlier
// one.
func FreshRevision(current int64, now time.Time) int64 {
	const leastRaise = 1_000_000_000 // for a clock that is far behind
	byClock := max(now.Sub(revisionEpoch).Milliseconds()*(revisionsPerSecond/1000), leastRaise)
	if current >= byClock { // Another tool has raised it further.
		return current + byClock
	}
	return byClock
}
