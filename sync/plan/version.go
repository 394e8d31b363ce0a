package plan

import (
	"cmp"

	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/sync/state"
)

// prepareVersion does what must happen in etcd before the first member changes its minor version.
func prepareVersion(s *state.State) *Step {
	switch p := s.Versions; p.Needs {
	case state.DowngradeCancelled:
		return call(etcd.Change{Kind: etcd.CancelDowngrade}, "Upgrading",
			"Cancelling the downgrade to 3.%d.", p.DowngradeTo.Minor)
	case state.UpgradeFinished:
		return poll("Upgrading", "Waiting for etcd to finish its upgrade to 3.%d.", p.Lowest.Minor)
	case state.DowngradeEnabled:
		return call(etcd.Change{Kind: etcd.EnableDowngrade, Version: p.Target}, "Downgrading",
			"Enabling the downgrade to 3.%d.", p.Target.Minor)
	case state.DataRewritten:
		return poll("Downgrading", "Waiting for every member to rewrite its data for 3.%d.", p.Target.Minor)
	default:
		return nil
	}
}

// finishDowngrade keeps a change of size out of a downgrade, unless the downgrade cannot go on without it.
func finishDowngrade(s *state.State) *Step {
	voters := len(s.Voters)
	if !s.Versions.DowngradeTo.Known() || voters < minToRestart || stayingVoters(s) < voters {
		return nil
	}
	return cmp.Or(awaitMembers(s), prepareVersion(s), roll(s))
}

// refusedByDowngrade reports whether a learner cannot join because a downgrade is enabled. etcd ends a downgrade only
// once every member has joined, so the two would wait for each other. Cancelling it leaves the cluster's version as
// low as its oldest member's, so the roll can go on afterwards.
func refusedByDowngrade(s *state.State, learner *state.Member) bool {
	mayBeEnabled := s.Versions.DowngradeTo.Known() || s.Versions.Lowest.Minor == 5 // 3.5 does not say.
	return mayBeEnabled && learner.ExitedWith("incompatible with current running cluster")
}

func holdVersion(s *state.State) *Step {
	if s.Versions.Held == "" {
		return nil
	}
	return rest("VersionHeld", "%s", s.Versions.Held)
}
