package history

import (
	"testing"
	"time"
)

func TestCheck(t *testing.T) {
	at := func(second int64) time.Time { return time.Unix(second, 0) }
	first := Operation{Kind: Put, Value: "a", Revision: 1, Began: at(1), Ended: at(2)}
	second := Operation{Kind: Put, Value: "b", Revision: 2, Began: at(3), Ended: at(4)}
	unanswered := Operation{Kind: Put, Value: "b", Failed: true, Began: at(3), Ended: at(4)}
	read := func(value string) Operation { return Operation{Kind: Get, Value: value, Began: at(8), Ended: at(9)} }
	swap := func(expected string, revision int64) Operation {
		return Operation{Kind: Swap, Expected: expected, Value: "b", Revision: revision, Began: at(3), Ended: at(4)}
	}
	a, b := Event{"a", 1, at(2)}, Event{"b", 2, at(6)}
	for name, test := range map[string]struct {
		operations []Operation
		events     []Event
		sound      bool
	}{
		"sound":                        {[]Operation{first, second, read("b")}, []Event{a, b}, true},
		"a stale read":                 {[]Operation{first, second, read("a")}, []Event{a, b}, false},
		"a missed event":               {[]Operation{first, second}, []Event{a}, false},
		"a repeated event":             {[]Operation{first, second}, []Event{a, b, b}, false},
		"no answer, and it happened":   {[]Operation{first, unanswered, read("b")}, []Event{a, b}, true},
		"no answer, and it did not":    {[]Operation{first, unanswered, read("a")}, []Event{a}, true},
		"read, but never watched":      {[]Operation{first, unanswered, read("b")}, []Event{a}, false},
		"a swap":                       {[]Operation{first, swap("a", 2), read("b")}, []Event{a, b}, true},
		"a swap from the wrong value":  {[]Operation{first, swap("x", 2)}, []Event{a, b}, false},
		"a swap that is refused amiss": {[]Operation{first, swap("a", 0)}, []Event{a}, false},
	} {
		if err := Check(test.operations, test.events); (err == nil) != test.sound {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if stalls := Stalls([]Operation{second, unanswered, first}, time.Second); len(stalls) != 1 {
		t.Errorf("got the stalls %v", stalls)
	}
}
