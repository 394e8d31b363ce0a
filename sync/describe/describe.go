// Package describe words the facts that both a step and a condition may have to tell.
package describe

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children/metadata"
	"github.com/etcd-hook/etcd-hook/children/naming"
	"github.com/etcd-hook/etcd-hook/children/pod"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
	"github.com/etcd-hook/etcd-hook/sync/message"
	"github.com/etcd-hook/etcd-hook/sync/state"
)

// Unhealthy has a sentence for each member that is not healthy.
func Unhealthy(s *state.State) string {
	var sentences []string
	podIsMissing := false
	for _, m := range s.Members.Unhealthy() {
		sentences = append(sentences, m.Name+": "+whyUnhealthy(s, m)+".")
		podIsMissing = podIsMissing || m.Pod == nil && m.Lost == ""
	}
	if podIsMissing {
		sentences = append(sentences, SeeEvents(s))
	}
	return strings.Join(sentences, " ")
}

func whyUnhealthy(s *state.State, m *state.Member) string {
	switch {
	case m.Lost != "":
		return m.Lost
	case m.Pod == nil && m.Claim == nil && !s.Spec.InMemory():
		return "its PVC has not appeared"
	case m.Pod == nil:
		return "its Pod has not appeared"
	case m.NodeIsSilent:
		return m.Trouble
	case m.Pod.Terminating():
		return "its Pod is terminating"
	case m.Corrupt:
		return "it has raised the CORRUPT alarm"
	case m.Defragmenting && m.Running():
		return "it is being defragmented"
	case m.Report != nil && (m.Report.Leader == 0 || !s.View.Quorum):
		return "it has no leader"
	case m.Report != nil && m.Voter && !m.Report.Serves:
		return "it names a leader, but its reads time out"
	case m.Report != nil:
		return "it is catching up"
	case m.Ready():
		return "it is Ready, but does not answer the hook"
	case m.Running() && m.Reserved:
		return "it waits to appear in DNS"
	case m.Running():
		return "it runs, but does not answer yet"
	default:
		return cmp.Or(m.Trouble, "it is starting")
	}
}

// Sidecars has a sentence for each member whose Pod is not Ready because of another container than etcd's.
func Sidecars(s *state.State) string {
	var sentences []string
	for _, m := range s.Members.Where((*state.Member).AwaitsSidecar) {
		unready := "container " + message.List(m.Pod.Status.UnreadyBesides(pod.EtcdContainer)) + " is not ready"
		sentences = append(sentences, m.Name+" gets no clients: "+cmp.Or(m.Trouble, unready)+".")
	}
	return strings.Join(sentences, " ")
}

// TemplateFaults says what is wrong with spec.podTemplate.
func TemplateFaults(s *state.State) string {
	return "No running member gets a new Pod until you correct spec.podTemplate: " +
		message.Clip(strings.Join(s.TemplateFaults, "; ")) + "."
}

// SilentNodes says how to be rid of those members' Pods that are on silent nodes, or returns "".
func SilentNodes(members state.Members) string {
	silent := members.Where(func(m *state.Member) bool { return m.NodeIsSilent })
	if len(silent) == 0 {
		return ""
	}
	return fmt.Sprintf("The Pods of %s stay for as long as their nodes are silent. "+
		"Bring the nodes back, or make sure that they are off and run: kubectl delete node %s",
		message.List(silent.Names()), strings.Join(silent.Nodes(), " "))
}

// Links says why the healthy voters do not all count.
func Links(s *state.State) string {
	if a, b := s.Links.Cut(); a != nil {
		return fmt.Sprintf("%s and %s cannot reach each other. That is normal for about 30 s after a restart, "+
			"while DNS has old addresses. If it lasts for minutes, check the network between them, and "+
			"then delete Pod %[2]s.", a.Name, b.Name)
	}
	if a, b := s.Links.Unproven(); a != nil {
		return fmt.Sprintf("It is not known yet whether %s and %s reach each other. "+
			"If this lasts, let the hook through to their port %d.", a.Name, b.Name, naming.MetricsPort)
	}
	return ""
}

// Obstacles says why the members cannot do without one of them.
func Obstacles(s *state.State) string { return strings.TrimSpace(Unhealthy(s) + " " + Links(s)) }

// SeeEvents is all that can be said of a write that fails: Metacontroller does not tell the hook.
func SeeEvents(s *state.State) string {
	return fmt.Sprintf("If this lasts, see the SyncError events (kubectl -n %s describe %s %s); "+
		"with none, another object may have the name.", s.Namespace, message.ClusterResource, s.Cluster)
}

// UnknownMember names the first of the unknown members, of which there must be one.
func UnknownMember(s *state.State) string {
	return fmt.Sprintf("etcd lists member %s at a peer URL that is not this cluster's, so membership stays as it is. "+
		"Undo that with etcdctl member remove, or member update.", s.UnknownMembers[0].ID)
}

// AdoptCommand is the command that makes the orphans this cluster's children.
func AdoptCommand(s *state.State) string {
	const kinds = "pvc,secret,pod,service,serviceaccount,pdb,etcdmembers." + v1alpha1.Group
	command := fmt.Sprintf("kubectl -n %s label --overwrite %s -l '%s=%s,%s!=%s' %s=%s", s.Namespace, kinds,
		v1alpha1.LabelCluster, s.Cluster, v1alpha1.LabelComponent, naming.ComponentTask, mc.OwnerLabel, s.UID)
	if len(s.Orphans.Unlabelled) == 0 {
		return command
	}
	return fmt.Sprintf("kubectl -n %s label --overwrite pvc %s %s=%s && %s",
		s.Namespace, strings.Join(s.Orphans.Unlabelled, " "), v1alpha1.LabelCluster, s.Cluster, command)
}

// Refusal names a label or annotation that is held back.
func Refusal(refusal metadata.Refusal) string {
	return fmt.Sprintf("%s[%s] (%s)", refusal.Field, message.Clip(refusal.Key), message.Clip(refusal.Why))
}
