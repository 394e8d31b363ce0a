package sync

import (
	"strconv"
	"strings"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
)

// requested returns the targets of a one-time request.
func (c *cluster) requested(annotation string) []string {
	return strings.Fields(strings.ReplaceAll(c.Annotations[annotation], ",", " "))
}

// requestProblem reports a target that cannot be one. One that is merely gone is a spent request, and no problem.
func (c *cluster) requestProblem() *problem {
	isID := func(target string) bool {
		_, err := strconv.ParseUint(target, 16, 64)
		return err == nil && len(target) >= 8 && target == strings.ToLower(target)
	}
	for _, target := range c.requested(v1alpha1.RequestReplace) {
		if number, isName := c.MemberNumber(target); !isID(target) && (!isName || number >= c.nextMember()) {
			return problemf("InvalidRequest", "The annotation %s names %q. Name a member, or its ID, from status.members.", v1alpha1.RequestReplace, clip(target))
		}
	}
	for _, annotation := range []string{v1alpha1.RequestRotateCA, v1alpha1.RequestDropCA} {
		for _, target := range c.requested(annotation) {
			if !isID(target) {
				return problemf("InvalidRequest", "The annotation %s names %q. Name a fingerprint from status.ca.", annotation, clip(target))
			}
		}
	}
	return nil
}
