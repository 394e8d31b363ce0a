package children

import "github.com/etcd-hook/etcd-hook/api/v1alpha1"

// Notes are the annotations in which the hook keeps facts on its children. Metacontroller updates a child
// only if it has not changed since the hook saw it, so unlike status, a note cannot be undone by a stale answer.
// They are a stored format: a later release must read what an earlier one wrote.
const (
	// NoteMemberID is on the Pod and PVC of a member that has started, and says whose data is there.
	NoteMemberID = v1alpha1.Group + "/member-id"
	// NoteClusterID is beside it on the PVC.
	NoteClusterID = v1alpha1.Group + "/cluster-id"
	// NoteStarted stands in for both while the hook cannot reach etcd, and has only the kubelet's word that the member ran.
	NoteStarted = v1alpha1.Group + "/started"
	// NoteVersion is the version that a Pod should run, or that last ran on a PVC.
	NoteVersion = v1alpha1.Group + "/version"

	// NotePeers and NoteState are read by the kubelet at each container start.
	NotePeers = v1alpha1.Group + "/initial-cluster"
	NoteState = v1alpha1.Group + "/initial-cluster-state"
	// These carry the flags whose spelling depends on the version, which changes in place.
	noteHashCheckFlag = v1alpha1.Group + "/hash-check-flag"
	notePeerCheckFlag = v1alpha1.Group + "/peer-check-flag"

	// NoteInputs and those that follow it here say what a Pod was created with.
	NoteInputs      = v1alpha1.Group + "/inputs"
	NoteClientTrust = v1alpha1.Group + "/client-trust"
	NotePeerTrust   = v1alpha1.Group + "/peer-trust"
	NoteTokenKey    = v1alpha1.Group + "/token-key"
	NoteQuota       = v1alpha1.Group + "/quota"
	NoteQuotaKept   = v1alpha1.Group + "/quota-kept"
	NoteRebuild     = v1alpha1.Group + "/rebuild"
	// noteLeaves changes with the certificates, which makes the kubelet refresh them at once.
	noteLeaves = v1alpha1.Group + "/certificates"

	// NoteRestart marks the one Pod that is about to be restarted, and says why.
	NoteRestart = v1alpha1.Group + "/restart"

	// NoteFounding is on the client Service for as long as it leads to no member.
	NoteFounding = v1alpha1.Group + "/founding"
	// NoteLearners names the learners that the budget is ready for.
	NoteLearners = v1alpha1.Group + "/learners"
	// NoteTarget names the member that a defragmentation Pod works on.
	NoteTarget = v1alpha1.Group + "/target"
	// NoteSlot is the time in the schedule that an EtcdSnapshot is for.
	NoteSlot = v1alpha1.Group + "/slot"
)

// Values of v1alpha1.LabelRole.
const (
	RoleVoter   = "voter"
	RoleLearner = "learner"
)

// flag is the value of a note that says yes or no. An empty note is left out.
func flag(set bool) string {
	if set {
		return "true"
	}
	return ""
}
