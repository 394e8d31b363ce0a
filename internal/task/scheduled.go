package task

import (
	"regexp"
	"time"
)

var scheduledFile = regexp.MustCompile(`^scheduled_\d{8}T\d{4}Z_([^_/]*)\.db$`)

// ScheduledFile names a scheduled snapshot. Names sort by time, and carry the cluster's UID, so that a
// cluster never counts a predecessor's files as its own. No object's name has an underscore, so no manual snapshot matches.
func ScheduledFile(slot time.Time, clusterUID string) string {
	return "scheduled_" + slot.UTC().Format("20060102T1504Z") + "_" + clusterUID + ".db"
}

// ScheduledBy returns the UID of the cluster whose schedule wrote the file with this base name.
func ScheduledBy(name string) (clusterUID string, scheduled bool) {
	match := scheduledFile.FindStringSubmatch(name)
	if match == nil {
		return "", false
	}
	return match[1], true
}
