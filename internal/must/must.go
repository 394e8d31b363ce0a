// Package must is for the steps of a test that cannot fail unless the test itself is broken.
package must

import "testing"

// Get returns the value, and panics if there is an error.
func Get[T any](value T, err error) T {
	Do(err)
	return value
}

// Do panics if there is an error.
func Do(err error) {
	if err != nil {
		panic(err)
	}
}

// Succeed is Get for a call that can really fail, such as one to a cluster. It ends one test, and not the whole run.
func Succeed[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}
