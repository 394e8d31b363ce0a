package sync

import (
	"cmp"
	"fmt"
	"strings"
)

// describeUnhealthy has a sentence for each member that is not healthy.
func (c *cluster) describeUnhealthy() string {
	var sentences []string
	unborn := false
	for _, m := range c.where(func(m *member) bool { return !m.healthy }) {
		sentences = append(sentences, m.name+": "+c.describe(m)+".")
		unborn = unborn || m.pod == nil && m.lost == ""
	}
	if unborn {
		sentences = append(sentences, c.seeEvents())
	}
	return strings.Join(sentences, " ")
}

// describeObstacles says why the members cannot do without one of them.
func (c *cluster) describeObstacles() string {
	return strings.TrimSpace(c.describeUnhealthy() + " " + c.describeLinks())
}

func (c *cluster) describe(m *member) string {
	switch {
	case m.lost != "":
		return m.lost
	case m.pod == nil && m.claim == nil && !c.Spec.InMemory():
		return "its PVC has not appeared"
	case m.pod == nil:
		return "its Pod has not appeared"
	case m.pod.Terminating():
		return "its Pod is terminating"
	case c.corrupt(m):
		return "it has raised the CORRUPT alarm"
	case c.defragmenting(m) && m.running():
		return "it is being defragmented"
	case m.report != nil && (m.report.Leader == 0 || !c.view.Quorum):
		return "it has no leader"
	case m.report != nil && m.voter && !m.report.Serves:
		return "it names a leader, but its reads time out"
	case m.report != nil:
		return "it is catching up"
	case m.ready():
		return "it is Ready, but does not answer the hook"
	case m.running():
		return "it runs, but does not answer yet"
	default:
		return cmp.Or(m.trouble(), "it is starting")
	}
}

// seeEvents is all that can be said of a write that fails: Metacontroller does not tell the hook.
func (c *cluster) seeEvents() string {
	return fmt.Sprintf("If this lasts, see the SyncError events (kubectl -n %s describe etcdcluster %s); with none, another object may have the name.",
		c.Namespace, c.Cluster)
}

func names(members []*member) []string {
	names := make([]string, len(members))
	for i, m := range members {
		names[i] = m.name
	}
	return names
}

// list joins the first few items.
func list(items []string) string {
	const most = 9
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}

// clip keeps someone else's text from taking over a message.
func clip(text string) string { return clipTo(400, text) }

func clipTo(most int, text string) string {
	if len(text) > most {
		return strings.ToValidUTF8(text[:most], "") + "…"
	}
	return strings.TrimSuffix(text, ".")
}
