//go:build e2e

package test

import (
	"flag"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/must"
	"github.com/etcd-hook/etcd-hook/test/probe/history"
)

var (
	soakFor  = flag.Duration("soak", 0, "how long TestSoak makes trouble; it is skipped at 0")
	soakSeed = flag.Uint64("seed", 1, "the seed of TestSoak")
)

// trouble is one thing that the soak does. Only a fault may stall writes.
type trouble struct {
	name    string
	isFault bool
	make    func()
}

type soak struct {
	*cluster
	random *rand.Rand
	// faults has the times from a fault until the cluster was next seen settled. The last may not have ended.
	faults []history.Stall
}

func TestSoak(t *testing.T) {
	if *soakFor == 0 {
		t.Skip("run make soak")
	}
	s := &soak{cluster: prepare(t), random: rand.New(rand.NewPCG(*soakSeed, 0))}
	s.create("replaceUnschedulableAfter: 15s, " + s.drainable())
	s.settle()
	app := s.application()
	var verdict history.Verdict
	finishWriting, finishRecording := app.write(), app.begin("record", &verdict)
	troubles := slices.Concat(s.changes(), s.podFaults(), s.nodeTroubles(app))

	rounds := 0
	for end := time.Now().Add(*soakFor); time.Now().Before(end); rounds++ {
		next := troubles[s.random.IntN(len(troubles))]
		t.Log(time.Now().Format(time.TimeOnly), next.name)
		if next.isFault {
			s.faults = append(s.faults, history.Stall{From: time.Now()})
		}
		next.make()
		time.Sleep(time.Second + time.Duration(s.random.IntN(7000))*time.Millisecond)
		if s.unsettled() == "" {
			s.endFaults()
		}
	}
	s.edit("additionalMetadata: {labels: {round: last}}")
	s.settle()
	s.endFaults()
	s.wantKey("round", everywhere("last"))
	finishWriting()
	finishRecording()
	s.judge(verdict)
	t.Logf("%d rounds; the cluster ended with %v", rounds, slices.Sorted(maps.Keys(s.memberIDs())))
}

func (s *soak) endFaults() {
	for i := range s.faults {
		if s.faults[i].To.IsZero() {
			s.faults[i].To = time.Now()
		}
	}
}

func (s *soak) judge(verdict history.Verdict) {
	s.t.Logf("%d operations, %d watched writes, %d stalls", verdict.Operations, verdict.Events, len(verdict.Stalls))
	if verdict.Fault != "" || verdict.Events < 2 {
		s.t.Errorf("the history is not sound: %s", verdict.Fault)
	}
	for _, stall := range verdict.Stalls {
		explains := func(fault history.Stall) bool { return fault.From.Before(stall.To) && stall.From.Before(fault.To) }
		report := s.t.Logf
		if !slices.ContainsFunc(s.faults, explains) {
			report = s.t.Errorf
		}
		report("a stall of %s began at %s, during a fault: %t", stall.To.Sub(stall.From).Round(time.Millisecond),
			stall.From.Local().Format(time.TimeOnly), slices.ContainsFunc(s.faults, explains))
	}
}

func (s *soak) anyMember() string {
	members := s.get().Status.Members
	return members[s.random.IntN(len(members))].Name
}

func (s *soak) deletePods(namespace string, args ...string) {
	must.Succeed(run("", "kubectl", append([]string{
		"-n", namespace, "delete", "pod", "--ignore-not-found", "--wait=false", "--grace-period=1",
	}, args...)...))(s.t)
}

// changes are those that must stall no write, even with the operator down.
func (s *soak) changes() []trouble {
	return []trouble{
		{name: "scale", make: func() { s.scale(3 + s.random.IntN(3)) }},
		{name: "relabel", make: func() { s.edit("additionalMetadata: {labels: {round: r%d}}", s.random.IntN(100)) }},
		{name: "change options", make: func() { s.edit("options: {maxTxnOps: %d}", 200+s.random.IntN(100)) }},
		{name: "change version", make: func() { s.edit("version: %s", []string{olderPatch, version}[s.random.IntN(2)]) }},
		{name: "replace a member", make: func() { s.request(v1alpha1.RequestReplace, s.anyMember()) }},
		{name: "rotate the CA", make: func() {
			ca := s.get().Status.CA
			s.request(v1alpha1.RequestRotateCA, ca.Signer)
			s.request(v1alpha1.RequestDropCA, strings.Join(ca.Retired, ","))
		}},
		{name: "kill the hook", make: func() { s.deletePods(hookNamespace, "--all") }},
		{name: "kill Metacontroller", make: func() { s.deletePods("metacontroller", "--all") }},
		{name: "delete the EtcdMembers", make: func() { s.remove("etcdmembers", "--all") }},
	}
}

func (s *soak) podFaults() []trouble {
	// A volume goes only from a cluster that is whole, so a quorum's worth is always kept.
	whenWhole := func(harm func(member string)) func() {
		return func() {
			s.settle()
			victim := s.anyMember()
			harm(victim)
			eventually(s.t, func() string {
				return unless(s.unsettled() != "" || s.memberIDs()[victim] == "", "the harm has not shown")
			})
		}
	}
	return []trouble{
		{"kill a member", true, func() { s.deletePods(s.namespace, s.anyMember()) }},
		{"kill every member", true, func() { s.deletePods(s.namespace, "-l", v1alpha1.LabelMember) }},
		{"destroy a volume", true, whenWhole(func(member string) { s.destroyVolumes(member) })},
		{"empty a volume", true, whenWhole(func(member string) {
			s.inside(member, "mv /data/data /data/gone && kill 1")
		})},
	}
}

// nodeTroubles spare the node of the clients. There are none on a cluster with few nodes.
func (s *soak) nodeTroubles(app probe) []trouble {
	nodes := without(workers(s.t, 1), s.kubectl("get", "pod", app.pod, "-o", "jsonpath={.spec.nodeName}"))
	if len(nodes) < 3 {
		return nil
	}
	anyNode := func() string { return nodes[s.random.IntN(len(nodes))] }
	troubles := []trouble{{name: "drain a node", make: func() {
		node := anyNode()
		must.Succeed(0, s.drain(node, patience.String()))(s.t)
		s.settle()
		must.Succeed(run("", "kubectl", "uncordon", node))(s.t)
	}}}
	if os.Getenv(nodeCommand) == "" {
		return troubles
	}
	for _, verb := range []string{"stop", "cut"} {
		troubles = append(troubles, trouble{verb + " a node", true, func() {
			undo := harm(s.t, verb, anyNode())
			time.Sleep(time.Duration(5+s.random.IntN(90)) * time.Second)
			undo()
		}})
	}
	return troubles
}
