package etcd

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// Version is an etcd 3 version. The zero value means unknown.
type Version struct{ Minor, Patch int }

// ParseVersion reads 3.6.17, v3.6.17 or 3.6.17-vendor.1, and returns the zero Version for anything else.
func ParseVersion(text string) Version {
	rest, ok := strings.CutPrefix(strings.TrimPrefix(text, "v"), "3.")
	if i := strings.IndexAny(rest, "-+"); i >= 0 {
		rest = rest[:i]
	}
	minorText, patchText, _ := strings.Cut(rest, ".")
	minor, minorErr := strconv.Atoi(minorText)
	patch, patchErr := strconv.Atoi(patchText)
	if !ok || minorErr != nil || patchErr != nil {
		return Version{}
	}
	return Version{minor, patch}
}

// Known reports whether v is a version.
func (v Version) Known() bool { return v != Version{} }

// Compare orders versions.
func (v Version) Compare(other Version) int {
	return cmp.Or(cmp.Compare(v.Minor, other.Minor), cmp.Compare(v.Patch, other.Patch))
}

func (v Version) String() string {
	if !v.Known() {
		return ""
	}
	return "3." + strconv.Itoa(v.Minor) + "." + strconv.Itoa(v.Patch)
}

// MarshalText implements encoding.TextMarshaler.
func (v Version) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (v *Version) UnmarshalText(text []byte) error {
	if *v = ParseVersion(string(text)); !v.Known() {
		return fmt.Errorf("%q is not an etcd version", text)
	}
	return nil
}
