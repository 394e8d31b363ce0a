package task

import (
	"regexp"
	"time"

	"github.com/etcd-hook/etcd-hook/internal/pack"
)

const timeInName = "20060102T1504Z"

var scheduledFile = regexp.MustCompile(`^scheduled_(\d{8}T\d{4}Z)_([^_/]*)\.db$`)

// Scheduled is the file of a scheduled snapshot.
type Scheduled struct {
	// Time is its place in the schedule.
	Time time.Time
	// ClusterUID keeps a cluster from counting a predecessor's files as its own.
	ClusterUID string
}

// Name returns the file's base name, before any suffix of package pack. Names sort by time.
// No object's name has an underscore, so no manual snapshot matches.
func (s Scheduled) Name() string {
	return "scheduled_" + s.Time.UTC().Format(timeInName) + "_" + s.ClusterUID + ".db"
}

// ParseScheduled is the inverse of Name.
func ParseScheduled(name string) (file Scheduled, scheduled bool) {
	plain, _ := pack.CutSuffix(name)
	match := scheduledFile.FindStringSubmatch(plain)
	if match == nil {
		return Scheduled{}, false
	}
	at, err := time.Parse(timeInName, match[1])
	return Scheduled{at, match[2]}, err == nil
}
