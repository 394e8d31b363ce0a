//go:build e2e

package test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
)

func TestReplacesAnEmptiedVolume(t *testing.T) {
	c := start(t, "")
	finish := c.application().write()
	c.inside(c.member(0), "mv /data/data /data/gone && kill 1")
	c.awaitReplaced(c.member(0))

	c.inside(c.member(1), "mv /data/data /data/gone")
	c.kubectl("wait", "pod/"+c.member(1), "--for=jsonpath={.status.ephemeralContainerStatuses[0].state.terminated.reason}=Completed")
	c.remove("pod", c.member(1))
	c.awaitReplaced(c.member(1))
	finish()
}

func TestAnEmptiedClusterOfOneNeverServes(t *testing.T) {
	c := start(t, "replicas: 1")
	c.inside(c.member(0), "mv /data/data /data/gone && kill 1")
	c.await(v1alpha1.Available, "NoQuorum", "its volume is empty", "Restore a snapshot")
	wantSame(t, "Ready Pods", 0, c.readyPods())
}

func TestReplacesEveryVolumeThatIsBeingDeleted(t *testing.T) {
	c := start(t, "")
	finish := c.application().write()
	c.remove("pvc", "--all")
	c.await(v1alpha1.Degraded, "VolumeTerminating", c.member(2))
	c.awaitReplaced(c.member(0), c.member(1), c.member(2))
	finish()
}

func TestReplacesTheLeaderOnRequestAndOnlyOnce(t *testing.T) {
	c := start(t, "")
	finish, leader := c.application().write(), c.get().Status.Leader
	c.request(v1alpha1.RequestReplace, c.memberIDs()[leader])
	c.awaitReplaced(leader)
	finish()
	c.wantQuiet(c.poke)
}

func TestReplacesACorruptMember(t *testing.T) {
	c := start(t, "")
	check, victim := c.remember(), c.member(1)
	id := must(strconv.ParseUint(c.memberIDs()[victim], 16, 64))(t)
	answer := must(c.application().try("post", c.get().Status.Endpoint+"/v3/maintenance/alarm", "/tls", fmt.Sprintf(`{"action":"ACTIVATE","alarm":"CORRUPT","memberID":"%d"}`, id)))(t)
	wantText(t, answer, "200 OK")
	c.awaitReplaced(victim)
	wantSame(t, "alarms", "", c.etcdctl("alarm", "list"))
	check(c)
}

func TestReplacesAnUnschedulableMemberOnlyIfAsked(t *testing.T) {
	c := start(t, "")
	check, victim := c.remember(), c.member(2)
	// A Pod that must not share a node with the victim stands for a drained node with local storage.
	c.scale(0)
	c.await(v1alpha1.Progressing, "Parked")
	c.apply(`{apiVersion: v1, kind: Pod, metadata: {name: rival}, spec: {%s, containers: [{name: main, %s, %s}], affinity: {podAntiAffinity: {
  requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: %s, labelSelector: {matchLabels: {%s: %s}}}]}}}}`,
		restrictedPod, restrictedContainer, idleBusybox, corev1.LabelOSStable, v1alpha1.LabelMember, victim)
	c.kubectl("wait", "pod/rival", "--for=condition=Ready", "--timeout=2m")
	c.scale(3)
	c.await(v1alpha1.Degraded, "MemberUnhealthy", victim+": its Pod finds no node")
	c.await(v1alpha1.Available, "Quorum")
	wantSame(t, "members", 3, len(c.memberIDs()))
	c.edit("replaceUnschedulableAfter: 5s")
	c.awaitReplaced(victim)
	check(c)
}

func TestInMemoryMembersAreReplacedNotRestarted(t *testing.T) {
	c := start(t, "storage: {medium: Memory, size: 512Mi}")
	c.refuses("replicas: 0", "cannot be parked")
	finish := c.application().write()
	c.remove("pod", c.member(0))
	c.awaitReplaced(c.member(0))
	c.edit("options: {maxTxnOps: 500}")
	c.awaitReplaced(c.member(1), c.member(2), c.member(3))
	finish()
	wantSame(t, "PVCs", "", c.kubectl("get", "pvc", "-o", "name"))
}

func TestRecoversFromLostQuorum(t *testing.T) {
	c := start(t, "")
	check, id := c.remember(), c.get().Status.ClusterID
	for _, survivor := range []string{c.member(1), c.member(1)} {
		var others []string
		for name := range c.memberIDs() {
			if name != survivor {
				others = append(others, name)
			}
		}
		latest := c.remember()
		c.destroyVolumes(others...)
		message := c.await(v1alpha1.Available, "NoQuorum", survivor+" (revision ", "its PVC is gone").Message
		command, _, spent := strings.Cut(from(message, "kubectl "), " (")
		if spent { // The same annotation is still there, and must not have started a second recovery.
			c.kubectl("annotate", "etcdcluster", c.name, v1alpha1.RequestRecoverFrom+"-")
			eventually(t, func() string { return c.get().Status.SpentRecoverFrom })
		}
		must(run("", "sh", "-c", strings.Replace(command, "MEMBER", survivor, 1)))(t)
		c.awaitReplaced(others...)
		check(c)
		latest(c)
	}
	wantSame(t, "recovery", v1alpha1.Recovery{Survivor: c.member(1), Phase: v1alpha1.RecoveryDone, Step: 8, FirstNewMember: 5}, *c.get().Status.Recovery)
	wantSame(t, "cluster ID", id, c.get().Status.ClusterID)

	// The rebuild must not be repeated by a restart.
	lives := c.lives()
	c.remove("pod", c.member(1))
	c.awaitRestarts(lives, 1)
	wantSame(t, "members", 3, strings.Count(c.etcdctl("member", "list"), "started"))
}

func TestShowsHowFarASurvivorGotAfterItsRestart(t *testing.T) {
	c := start(t, "")
	c.remember()
	c.destroyVolumes(c.member(1), c.member(2))
	c.await(v1alpha1.Available, "NoQuorum", "its PVC is gone")
	lives := c.lives()
	c.remove("pod", c.member(0))
	eventually(t, func() string { return unless(c.lives()[c.member(0)] != lives[c.member(0)], "it has not restarted") })
	c.await(v1alpha1.Available, "NoQuorum", "demo-0: it runs, but does not answer", "demo-0 (revision 2)")
}
