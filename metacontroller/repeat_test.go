package metacontroller

import (
	"slices"
	"testing"
)

func TestRepeatGivesTheObservedValuesOfWhatWasDeclared(t *testing.T) {
	for name, c := range map[string]struct{ declared, observed, want string }{
		"defaults are left out":       {`{"a":{"x":1}}`, `{"a":{"x":1,"y":2},"b":3}`, `{"a":{"x":1}}`},
		"a rewritten value is kept":   {`{"cpu":"0.5"}`, `{"cpu":"500m"}`, `{"cpu":"500m"}`},
		"a dropped field is left out": {`{"a":false}`, `{}`, `{}`},
		"a list without a key whole": {`{"l":[{"key":"a"}]}`, `{"l":[{"key":"a"},{"key":"b"}]}`,
			`{"l":[{"key":"a"},{"key":"b"}]}`},
		"a list of strings whole": {`{"l":["a"]}`, `{"l":["x","a"]}`, `{"l":["x","a"]}`},
		"a sidecar is left out": {`{"l":[{"image":"a","name":"etcd"}]}`,
			`{"l":[{"name":"mesh"},{"image":"b","name":"etcd","x":1}]}`, `{"l":[{"image":"b","name":"etcd"}]}`},
		"nothing was declared": {`broken`, `{"a":1}`, `{}`},
	} {
		meta := &Meta{Annotations: Keys{{LastAppliedAnnotation, `{"spec":` + c.declared + `}`}}}
		var observed Fields
		if err := Decode([]byte(c.observed), &observed); err != nil {
			t.Fatal(err)
		}
		if got := string(Encode(Repeat(meta, observed))); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestKeysLayerLikeMaps(t *testing.T) {
	var below Keys
	if err := Decode([]byte(`{"d":"1","b":"1","a\"":"é\n"}`), &below); err != nil {
		t.Fatal(err)
	}
	merged := below.With(KeysOf(map[string]string{"e": "2", "b": "2", "c": "2"}))
	if got, want := string(Encode(merged)), `{"a\"":"é\n","b":"2","c":"2","d":"1","e":"2"}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if merged.Contains(below) || !merged.Contains(slices.Delete(slices.Clone(below), 1, 2)) {
		t.Error("Contains must compare values, and pass over other keys")
	}
}

func TestMatchesWantsNoKeyLeftOver(t *testing.T) {
	meta := func(declared string) *Meta {
		return &Meta{
			Labels: Keys{{"a", "1"}, {"b", "2"}}, Annotations: Keys{
				{LastAppliedAnnotation, `{"metadata":{"labels":{` + declared + `}}}`},
			},
		}
	}
	desired := ChildMeta{Labels: Keys{{"a", "1"}}}
	if !meta(`"a":"1","controller-uid":"u"`).Matches(desired) {
		t.Error("someone else's key must not count")
	}
	if meta(`"a":"1","b":"2"`).Matches(desired) {
		t.Error("a key that is yet to be pruned must count")
	}
}

func TestRepeatUsesEachObservedItemOnce(t *testing.T) {
	declared := `{"spec":{"env":[{"name":"a","value":""},{"name":"a","value":""},{"name":"a","value":""}]}}`
	observed := `[{"name":"a","value":"1"},{"name":"a","value":"2"}]`
	meta := &Meta{Annotations: Keys{{LastAppliedAnnotation, declared}}}
	if got := string(Repeat(meta, Fields{"env": []byte(observed)})["env"]); got != observed {
		t.Errorf("got %s", got)
	}
}
