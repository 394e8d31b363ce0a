// Package access keeps etcd's users as spec.auth declares them, and works out their Secrets. It runs beside the plan,
// and neither waits for the other. It does no I/O: a sync asks etcd a Plan's Query, makes its Changes, asks again, and
// takes the Result.
//
// etcd logs every read of a user in raft, and checking a password takes CPU. So status lists the users that were found
// right, with the revision of etcd's auth store at which they were. While that revision stands, nothing is read.
//
// The same revision keeps a stale request from undoing an edit. Only a request whose status has etcd's present revision
// may change anything, since it was made after the last change. Any other only reports the revision.
package access

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
)

// One sync deals with only so many users, so that it holds up no label and no step for long.
const (
	usersPerSync = 32
	// passwordsPerSync is lower because each may cost etcd some 60 ms of CPU.
	passwordsPerSync = 12
)

// Plan is one sync's work on users.
type Plan struct {
	in    Inputs
	users []*user
	// rootDigest stands for root's login and for auth being on. rosterDigest stands for the list of declared names, and
	// so for the absence of any other user of the hook's.
	rootDigest, rosterDigest string
	known                    knowledge

	// These are what this sync looks at.
	checksRoot, checksRoster, disables bool
	batch                              []*user
}

// knowledge is status.access, less what the spec no longer asks for.
type knowledge struct {
	etcd.AuthState
	verified, unverified, taken []string
	retrying                    bool
}

// doubt follows a change by someone else. Those that have waited longest stay first, so that each gets its turn.
func (k *knowledge) doubt() {
	k.verified, k.unverified, k.taken = nil, slices.Concat(k.unverified, k.verified), nil
}

func (k *knowledge) holds(digest string) bool { return slices.Contains(k.verified, digest) }

func (k *knowledge) verify(digest string) {
	k.unverified = slices.DeleteFunc(k.unverified, func(other string) bool { return other == digest })
	if !k.holds(digest) {
		k.verified = append(k.verified, digest)
	}
}

func (in *Inputs) digest(parts ...any) string {
	return children.Digest(fmt.Appendf(slices.Clone(in.DigestKey), "%#v", parts))
}

// New picks what to look at.
func New(in Inputs) *Plan {
	p := &Plan{in: in}
	if !p.isInCharge() {
		return p
	}
	var names []string
	current := map[string]bool{}
	for _, spec := range in.Spec.Users {
		u := newUser(&in, spec)
		p.users, names, current[u.digest] = append(p.users, u), append(names, u.name), true
	}
	p.rootDigest, p.rosterDigest = in.digest("root", in.Root.Version), in.digest("roster", names)
	current[p.rootDigest], current[p.rosterDigest] = in.Spec.Enabled, true

	status := cmp.Or(in.Status, &v1alpha1.AccessStatus{})
	stillWanted := func(digests string) []string {
		return slices.DeleteFunc(strings.Fields(digests), func(digest string) bool { return !current[digest] })
	}
	p.known = knowledge{
		etcd.AuthState{Revision: status.Revision, Enabled: status.Enabled},
		stillWanted(status.Verified), stillWanted(status.Unverified),
		slices.DeleteFunc(slices.Clone(status.Taken), func(name string) bool {
			return !slices.Contains(names, name) && (name != root || in.Root.Password == "")
		}),
		status.Retrying,
	}
	p.pickWork()
	return p
}

// isInCharge leaves auth alone if it came with a snapshot, or if someone turned it on by hand.
func (p *Plan) isInCharge() bool {
	return p.in.Spec.Enabled || p.in.Status != nil || p.in.RootCredentials != ""
}

func (p *Plan) pickWork() {
	in, known := &p.in, &p.known
	p.checksRoot, p.checksRoster, p.disables, p.batch = false, false, false, nil
	if in.Spec.Enabled && len(in.DigestKey) == 0 {
		return
	}
	rootIsDue := in.Spec.Enabled && !known.holds(p.rootDigest) && !slices.Contains(known.taken, root)
	p.checksRoot = rootIsDue && in.Root.Fault == "" && (known.Enabled || !in.Paused)
	p.checksRoster = !known.holds(p.rosterDigest)
	p.disables = !in.Spec.Enabled && known.Enabled && !in.Paused && !in.PlainClients
	if !known.Enabled { // A user's certificate would open every key.
		return
	}
	passwords, mostPasswords := 0, passwordsPerSync
	if known.retrying { // A member with little CPU may never finish several in time.
		mostPasswords = 1
	}
	for _, u := range p.queue() {
		if u.password != "" {
			passwords++
		}
		if len(p.batch) < usersPerSync && (u.password == "" || passwords <= mostPasswords) {
			p.batch = append(p.batch, u)
		}
	}
}

