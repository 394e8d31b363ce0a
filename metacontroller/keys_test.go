package metacontroller

import (
	"slices"
	"testing"
)

func TestKeysAreUnquotedAndSorted(t *testing.T) {
	var got Keys
	err := Decode([]byte(`{"b":"say \"\u00e9\"\n", "":"", "\u0061":"é"}`), &got)
	if err != nil || !slices.Equal(got, Keys{{"", ""}, {"a", "é"}, {"b", "say \"é\"\n"}}) {
		t.Errorf("got %q: %v", got, err)
	}
}

func TestMalformedKeysAreRefused(t *testing.T) {
	for _, text := range []string{`{"a"}`, `{"a":}`, `{"a":"b"`, `{"a":null}`, `{"a":{}}`, `[]`, "{\"a\":\"\xff\"}"} {
		var got Keys
		if err := Decode([]byte(text), &got); err == nil {
			t.Errorf("%s: got %q", text, got)
		}
	}
}
