// Package archive writes and reads a cluster's continuous backup: base snapshots, and segments that hold every write
// in between. docs/archive.md describes the format, which later releases must go on reading.
package archive

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/etcd-hook/etcd-hook/internal/pack"
)

const (
	// subfolder is where the archive lies, beside the cluster's snapshots.
	subfolder  = "archive"
	timeInName = "20060102T150405.000Z"
)

var fileName = regexp.MustCompile(`^([^_]*)_(\d{1,18})_([0-9T.]+Z)_(\d{1,18})-(\d{1,18})(?:\.log|_u(\d{1,18})\.db)$`)

// File is a base or a segment. Its name says all of this, so that a list of the folder shows what can be restored.
type File struct {
	// Cluster is the UID of the EtcdCluster.
	Cluster string
	// Timeline is 0 at first, and then the revision from which the data went on after it last went back in time.
	Timeline int64
	IsBase   bool
	// A segment has the revisions from First to Last, or only marks if Last is the lower.
	// A base's own revision is one of those.
	First, Last int64
	// Time is when a base was begun, or that of a segment's last mark.
	Time time.Time
	// AuthRevision is that of a base's users and roles.
	AuthRevision int64
	// Suffix says how it is packed.
	Suffix string
	Size   int64
}

// Name returns the base name.
func (f File) Name() string {
	kind := ".log"
	if f.IsBase {
		kind = fmt.Sprintf("_u%d.db", f.AuthRevision)
	}
	return fmt.Sprintf("%s_%d_%s_%d-%d%s%s",
		f.Cluster, f.Timeline, f.Time.UTC().Format(timeInName), f.First, f.Last, kind, f.Suffix)
}

// parseFile is the inverse of Name.
func parseFile(name string, size int64) (f File, ok bool) {
	plain, suffix := pack.CutSuffix(name)
	match := fileName.FindStringSubmatch(plain)
	if match == nil {
		return f, false
	}
	number := func(group int) int64 {
		value, _ := strconv.ParseInt(match[group], 10, 64) // The pattern allows only what fits, or nothing.
		return value
	}
	at, err := time.Parse(timeInName, match[3])
	f = File{
		Cluster: match[1], Timeline: number(2), IsBase: match[6] != "", First: number(4), Last: number(5), Time: at,
		AuthRevision: number(6), Suffix: suffix, Size: size,
	}
	return f, err == nil && f.Last >= f.First-1 && f.Name() == name
}

// Point is a revision, and a moment at which it was the newest.
type Point struct {
	Revision int64
	Time     time.Time
}

func (p Point) String() string {
	return fmt.Sprintf("%s (revision %d)", FormatTime(p.Time), p.Revision)
}

// FormatTime gives RFC 3339, as exactly as the archive knows times.
func FormatTime(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.999Z") }

// ParseTime reads RFC 3339. Empty text gives the zero time.
func ParseTime(text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	at, err := time.Parse(time.RFC3339, strings.ToUpper(text))
	if err != nil || at.IsZero() {
		return at, fmt.Errorf("%q is no time such as 2027-01-02T10:06:30Z, with its time zone", text)
	}
	return at, nil
}
