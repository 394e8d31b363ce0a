//go:build e2e

package test

import (
	"flag"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/must"
)

var (
	soakFor  = flag.Duration("soak", 0, "how long TestSoak makes trouble; it is skipped at 0")
	soakSeed = flag.Uint64("seed", 1, "the seed of TestSoak")
)

func TestSoak(t *testing.T) {
	if *soakFor == 0 {
		t.Skip("run make soak")
	}
	c := prepare(t)
	c.create("")
	c.settle()
	finish, random := c.application().write(), rand.New(rand.NewPCG(*soakSeed, 0))
	anyMember := func() string {
		members := c.get().Status.Members
		return members[random.IntN(len(members))].Name
	}
	deletePod := func(namespace string, args ...string) {
		must.Succeed(run("", "kubectl",
			append([]string{"-n", namespace, "delete", "pod", "--ignore-not-found", "--wait=false", "--grace-period=1"},
				args...)...))(t)
	}
	// A volume goes only from a cluster that is whole, so a quorum's worth is always kept.
	whenWhole := func(harm func(member string)) func() {
		return func() {
			c.settle()
			victim := anyMember()
			harm(victim)
			eventually(t, func() string {
				return unless(c.unsettled() != "" || c.memberIDs()[victim] == "", "the harm has not shown")
			})
		}
	}
	trouble := []struct {
		name string
		make func()
	}{
		{"scale", func() { c.scale(3 + random.IntN(3)) }},
		{"relabel", func() { c.edit("additionalMetadata: {labels: {round: r%d}}", random.IntN(100)) }},
		{"change options", func() { c.edit("options: {maxTxnOps: %d}", 200+random.IntN(100)) }},
		{"change version", func() { c.edit("version: %s", []string{olderPatch, version}[random.IntN(2)]) }},
		{"replace a member", func() { c.request(v1alpha1.RequestReplace, anyMember()) }},
		{"rotate the CA", func() {
			ca := c.get().Status.CA
			c.request(v1alpha1.RequestRotateCA, ca.Signer)
			c.request(v1alpha1.RequestDropCA, strings.Join(ca.Retired, ","))
		}},
		{"kill a member", func() { deletePod(c.namespace, anyMember()) }},
		{"kill every member", func() { deletePod(c.namespace, "-l", v1alpha1.LabelMember) }},
		{"kill the hook", func() { deletePod(hookNamespace, "--all") }},
		{"kill Metacontroller", func() { deletePod("metacontroller", "--all") }},
		{"delete the EtcdMembers", func() { c.remove("etcdmembers", "--all") }},
		{"destroy a volume", whenWhole(func(member string) { c.destroyVolumes(member) })},
		{"empty a volume", whenWhole(func(member string) { c.inside(member, "mv /data/data /data/gone && kill 1") })},
	}
	rounds := 0
	for end := time.Now().Add(*soakFor); time.Now().Before(end); rounds++ {
		next := trouble[random.IntN(len(trouble))]
		t.Log(time.Now().Format(time.TimeOnly), next.name)
		next.make()
		time.Sleep(time.Duration(random.IntN(8000)) * time.Millisecond)
	}
	c.edit("additionalMetadata: {labels: {round: last}}")
	c.settle()
	c.wantKey("round", everywhere("last"))
	finish()
	t.Logf("%d rounds; the cluster ended with %v", rounds, slices.Sorted(maps.Keys(c.memberIDs())))
}
