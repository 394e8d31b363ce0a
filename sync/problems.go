package sync

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
)

// problem is something that a person should know of, and what to do about it.
type problem struct{ reason, message string }

func problemf(reason, format string, args ...any) *problem {
	return &problem{reason, fmt.Sprintf(format, args...)}
}

// degraded takes its reason from the worst problem, and lists them all.
func (c *cluster) degraded(step *step, available metav1.Condition) metav1.Condition {
	var problems []*problem
	if _, refusal := c.requestedSurvivor(); refusal != "" {
		problems = append(problems, &problem{"RecoveryRefused", refusal})
	}
	if slices.Contains([]string{noQuorum, unreachable, authDenied}, available.Reason) || c.totalLoss() || c.awaitsAdoption() {
		problems = append(problems, problemf(available.Reason, "See the Available condition."))
	}
	problems = append(problems, c.restoreProblem(), c.corruptionProblem(), c.noSpaceProblem(), c.heldProblem(), c.volumeProblem(),
		c.foreignerProblem(), c.memberProblem(step), c.linkProblem())
	problems = append(problems, c.certificates.problems...)
	problems = append(problems, c.authProblem(), c.versionProblem(), c.strayProblem(), c.retentionProblem(), c.defragProblem(), c.requestProblem(),
		c.historyProblem(), c.unmanagedCertificateProblem(), c.keptClaimProblem(), c.smallVolumeProblem(), c.faultyPatchProblem())
	if problems = slices.DeleteFunc(problems, func(p *problem) bool { return p == nil }); len(problems) == 0 {
		return condition(v1alpha1.Degraded, no, "None", "Nothing is wrong.")
	}
	message := ""
	for _, p := range problems {
		if !strings.Contains(message, p.message) { // One that is carried over from the last status has the others in it.
			message += p.message + " "
		}
	}
	return condition(v1alpha1.Degraded, yes, problems[0].reason, message)
}

func (c *cluster) corruptionProblem() *problem {
	switch {
	case c.hasAlarm(etcd.Corrupt) && c.first(func(m *member) bool { return c.corrupt(m) && m.doomed != "" }) != nil:
		return problemf("Corrupt", "A member has raised the CORRUPT alarm, and is being replaced.")
	case c.hasAlarm(etcd.Corrupt):
		return problemf("Corrupt", "The CORRUPT alarm is raised, and no majority agrees on the data. Restore a snapshot into a new cluster.")
	}
	return nil
}

func (c *cluster) volumeProblem() *problem {
	holders := c.where((*member).holdsLastCopy)
	if len(holders) == 0 {
		return nil
	}
	return problemf("VolumeTerminating", "The PVCs of %s are being deleted, and last only as long as their Pods. Leave the Pods alone: the members are replaced one at a time.", list(names(holders)))
}

func (c *cluster) foreignerProblem() *problem {
	if len(c.foreigners) == 0 {
		return nil
	}
	return problemf("UnknownMember", "etcd lists member %s at a peer URL that is not this cluster's, so membership stays as it is. "+
		"Undo that with etcdctl member remove, or member update.", c.foreigners[0].ID)
}

func (c *cluster) memberProblem(step *step) *problem {
	failing := c.first(func(m *member) bool {
		return !m.healthy && (c.view.Quorum && m.voter && m.started || m.trouble() != "")
	})
	if failing == nil || step.park {
		return nil
	}
	return problemf("MemberUnhealthy", "%s If %s does not recover, see its Pod, or replace it: kubectl -n %s annotate --overwrite etcdcluster %s %s=%[2]s",
		c.describeUnhealthy(), failing.name, c.Namespace, c.Cluster, v1alpha1.RequestReplace)
}

func (c *cluster) authProblem() *problem {
	if _, fault := c.rootPassword(); fault != "" {
		return &problem{"InvalidCredentials", fault}
	}
	return nil
}

func (c *cluster) versionProblem() *problem {
	if c.path.held == "" {
		return nil
	}
	return &problem{"VersionHeld", c.path.held}
}

// faultyPatchProblem is about versions that the CRD admits only because a cluster has them already.
func (c *cluster) faultyPatchProblem() *problem {
	if !isFaulty(c.path.target) {
		return nil
	}
	sound := etcd.Version{Minor: c.path.target.Minor, Patch: minSoundPatch[c.path.target.Minor]}
	return problemf("UpgradeNeeded", "etcd %s mishandles learners, which can crash a member. Set spec.version to %s or a later 3.%d.", c.path.target, sound, sound.Minor)
}

func (c *cluster) strayProblem() *problem {
	if len(c.strays.objects) == 0 || c.awaitsAdoption() {
		return nil
	}
	return problemf("AdoptionNeeded", "The cluster does not own %s. Give them back by running: %s", list(c.strays.objects), c.adoptCommand())
}

func (c *cluster) retentionProblem() *problem {
	if len(c.have.Claims) == 0 || c.related.Namespaces[children.RetainerNamespace] != nil || c.Spec.Storage.WhenDeleted == v1alpha1.WhenDeletedDelete {
		return nil
	}
	return problemf("RetentionUnavailable", "The request lacks the %s Namespace, so new volumes would be deleted with the cluster. "+
		"Give the CompositeController its customize hook, with version v2.", children.RetainerNamespace)
}

func (c *cluster) defragProblem() *problem {
	if pod := c.defragPod(); pod != nil {
		if trouble := podTrouble(pod, children.TaskContainer); trouble != "" {
			return problemf("DefragmentationFailed", "Defragmentation is failing, and is retried: %s. See Pod %s.", trouble, pod.Name)
		}
	}
	return nil
}
