//go:build e2e

package test

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/must"
)

func TestReplacesAnEmptiedVolume(t *testing.T) {
	c := start(t, "")
	finish := c.application().write()
	c.inside(c.member(0), "mv /data/data /data/gone && kill 1")
	c.awaitReplaced(c.member(0))

	c.inside(c.member(1), "mv /data/data /data/gone")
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
	id := must.Succeed(strconv.ParseUint(c.memberIDs()[victim], 16, 64))(t)
	answer := must.Succeed(c.application().try("post", c.get().Status.Endpoint+"/v3/maintenance/alarm", "/tls",
		fmt.Sprintf(`{"action":"ACTIVATE","alarm":"CORRUPT","memberID":"%d"}`, id)))(t)
	wantText(t, answer, "200 OK")
	c.awaitReplaced(victim)
	wantSame(t, "alarms", "", c.etcdctl("alarm", "list"))
	check(c)
}

func TestReplacesAnUnschedulableMemberInTime(t *testing.T) {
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
	c := start(t, "storage: {medium: Memory, size: 1Gi}")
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
		must.Succeed(run("", "sh", "-c", strings.Replace(command, "MEMBER", survivor, 1)))(t)
		c.awaitReplaced(others...)
		check(c)
		latest(c)
	}
	wantSame(t, "recovery", v1alpha1.Recovery{
		Survivor: c.member(1), Phase: v1alpha1.RecoveryDone, Step: 8, FirstNewMember: 5, Revision: c.revision(),
	},
		*c.get().Status.Recovery)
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

func TestARecoveryUsesNoRevisionTwice(t *testing.T) {
	t.Parallel()
	for _, v := range []string{version35, version, version37} {
		t.Run(v, func(t *testing.T) {
			c := startFreezable(t, "version: "+v)
			check, survivor, leader := c.remember(), c.follower(), c.get().Status.Leader
			others := slices.DeleteFunc(slices.Collect(maps.Keys(c.memberIDs())), func(name string) bool {
				return name == survivor
			})
			c.inside(survivor, "killall -STOP etcd")
			for range 5 {
				c.kubectl("exec", leader, "-c", "etcd", "--", "etcdctl", "put", "lost", "x")
			}
			const lastGivenOut = 7
			c.destroyVolumes(others...)
			c.inside(survivor, "killall -KILL etcd")
			c.await(v1alpha1.Available, "NoQuorum", survivor+" (revision 2)")
			c.request(v1alpha1.RequestRecoverFrom, survivor)
			c.awaitReplaced(others...)
			check(c)

			c.remember()
			if revision := c.revision(); revision <= lastGivenOut {
				t.Fatalf("revision %d follows revision %d", revision, lastGivenOut)
			}
			output, _ := c.tryEtcdctl("watch", "lost", fmt.Sprint("--rev=", lastGivenOut+1))
			wantText(t, output, "required revision has been compacted")
			for name := range c.memberIDs() {
				wantText(t, c.kubectl("exec", name, "-c", "etcd", "--", "etcdctl", "get", "x", "-w", "fields"),
					fmt.Sprintf("\"Revision\" : %d\n", c.revision()))
			}
		})
	}
}

func TestAChangeReachesTheSurvivorOfARecovery(t *testing.T) {
	c := start(t, "")
	check := c.remember()
	c.destroyVolumes(c.member(1), c.member(2))
	c.await(v1alpha1.Available, "NoQuorum")
	c.edit("resources: {requests: {memory: 100Ti}}")
	c.request(v1alpha1.RequestRecoverFrom, c.member(0))
	c.await(v1alpha1.Progressing, "Recovering", "finds no node")
	c.edit("resources: {requests: {memory: 100Mi}}")
	c.awaitReplaced(c.member(1), c.member(2))
	check(c)
}

func TestAMemberThatCannotServeIsRestarted(t *testing.T) {
	c := start(t, "options: {snapshotCount: 5}")
	victim, lives := c.follower(), c.lives()
	// Opening a pipe blocks, so the next raft snapshot stands for a disk that stalls.
	c.inside(victim,
		`cd /data/data/member/snap; for t in 2 3 4 5; do for i in $(seq 60); do mkfifo $(printf %016x-%016x.snap $t $i); done; done`)
	for range 8 {
		c.kubectl("exec", c.get().Status.Leader, "--", "etcdctl", "put", "k", "v")
	}
	c.inside(victim, "find /data/data/member/snap -type p | xargs rm")
	c.await(v1alpha1.Degraded, "MemberUnhealthy", victim+": it names a leader, but its reads time out")
	wantSame(t, "ready members", 2, c.get().Status.ReadyMembers)
	throughout(t, 90*time.Second, func() string { return unless(c.restarted(lives) == 0, "it was restarted at once") })
	c.awaitRestarts(lives, 1)
}

func TestNothingHealthyGoesForAMisspeltClass(t *testing.T) {
	c := start(t, "")
	check, lives := c.remember(), c.lives()
	c.edit("storage: {storageClassName: misspelt}")
	c.request(v1alpha1.RequestReplace, c.member(1))
	throughout(t, 45*time.Second, func() string { return unless(c.restarted(lives) == 0, "a healthy member is gone") })
	c.await(v1alpha1.Progressing, "Replacing", `StorageClass "misspelt"`)
	c.edit("storage: {storageClassName: null}")
	c.awaitReplaced(c.member(1))
	check(c)
}
