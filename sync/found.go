package sync

import (
	"slices"
	"strings"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

// A cluster is founded by handshake: declare the founders' PVCs; once they are observed, write status.founders;
// once that is observed, declare the Pods. The API server lets founders be written only once,
// so a request that can start a Pod with state "new" always knows that the volumes existed.
//
// The client Service leads nowhere until status shows the first quorum and no Pod says "new" any more.
// So whatever happens while the hook is away, no write that came through it can be lost to a second founding.

// formationRecorded: status shows that the cluster has had a quorum. The API server never lets it forget that.
func formationRecorded(status *v1alpha1.ClusterStatus) bool {
	return status.ClusterID != "" || status.NextMember > 0
}

// showsFormation looks for traces of a quorum on the children, since status may be stale or lost, and etcd out of reach.
// A Pod is Ready only with quorum. A volume whose contents are unknown may hold a cluster, so it counts too.
func (c *cluster) showsFormation() bool {
	for name, claim := range c.have.Claims {
		if _, isMember := c.MemberNumber(name); isMember && (notedAsStarted(&claim.Meta) || !c.madeHere(claim)) {
			return true
		}
	}
	for name, pod := range c.have.Pods {
		if _, isMember := c.MemberNumber(name); isMember && (notedAsStarted(&pod.Meta) || ready(pod)) {
			return true
		}
	}
	return false
}

func notedAsStarted(object *mc.Meta) bool {
	return object != nil && (object.Note(children.NoteMemberID) != "" || object.Note(children.NoteStarted) != "")
}

// closedToClients says whether the client Service is still to lead nowhere. Once it is open, it stays so.
func (c *cluster) closedToClients() bool {
	if c.have.Services[c.ClientService()] != nil && !c.seenClosed() {
		return false
	}
	canFound := func(m *member) bool { return m.live() && m.podNote(children.NoteState) == children.StateNew }
	return !formationRecorded(&c.Status) || c.first(canFound) != nil
}

func (c *cluster) seenClosed() bool {
	service := c.have.Services[c.ClientService()]
	return service != nil && service.Note(children.NoteFounding) != ""
}

func (c *cluster) founders() []string {
	if len(c.Status.Founders) > 0 {
		return c.Status.Founders
	}
	count := int(*c.Spec.Replicas)
	if c.Spec.Bootstrap != nil {
		count = min(count, 1) // One member is restored, and the rest join it.
	}
	var names []string
	for number := range count {
		names = append(names, c.MemberName(number))
	}
	return names
}

func (c *cluster) found() *step {
	if c.formed || len(c.Status.Founders) > 0 {
		return nil
	}
	founders := c.founders()
	if len(founders) == 0 {
		return rest("Parked", "Nothing has been founded. Raise spec.replicas to start.")
	}
	if missing := c.missingForFounding(founders); len(missing) > 0 {
		return wait("Founding", "Waiting for %s. %s", list(missing), c.seeEvents())
	}
	if !c.certificates.ready {
		return wait("Founding", "Waiting for certificates. If this lasts, see the Degraded condition.")
	}
	if _, fault := c.rootPassword(); fault != "" {
		return wait("Founding", "Waiting for root's password. %s", fault)
	}
	if step := c.restore(); step != nil {
		return step
	}
	step := wait("Founding", "Founding the cluster with %s.", list(founders))
	step.founders = founders
	return step
}

func (c *cluster) missingForFounding(founders []string) []string {
	var missing []string
	for _, name := range []string{c.Cluster, c.ClientService()} {
		if c.have.Services[name] == nil {
			missing = append(missing, "Service/"+name)
		}
	}
	if c.have.ServiceAccounts[c.ServiceAccountName()] == nil {
		missing = append(missing, "ServiceAccount/"+c.ServiceAccountName())
	}
	for _, name := range founders {
		if claim := c.have.Claims[name]; !c.Spec.InMemory() && (claim == nil || claim.Terminating()) {
			missing = append(missing, "PersistentVolumeClaim/"+name)
		}
	}
	return missing
}

// join decides what a member does if it finds its volume empty. Whenever in doubt, it exits.
func (c *cluster) join(m *member) children.Join {
	current := children.Join{Peers: m.podNote(children.NotePeers), State: m.podNote(children.NoteState)}
	switch {
	case m.started:
		return children.Sealed
	case c.view.Quorum && len(c.foreigners) == 0:
		// A joiner's list must equal the membership exactly, so it follows every change.
		return children.Join{Peers: c.peers(c.where(func(*member) bool { return true })), State: children.StateExisting}
	case current.State == children.StateExisting, current.State == children.StateNew && !c.formed:
		return current
	case current.State == children.StateNew && c.clusterID() == "":
		// Only the kubelet has seen the quorum. The hook has never reached etcd, so the members are still the founders.
		return children.Join{Peers: current.Peers, State: children.StateExisting}
	case !c.formed && c.Spec.Bootstrap == nil:
		founders := c.where(func(m *member) bool { return slices.Contains(c.Status.Founders, m.name) })
		return children.Join{Peers: c.peers(founders), State: children.StateNew}
	default:
		return children.Sealed
	}
}

func (c *cluster) peers(members []*member) string {
	entries := make([]string, len(members))
	for i, m := range members {
		entries[i] = m.name + "=" + c.PeerURL(m.name)
	}
	return strings.Join(entries, ",")
}

func (c *cluster) totalLoss() bool {
	if c.Spec.InMemory() {
		return c.formed && c.first((*member).live) == nil
	}
	return (c.formed || len(c.Status.Founders) > 0) && len(c.view.Reports) == 0 && !c.awaitsAdoption() &&
		!slices.ContainsFunc(c.members, func(m *member) bool { return m.claim != nil || c.mayGetNewClaim(m) })
}

func (c *cluster) stopOnTotalLoss() *step {
	if !c.totalLoss() {
		return nil
	}
	return rest("DataLost", "Every member's data is gone, and an empty cluster will not be started in its place. "+
		"Put the PVCs back, with the label %s=%s. Or delete this EtcdCluster and create it again, with spec.bootstrap.restore if you have a snapshot.",
		v1alpha1.LabelCluster, c.Cluster)
}
