package archive

import (
	"slices"
	"time"
)

// expired returns the files that no moment from the cutoff on needs. A run stays until the one after it reaches back
// to the cutoff, however long ago its own last write was: it may be all that is left of a history that was given up.
// Bases come before their segments, so that no list shows a window that is partly gone.
func (c Cluster) expired(cutoff time.Time) []File {
	var bases, segments []File
	reachesCutoff := func(run Run) bool {
		start, exists := run.Window()
		return exists && !start.Time.After(cutoff)
	}
	runs := c.runs()
	for i, run := range runs {
		oldBases, oldSegments := run.before(cutoff)
		if run.End.Time.Before(cutoff) && slices.ContainsFunc(runs[i+1:], reachesCutoff) {
			oldBases, oldSegments = run.Bases, run.Segments
		}
		bases, segments = append(bases, oldBases...), append(segments, oldSegments...)
	}
	return append(bases, segments...)
}

// before returns what precedes the base that the moment of the cutoff is restored from.
func (r Run) before(cutoff time.Time) (bases, segments []File) {
	for i, base := range slices.Backward(r.Bases) {
		if base.Time.After(cutoff) || !r.reaches(base) {
			continue
		}
		// A later base may have begun at a lower revision, if two archivers were at work.
		needed := base.First
		for _, kept := range r.Bases[i:] {
			needed = min(needed, kept.First)
		}
		isNeeded := func(segment File) bool { return segment.Last > needed || segment.Time.After(base.Time) }
		return r.Bases[:i], slices.DeleteFunc(slices.Clone(r.Segments), isNeeded)
	}
	return nil, nil
}
