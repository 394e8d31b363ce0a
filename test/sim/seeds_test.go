package sim

import (
	"flag"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

var (
	seeds     = flag.Uint64("seeds", 1000, "how many seeds to play")
	firstSeed = flag.Uint64("seed", 1, "the first seed")
	until     = flag.String("until", "", "go on after a broken rule, unless its message has this text")
)

// maxOtherFailures ends a search by -until in which seeds keep failing for other reasons, which is slow.
const maxOtherFailures = 20

func TestSeeds(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(600))
	var played, syncs atomic.Uint64
	var done atomic.Bool
	var failures atomic.Int32
	var players sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		players.Go(func() {
			for n := played.Add(1); n <= *seeds && !done.Load(); n = played.Add(1) {
				seed := *firstSeed + n - 1
				w, err := Play(seed)
				syncs.Add(uint64(w.controller.syncs))
				if err != nil {
					if strings.Contains(err.Error(), *until) || failures.Add(1) > maxOtherFailures {
						done.Store(true)
					}
					t.Errorf("%s\nseed %d: %v\nTo play it again: "+
						"go test ./test/sim -run TestSeeds -seeds 1 -seed %[2]d", w.Transcript(), seed, err)
				}
			}
		})
	}
	players.Wait()
	t.Logf("%d syncs", syncs.Load())
}

func TestASeedFixesTheRun(t *testing.T) {
	for seed := range uint64(10) {
		first, _ := Play(seed)
		if second, _ := Play(seed); first.Transcript() != second.Transcript() {
			t.Errorf("seed %d gave two runs:\n%s\n%s", seed, first.Transcript(), second.Transcript())
		}
	}
}
