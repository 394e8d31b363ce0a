package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/children/record"
	"github.com/etcd-hook/etcd-hook/internal/space"
	"github.com/etcd-hook/etcd-hook/internal/task"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
	"github.com/etcd-hook/etcd-hook/sync/describe"
	"github.com/etcd-hook/etcd-hook/sync/message"
	"github.com/etcd-hook/etcd-hook/sync/state"
	"github.com/etcd-hook/etcd-hook/sync/tasks"
)

// A cluster is founded by handshake: declare the founders' PVCs; once they are observed, write status.founders;
// once that is observed, declare the Pods. The API server lets founders be written only once,
// so a request that can start a Pod with state "new" always knows that the volumes existed.
//
// A restore is part of that handshake: the founders are written only once a task Pod has filled the first volume.
// No member's Pod knows of the snapshot, so no restart can roll the data back.
//
// The client Service leads nowhere until status shows the first quorum and no Pod says "new" any more.
// So whatever happens while the hook is away, no write that came through it can be lost to a second founding.
// With spec.auth, it also waits until auth is on.

func awaitAdoption(s *state.State) *Step {
	if !s.AwaitsAdoption {
		return nil
	}
	return rest("AdoptionNeeded", "An earlier cluster of this name left %s. "+
		"Delete them to start empty, or go on with their data by running: %s",
		message.List(s.Orphans.Objects), describe.AdoptCommand(s))
}

func stopOnDataLoss(s *state.State) *Step {
	if !s.DataLost {
		return nil
	}
	const lost = "Every member's data is gone, and an empty cluster will not be started in its place. "
	if s.Spec.InMemory() {
		return rest("DataLost", lost+"Delete this EtcdCluster and create it again. "+
			"To start from a snapshot, give it spec.bootstrap.restore, and leave storage.medium out.")
	}
	return rest("DataLost", lost+"Put the PVCs back, with the label %s=%s. "+
		"Or delete this EtcdCluster and create it again, with spec.bootstrap.restore if you have a snapshot.",
		v1alpha1.LabelCluster, s.Cluster)
}

func found(s *state.State) *Step {
	if s.Phase.Founded() {
		return nil
	}
	founders := s.Founders()
	switch missing := missingForFounding(s, founders); {
	case len(founders) == 0:
		return rest(state.ReasonParked, "Nothing has been founded. Raise spec.replicas to start.")
	case len(missing) > 0:
		return wait("Founding", "Waiting for %s. %s", message.List(missing), describe.SeeEvents(s))
	case !s.Certificates.Ready:
		return wait("Founding", "Waiting for certificates. If this lasts, see the Degraded condition.")
	case s.RootLogin.Fault != "":
		return wait("Founding", "Waiting for root's password. %s", s.RootLogin.Fault)
	case len(s.TemplateFaults) > 0:
		return holdTemplate(s)
	case s.Phase == state.Restoring && s.Restore.Phase != tasks.Succeeded:
		return restore(s)
	default:
		return act(Found{founders}, "Founding", "Founding the cluster with %s.", message.List(founders))
	}
}

func missingForFounding(s *state.State, founders []string) []string {
	var missing []string
	for _, name := range []string{s.Cluster, s.ClientService()} {
		if s.Children.Services[name] == nil {
			missing = append(missing, "Service/"+name)
		}
	}
	if s.Children.ServiceAccounts[s.ServiceAccountName()] == nil {
		missing = append(missing, "ServiceAccount/"+s.ServiceAccountName())
	}
	for _, name := range founders {
		if claim := s.Children.Claims[name]; !s.Spec.InMemory() && (claim == nil || claim.Terminating()) {
			missing = append(missing, "PersistentVolumeClaim/"+name)
		}
	}
	return missing
}

func restore(s *state.State) *Step {
	text := fmt.Sprintf("Restoring the snapshot in Pod %s.", s.RestorePodName())
	if s.Restore.Phase == tasks.Absent {
		text += " " + describe.SeeEvents(s)
	}
	return act(Restore{}, "Restoring", "%s", text)
}

// RestoreInputs changes when the user corrects something, so that the restore's Pod is made anew.
func RestoreInputs(s *state.State) string {
	inputs := []any{s.Spec.Bootstrap, s.Spec.Version, children.TaskInputs(&s.Spec), RestoreBudget(s)}
	return children.Digest(mc.Encode(inputs))
}

// RestoreBudget is the budget that the snapshot must fit.
func RestoreBudget(s *state.State) space.Budget {
	if first := s.Members.First(func(m *state.Member) bool { return m.Number == 0 }); first != nil {
		return first.Specified
	}
	return newMembersBudget(s)
}

// ClosedToClients says whether the client Service is still to lead nowhere. Once it is open, it stays so.
func ClosedToClients(s *state.State) bool {
	if s.Children.Services[s.ClientService()] != nil && !s.ClosedToClients {
		return false
	}
	canFound := func(m *state.Member) bool { return m.Live() && m.PodRecord.InitialCluster.State == task.StateNew }
	awaitsAuth := s.Spec.Auth.Enabled && !s.AuthIsOn()
	return !s.FormationRecorded() || s.Members.Any(canFound) || awaitsAuth
}

// initialCluster decides what a member does if it finds its volume empty. Whenever in doubt, it exits.
func initialCluster(s *state.State, m *state.Member) record.InitialCluster {
	switch current := m.PodRecord.InitialCluster; {
	case m.Started:
		return record.NoBootstrap
	case s.View.Quorum && len(s.UnknownMembers) == 0:
		// A joiner's list must equal the membership exactly, so it follows every change.
		return record.InitialCluster{Peers: peers(s, s.Members, m), State: task.StateExisting}
	case current.State == task.StateExisting, current.State == task.StateNew && !s.Phase.Formed():
		return current
	case current.State == task.StateNew && s.ClusterID == "":
		// Only the kubelet has seen the quorum. The hook has never reached etcd, so the members are still the founders.
		return record.InitialCluster{Peers: current.Peers, State: task.StateExisting}
	case !s.Phase.Formed() && s.Spec.Bootstrap == nil:
		founders := s.Members.Where(func(m *state.Member) bool { return slices.Contains(s.Status.Founders, m.Name) })
		return record.InitialCluster{Peers: peers(s, founders, m), State: task.StateNew}
	default:
		return record.NoBootstrap
	}
}

func peers(s *state.State, members state.Members, self *state.Member) string {
	entries := make([]string, len(members))
	for i, m := range members {
		entries[i] = m.Name + "=" + s.PeerURL(m.Name)
		if m.Reserved && m != self {
			entries[i] = m.Name + "=" + m.Listed.PeerURL
		}
	}
	return strings.Join(entries, ",")
}
