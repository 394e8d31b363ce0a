package sim

// A guard is a safety check in the product, and an edit that removes it.
type guard struct {
	name string
	// The edit replaces from, which the file must have once, with to.
	file, from, to string
	// violation is part of what the simulator must then report. Any other failure is no proof that the guard matters.
	violation string
}

const lostQuorum = "costs the cluster its quorum"

var guards = map[string][]guard{
	"founding": {{
		name: "keep a started member from bootstrapping", file: "sync/plan/found.go",
		from: "case m.Started:", to: "case false:",
		violation: "under its old ID on an empty volume",
	}, {
		name: "never say new after formation", file: "sync/plan/found.go",
		from:      "case m.Started:",
		to:        "case current.State == task.StateNew && !m.Started:\nreturn current\ncase m.Started:",
		violation: "could found the cluster again",
	}, {
		name: "restore before founding", file: "sync/plan/found.go",
		from: "s.Restore.Phase != tasks.Succeeded", to: "false",
		violation: "is made before the snapshot is restored",
	}, {
		name: "take a Ready Pod for a quorum", file: "sync/state/phase.go",
		from:      "if pod.Started || pods.Ready(r.Children.Pods[name])",
		to:        "if false && (pod.Started || pods.Ready(r.Children.Pods[name]))",
		violation: "under its old ID on an empty volume",
	}, {
		name: "found nothing beside an unknown volume", file: "sync/state/phase.go",
		from: " || !madeHere(r, claim)", to: "",
		violation: "could found the cluster again",
	}},
	"users": {{
		name: "let no stale request change users", file: "sync/users.go",
		from: "if sequences := plan.Changes(&view);",
		to: "always := *query\nalways.Expected = nil\n" +
			"whole, _ := h.Etcd.ReadAuth(ctx, s.Target, s.Leader.Endpoint, always)\n" +
			"whole.AuthState = *query.Expected\nif sequences := plan.Changes(&whole);",
		violation: "an old request changes users",
	}, {
		name: "leave alone a user that someone else has made", file: "sync/access/user.go",
		from: "return view.Users[u.name] && ", to: "return false && ",
		violation: "the hook changes what someone else has made",
	}, {
		name: "open the Service only with auth on", file: "sync/plan/found.go",
		from: "s.Spec.Auth.Enabled && !s.AuthIsOn()", to: "false",
		violation: "the Service opens before auth is on",
	}, {
		name: "keep auth on under the plain port", file: "sync/access/plan.go",
		from: " && !in.PlainClients", to: "",
		violation: "serves clients without TLS",
	}},
	"dns": {{
		name: "hand over only to a member that DNS knows", file: "sync/plan/membership.go",
		from: "fit.Where(s.Links.CanBeDialled)", to: "fit",
		violation: "to renew leases",
	}, {
		name: "hold founders until each has an address", file: "sync/plan/launch.go",
		from: "len(peers) < len(s.Members)", to: "false",
		violation: "a new member waits for DNS",
	}, {
		name: "add a learner under a reserved URL", file: "sync/plan/grow.go",
		from: "PeerURL: naming.ReservedURL(name)", to: "PeerURL: s.PeerURL(name) + naming.ReservedURL(name)[:0]",
		violation: "a new member waits for DNS",
	}},
	"nodes": {{
		name: "place a replacement without the member that leaves", file: "children/pod/placement.go",
		from: "len(leaving) > 0", to: "false",
		violation: "two members share",
	}, {
		name: "shrink where members share a node", file: "sync/plan/scale.go",
		from: "mostCrowded(s)", to: "s.Voters[len(s.Voters)-1]",
		violation: "two members share",
	}, {
		name: "replace for a dead node only while the rest serve", file: "sync/state/needs.go",
		from: "range s.Voters.Without(m)", to: "range s.Voters[:0]",
		violation: "is removed, and nothing is wrong with it",
	}, {
		name: "keep a stranded member's PVC", file: "sync/plan/claims.go",
		from: " && !awaitsReplacement(s, m)", to: "",
		violation: "is deleted before its replacement votes",
	}, {
		name: "hold evictions while links are in doubt", file: "sync/plan/pods.go",
		from: "if linksInDoubt(s) {", to: "if false {",
		violation: "the eviction of",
	}},
	"volumes": {{
		name: "make no second PVC for a voter", file: "sync/plan/claims.go",
		from: "!m.Started && (joining || founding ||", to: "(joining || founding || !m.Gone && s.Phase.Formed() ||",
		violation: "a new PVC is made for",
	}, {
		name: "drop a PVC only with quorum", file: "sync/plan/claims.go",
		from: "return s.View.Quorum && m.Listed == nil", to: "return s.View.ClusterID != 0 && m.Listed == nil",
		violation: "is deleted while etcd lists it",
	}, {
		name: "keep a Pod that holds its data", file: "sync/plan/roll.go",
		from: `m.RecreateReason != "" && !m.PodHoldsData`, to: `m.RecreateReason != ""`,
		violation: "is deleted, and its data",
	}, {
		name: "never park the last copy", file: "sync/plan/plan.go",
		from: "s.Members.Any((*state.Member).HoldsLastCopy)", to: "false",
		violation: "is deleted, and its data with it",
	}},
	"membership": {{
		name: "count a started learner in the budget", file: "sync/plan/pods.go",
		from: "len(s.Voters)+len(learners)", to: "len(s.Voters)",
		violation: "the budget lets evictions break the quorum",
	}, {
		name: "promote only once recorded and budgeted", file: "sync/plan/grow.go",
		from: "learner(readyToVote)", to: "learner(func(_ *state.State, m *state.Member) bool { return m.Steady })",
		violation: "could still start on an empty volume",
	}, {
		name: "remove only what quorum can spare", file: "sync/plan/membership.go",
		from: "case m.Voter && others <", to: "case false && others <",
		violation: lostQuorum,
	}, {
		name: "move leadership before a removal", file: "sync/plan/membership.go",
		from: "case m == s.Leader:", to: "case false:",
		violation: "is removed while it leads",
	}, {
		name: "act only on a current request", file: "sync/plan/membership.go",
		from: "First(resourceLags); m != nil", to: "First(resourceLags); false",
		violation: "a late request changes the membership",
	}, {
		name: "want proof of loss", file: "sync/state/health.go",
		from: "case m.Claim.Terminating() && down &&", to: "case down &&",
		violation: "is removed, and nothing is wrong with it",
	}, {
		name: "make room only if that helps", file: "sync/plan/grow.go",
		from: "if crowdedOut(s, learner) {", to: "if true {",
		violation: "that makes no room for its replacement",
	}, {
		name: "shrink only a cluster that is too large", file: "sync/plan/scale.go",
		from: "len(s.Voters) <= wantedVoters(s)", to: "len(s.Voters) < wantedVoters(s)",
		violation: "is removed, and nothing is wrong with it",
	}, {
		name: "let a replacement join before a live member goes", file: "sync/plan/heal.go",
		from: " && !m.Healthy && !m.Ready() }))", to: " }))",
		violation: "that makes no room for its replacement",
	}, {
		name: "count the links of those who stay", file: "sync/plan/membership.go",
		from: "if m.Healthy { //", to: "if false { //",
		violation: "a member goes while the others cannot reach each other",
	}},
	"restarts": {{
		name: "do not count a member that is about to stop", file: "sync/state/health.go",
		from: "m.Healthy && !aboutToStop", to: "m.Healthy && (!aboutToStop || true)",
		violation: lostQuorum,
	}, {
		name: "mark before a restart", file: "sync/plan/roll.go",
		from: "case len(marked) != 1 || marked[0] != m:", to: "case len(marked) < 0:",
		violation: lostQuorum,
	}, {
		name: "move leadership before a restart", file: "sync/plan/roll.go",
		from: "case next == s.Leader:", to: "case false:",
		violation: "is stopped while it leads",
	}, {
		name: "restart a silent member only if quorum can spare it", file: "sync/plan/roll.go",
		from: " && canDoWithout(s, m)", to: "",
		violation: lostQuorum,
	}, {
		name: "borrow members to roll a small cluster", file: "sync/plan/scale.go",
		from: "return minToRestart //", to: "return replicas //",
		violation: "no convergence",
	}, {
		name: "count only members that reach each other", file: "sync/state/links.go",
		from: "return l.sees(a, b) || l.sees(b, a)", to: "return true",
		violation: lostQuorum,
	}, {
		name: "count only members that serve", file: "sync/state/health.go",
		from: "(m.Report.Serves || !m.Voter)", to: "true",
		violation: "status is green while clients fail",
	}},
	"versions": {{
		name: "hold an unsupported version path", file: "sync/state/version.go",
		from: `p.Held = cmp.Or(p.Held, p.whyUnsupported()); p.Held == ""`, to: `p.Held = cmp.Or(p.Held); p.Held == ""`,
		violation: "starts on",
	}, {
		name: "wait for the cluster's version", file: "sync/state/version.go",
		from: "r.Version.Minor > 5 && r.Storage.Minor < p.Lowest.Minor", to: "false",
		violation: "in a cluster of",
	}, {
		name: "take no silence for the end of an upgrade", file: "sync/state/version.go",
		from: "behind || unproven", to: "behind || unproven && false",
		violation: "in a cluster of",
	}, {
		name: "try a new version on one member", file: "sync/state/version.go",
		from: "case s.Members.Any(func(other *Member) bool { return other.Ran == p.Target }):", to: "case true:",
		violation: "returns on a version that has never run",
	}},
	"recovery": {{
		name: "keep old volumes through a recovery", file: "sync/plan/claims.go",
		from: " && s.Phase != state.Recovering", to: "",
		violation: "is deleted before the recovery is over",
	}, {
		name: "stop everyone before a rebuild", file: "sync/plan/recover.go",
		from: "v1alpha1.RecoveryStopping && anyPod", to: "v1alpha1.RecoveryStopping && anyPod && false",
		violation: "is rebuilt while another member runs",
	}, {
		name: "never start a retired member", file: "sync/state/health.go",
		from: "return recovery != nil && m.Name", to: "return false && m.Name",
		violation: "starts with the membership from before the recovery",
	}, {
		name: "rebuild once", file: "sync/plan/recover.go",
		from: "s.RecoveryPhase() != v1alpha1.RecoveryRebuilding {", to: `s.RecoveryPhase() == "" {`,
		violation: "could rebuild the cluster again",
	}, {
		name: "raise the revision in a recovery", file: "sync/plan/recover.go",
		from: "return s.Status.Recovery.Revision", to: "return 0",
		violation: "follows revision",
	}, {
		name: "let a change reach the survivor", file: "sync/plan/recover.go",
		from: "[]byte(s.Inputs)", to: "nil",
		violation: "the cluster is not rebuilt",
	}, {
		name: "act on a request once", file: "sync/state/phase.go",
		from: " || value == s.Status.SpentRecoverFrom", to: "",
		violation: "a spent request starts a recovery",
	}, {
		name: "recover no cluster that has quorum", file: "sync/state/phase.go",
		from: "s.View.Quorum || s.Parked || ", to: "s.Parked || ",
		violation: "a spent request starts a recovery",
	}, {
		name: "recover from no member that has lost its data", file: "sync/state/phase.go",
		from: `case m.Lost != "":`, to: "case false:",
		violation: "a member without data is the survivor",
	}},
	"corruption": {{
		name: "clear an alarm only once its member is gone", file: "sync/plan/space.go",
		from: "if memberLeft ||", to: "if memberLeft || true ||",
		violation: "a CORRUPT alarm is cleared while its member is still there",
	}, {
		name: "replace a corrupt member", file: "sync/state/needs.go",
		from: "case m.Corrupt && majorityIsSound(s):", to: "case false:",
		violation: "no convergence",
	}, {
		name: "remove no one if the accused are the majority", file: "sync/state/needs.go",
		from: "case m.Corrupt && majorityIsSound(s):", to: "case m.Corrupt:",
		violation: "is to be replaced on the word of a minority",
	}, {
		name: "let a corrupt leader hand over", file: "sync/plan/membership.go",
		from: " && s.Leader.Corrupt", to: " && false",
		violation: "no convergence",
	}},
	"space": {{
		name: "keep history that is not archived", file: "sync/plan/compact.go",
		from: "if archived != 0 {", to: "if false {",
		violation: "history is dropped that is not archived",
	}, {
		name: "never defragment the leader", file: "sync/plan/space.go",
		from: "if next == s.Leader &&", to: "if false &&",
		violation: "the leader is to be defragmented",
	}, {
		name: "bound the log", file: "internal/space/space.go",
		from: "return min(fitting, ", to: "return max(fitting, ",
		violation: "can fill its volume",
	}, {
		name: "compact ahead of heavy writes", file: "sync/plan/compact.go",
		from: "lookAheadPercent = 15", to: "lookAheadPercent = 0",
		violation: "writes were blocked",
	}},
	"tls": {{
		name: "cross-sign a new CA", file: "internal/pki/authority.go",
		from: "pair.Chain = pair.Chain.With(a.Cross)", to: "a.Cross = nil",
		violation: "reject each other",
	}, {
		name: "swap a leaf only once every member accepts it", file: "sync/certs/plan.go",
		from: " && p.accepted(l))", to: ")",
		violation: lostQuorum,
	}, {
		name: "wait for the user before the client port changes its CA", file: "sync/certs/plan.go",
		from: "!p.awaitsApplications(l) && ", to: "",
		violation: "reject each other",
	}, {
		name: "drop no CA that a member still depends on", file: "sync/certs/ca.go",
		from: "!p.strandsMember(dropped, fingerprint)", to: "true",
		violation: "is stopped while it leads", // The hook is locked out, and restarts members without asking them.
	}, {
		name: "restart members for new CAs", file: "sync/state/needs.go",
		from: "created.Trust != s.Certificates.Trust", to: "false",
		violation: "still trusts other CAs",
	}, {
		name: "restart members that are locked out", file: "sync/plan/roll.go",
		from: "if len(lockedOut) == 0 {", to: "if true {",
		violation: "no convergence",
	}},
}