// queue returns the users that are not known to be right: first those that were edited, and then those in doubt.
func (p *Plan) queue() []*user {
	var edited, doubted []*user
	for _, u := range p.users {
		switch {
		case p.known.holds(u.digest) || slices.Contains(p.known.taken, u.name):
		case slices.Contains(p.known.unverified, u.digest):
			doubted = append(doubted, u)
		default:
			edited = append(edited, u)
		}
	}
	slices.SortFunc(doubted, func(a, b *user) int {
		return slices.Index(p.known.unverified, a.digest) - slices.Index(p.known.unverified, b.digest)
	})
	// The start moves with the clock, so that users that etcd keeps refusing hold up no others.
	start := int(p.in.Now.Unix() % int64(max(len(edited), 1)))
	return slices.Concat(edited[start:], edited[:start], doubted)
}

func (p *Plan) hasWork() bool {
	return p.checksRoot || p.checksRoster || p.disables || len(p.batch) > 0
}

// Query returns what to ask etcd, or nil if there is no need.
func (p *Plan) Query() *etcd.AuthQuery {
	// Turning auth on leaves the revision as it is.
	atRest := !p.hasWork() && p.known.Enabled && p.in.Revision == p.known.Revision
	if !p.isInCharge() || !p.in.CanAsk || atRest {
		return nil
	}
	query := &etcd.AuthQuery{Expected: new(p.known.AuthState), Lists: p.hasWork()}
	if p.checksRoot {
		query.Accounts = append(query.Accounts, etcd.AccountQuery{User: root, Password: p.in.Root.Password})
	}
	for _, u := range p.batch {
		query.Accounts = append(query.Accounts, etcd.AccountQuery{User: u.name, Role: u.role(), Password: u.password})
	}
	return query
}

// Sequence is calls to make in order, up to the first that fails. Sequences do not depend on each other.
type Sequence struct {
	// Purpose says what they are to do, such as "remove app".
	Purpose string
	Changes []etcd.Change
}

// Changes takes etcd's answer to the Query.
func (p *Plan) Changes(view *etcd.AuthView) (sequences []Sequence) {
	if view.AuthState != p.known.AuthState {
		return nil
	}
	add := func(purpose string, changes ...etcd.Change) {
		if len(changes) > 0 {
			sequences = append(sequences, Sequence{purpose, changes})
		}
	}
	if p.checksRoot && !p.in.rootIsTaken(view) {
		add("set up root and auth", p.in.rootChanges(view, p.in.RootCredentials)...)
	}
	if p.disables {
		add("turn auth off", etcd.Change{Kind: etcd.DisableAuth})
	}
	for _, u := range p.batch {
		if !u.isTaken(view) {
			add("set up "+u.name, u.changes(view)...)
		}
	}
	if p.checksRoster {
		leftovers := p.leftovers(view)
		for _, name := range leftovers[:min(len(leftovers), usersPerSync)] {
			add("remove "+name, removal(view, name)...)
		}
	}
	return sequences
}

// leftovers names the users that the hook has made and no longer declares, of which etcd still has something.
func (p *Plan) leftovers(view *etcd.AuthView) []string {
	found := map[string]bool{}
	for role := range view.Roles {
		if name, isOurs := strings.CutPrefix(role, RolePrefix); isOurs {
			found[name] = true
		}
	}
	for name, secret := range p.in.Secrets {
		if view.Users[name] && !secret.Terminating() {
			found[name] = true
		}
	}
	for _, u := range p.users {
		delete(found, u.name)
	}
	delete(found, root)
	return slices.Sorted(maps.Keys(found))
}

func removal(view *etcd.AuthView, name string) (changes []etcd.Change) {
	if view.Users[name] {
		changes = append(changes, etcd.Change{Kind: etcd.DeleteUser, User: name})
	}
	if view.Roles[RolePrefix+name] {
		changes = append(changes, etcd.Change{Kind: etcd.DeleteRole, Role: RolePrefix + name})
	}
	return changes
}
