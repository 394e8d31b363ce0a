package sim

import (
	"slices"
	"strings"
	"time"

	"github.com/etcd-hook/etcd-hook/children/record"
	"github.com/etcd-hook/etcd-hook/internal/task"
)

// launcher is the hook's program, while it holds back a member's first start.
type launcher struct {
	// pod is the Pod as it was when the kubelet resolved the container's variables.
	pod   tree
	since time.Time
}

// BlockHookImage keeps every node from pulling the hook's image.
func (w *World) BlockHookImage() {
	w.log("fault", "the hook's image cannot be pulled")
	w.hookImageIsMissing = true
}

// launch runs a Pod's init container and launcher, if it has them. It returns the Pod whose variables etcd is to start
// with, or nil if etcd is still held back.
func (w *World) launch(p *pod, object tree) tree {
	if p.launcher == nil {
		program := environment(object, task.ProgramVariable)
		hasLauncher := get[[]any](container(get[tree](object, "spec")), "command")[0] != task.EtcdPath
		w.require(!hasLauncher || program != "", "Pod %s has no program to run", p.name)
		if p.copyFails = hasLauncher && w.hookImageIsMissing && p.restarts == 0; p.copyFails {
			return nil
		}
		if program != task.LauncherPath {
			return object
		}
		if w.volumesAreNoexec {
			p.waiting = tree{"reason": "CreateContainerError", "message": "permission denied"}
			return nil
		}
		if p.launched {
			w.exit(p, 128, "the launcher has deleted itself")
			return nil
		}
		p.launcher, p.launched, p.phase = &launcher{object, w.now}, true, "Running"
		return nil
	}
	started := p.launcher.pod
	mayJoin := slices.ContainsFunc(peersOf(started), func(peer string) bool {
		return strings.HasPrefix(peer, p.name+"=")
	})
	switch member := w.raft.byName(p.name); {
	case !mayJoin || w.dataOf(p.name).id != 0:
	case environment(started, task.StateVariable) == task.StateNew:
		if annotation(object, record.AddressesKey) == "" && w.now.Sub(p.launcher.since) < 2*time.Minute {
			return nil
		}
	case member == nil || member.url != w.names().PeerURL(p.name) || !w.anyAnswers(object):
		return nil
	default:
		var peers []string
		for _, m := range w.raft.members {
			peers = append(peers, m.name+"="+m.url)
		}
		started = with(started, strings.Join(peers, ","), "metadata", "annotations", record.PeersKey)
	}
	p.launcher = nil
	return started
}

// anyAnswers reports whether a member runs at one of the addresses that the hook has handed to this Pod.
func (w *World) anyAnswers(pod tree) bool {
	return slices.ContainsFunc(strings.Split(annotation(pod, record.AddressesKey), ","), func(entry string) bool {
		_, ip, _ := strings.Cut(entry, "=")
		return ip != "" && w.podAt(ip) != nil && w.podAt(ip).process != nil
	})
}
