package sync

import "github.com/etcd-hook/etcd-hook/api/v1alpha1"

// park stops every Pod, but never one that holds the last copy of its data: such a member is replaced first.
func (c *cluster) park() *step {
	if *c.Spec.Replicas > 0 || !c.formed || c.first((*member).holdsLastCopy) != nil {
		return nil
	}
	step := wait("Parking", "Stopping every member. The volumes stay.")
	if c.asleep() {
		step = rest("Parked", "The cluster is parked and keeps its data. Raise spec.replicas to wake it.")
	}
	step.park = true
	return step
}

// asleep: no member has a Pod, and none should. Pausing a parked cluster keeps it so.
func (c *cluster) asleep() bool {
	wanted := *c.Spec.Replicas == 0 || c.Spec.Paused && c.condition(v1alpha1.Available).Reason == "Parked"
	return wanted && (c.formed || len(c.Status.Founders) == 0) && c.first(func(m *member) bool { return m.pod != nil }) == nil
}
