package access

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/children/naming"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/sync/message"
)

// How soon to go on with work that is left, and to try again after a failure.
const (
	goOnAfter  = 20 * time.Millisecond
	retryAfter = 2 * time.Second
)

// mostFaults keeps a message readable.
const mostFaults = 5

// fewSecrets take no longer to write than the other objects of a cluster.
const fewSecrets = 16

// Outcome is what came of a sync's calls to etcd. The zero value means that there were none.
type Outcome struct {
	// Made has the sequences as far as they succeeded.
	Made []Sequence
	// View is the answer to the Query after any changes, or nil if there was none.
	View *etcd.AuthView
	Err  error
}

// Text says what was done, for the log and for status.
func (o Outcome) Text() string {
	var purposes []string
	for _, sequence := range o.Made {
		purposes = append(purposes, sequence.Purpose)
	}
	return "Changing etcd's users, to " + message.List(purposes) + "."
}

// Result is what the rest of a sync needs to know of users.
type Result struct {
	// Status and Condition are nil unless the hook is in charge of auth.
	Status          *v1alpha1.AccessStatus
	RootCredentials string
	Condition       *metav1.Condition
	// Problem is set if only a person can get all users applied.
	Problem *message.Problem
	Secrets []Secret
	// relabelLater lets an edit reach the cluster's other objects one sync before the Secrets. Metacontroller writes
	// one object at a time, in any order, so a hundred Secrets would hold a Pod's new label up for a second.
	relabelLater bool
	// ResyncAfter is zero if the hook has nothing to wait for in etcd.
	ResyncAfter time.Duration
}

// Secret is a user's Secret, and the keys that are to be written.
type Secret struct {
	User    string
	Changes map[string]string
}

// Declare adds the Secrets to an answer.
func (r *Result) Declare(set *children.Set) {
	for _, secret := range r.Secrets {
		set.UserSecret(secret.User, secret.Changes, r.relabelLater)
	}
}

// Preview returns the Result of a cluster that is up, without any key or password.
func Preview(spec v1alpha1.Auth) (r Result) {
	for _, u := range spec.Users {
		r.Secrets = append(r.Secrets, Secret{User: u.Name})
	}
	return r
}

// Result ends the plan.
func (p *Plan) Result(outcome Outcome) Result {
	if !p.isInCharge() {
		return Result{}
	}
	r := Result{RootCredentials: p.in.RootCredentials}
	if outcome.View != nil {
		p.learn(outcome)
	}
	known := &p.known
	isSeenOff := outcome.View != nil && !known.Enabled
	if !p.in.Spec.Enabled && isSeenOff && known.holds(p.rosterDigest) {
		return Result{}
	}
	if known.holds(p.rootDigest) {
		r.RootCredentials = p.in.Root.Version
	}
	p.pickWork()
	r.Status = &v1alpha1.AccessStatus{
		Revision: known.Revision, Enabled: known.Enabled, Taken: known.taken,
		Retrying: len(p.batch) > 0 && (known.retrying || outcome.Err != nil),
		Verified: strings.Join(known.verified, " "), Unverified: strings.Join(known.unverified, " "),
	}
	switch r.relabelLater = p.in.JustEdited && len(p.in.Secrets) > fewSecrets; {
	case r.relabelLater:
		r.ResyncAfter = goOnAfter
	case outcome.Err != nil:
		r.ResyncAfter = retryAfter
	case outcome.View != nil && p.hasWork():
		r.ResyncAfter = goOnAfter
	}
	var unwritten []string
	r.Secrets, unwritten = p.secrets()
	r.Problem = p.problem()
	r.Condition = new(p.condition(r.Problem, outcome.Err, unwritten))
	return r
}

// learn takes in what etcd has answered last. Only that proves a user right, and no call that succeeded.
func (p *Plan) learn(outcome Outcome) {
	view, known := outcome.View, &p.known
	asked, expected := view.AuthState == known.AuthState || len(outcome.Made) > 0, known.AuthState
	for _, sequence := range outcome.Made {
		for _, change := range sequence.Changes {
			expected = after(expected, change)
		}
	}
	if known.AuthState = view.AuthState; view.AuthState != expected {
		known.doubt()
	}
	if !asked {
		return
	}
	credentials := p.in.RootCredentials
	if outcome.Err == nil { // No login shows that a password was withdrawn.
		credentials = p.in.Root.Version
	}
	switch {
	case p.checksRoot && p.in.rootIsTaken(view):
		known.taken = append(known.taken, root)
	case p.checksRoot && len(p.in.rootChanges(view, credentials)) == 0:
		known.verify(p.rootDigest)
	}
	if p.checksRoster && len(p.leftovers(view)) == 0 {
		known.verify(p.rosterDigest)
	}
	for _, u := range p.batch {
		if u.isTaken(view) {
			known.taken = append(known.taken, u.name)
		} else if view.Enabled && len(u.changes(view)) == 0 {
			known.verify(u.digest)
		}
	}
	slices.Sort(known.taken)
}

// after returns the state that a change leads to.
func after(state etcd.AuthState, change etcd.Change) etcd.AuthState {
	if change.Kind == etcd.EnableAuth {
		return etcd.AuthState{Revision: state.Revision, Enabled: true}
	}
	return etcd.AuthState{Revision: state.Revision + 1, Enabled: state.Enabled && change.Kind != etcd.DisableAuth}
}

// secrets returns the Secrets that should exist, and names those that are not yet as they should be.
func (p *Plan) secrets() (secrets []Secret, unwritten []string) {
	declared := map[string]bool{}
	for _, u := range p.users {
		declared[u.name] = true
		certificate, issued := p.in.Certificates[u.name]
		changes := u.secretChanges(p.in.Names, certificate)
		// A certificate for a name that someone else has would give away that user's access.
		mayCreate := p.known.holds(u.digest) && issued && u.fault == ""
		// Metacontroller can take a key out of a Secret only by making it anew.
		hasOldPassword := !u.byPassword && u.secret.Get(naming.PasswordKey) != nil && mayCreate
		if (u.secret != nil || mayCreate) && !hasOldPassword {
			secrets = append(secrets, Secret{u.name, changes})
		}
		if changes != nil || hasOldPassword {
			unwritten = append(unwritten, p.in.Names.UserSecretName(u.name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.in.Secrets)) {
		if declared[name] {
			continue
		}
		if !p.known.holds(p.rosterDigest) { // It may be the only sign that the user is the hook's.
			secrets = append(secrets, Secret{User: name})
		}
		unwritten = append(unwritten, p.in.Names.UserSecretName(name))
	}
	return secrets, unwritten
}

// problem lists what only a person can mend.
func (p *Plan) problem() *message.Problem {
	if p.in.Root.Fault != "" {
		return &message.Problem{Reason: "InvalidCredentials", Message: p.in.Root.Fault}
	}
	if slices.Contains(p.known.taken, root) {
		return message.Problemf("InvalidCredentials", "etcd's user root was made without a password, and can never "+
			"get one. Remove spec.auth.rootCredentialsSecretRef.")
	}
	reason, sentences := "InvalidCredentials", []string{}
	if len(p.known.taken) > 0 {
		reason = "NameTaken"
		sentences = append(sentences, fmt.Sprintf("etcd has users of these names that the hook did not make, so they "+
			"are left as they are and get no Secret: %s. Choose other names, or delete them with etcdctl user delete.",
			message.List(p.known.taken)))
	}
	for _, u := range p.users {
		if u.fault != "" && len(sentences) < mostFaults {
			sentences = append(sentences, fmt.Sprintf("User %s cannot get its password. %s", u.name, u.fault))
		}
	}
	if len(sentences) == 0 {
		return nil
	}
	return &message.Problem{Reason: reason, Message: strings.Join(sentences, " ")}
}

func (p *Plan) condition(problem *message.Problem, failure error, unwritten []string) metav1.Condition {
	notYet := func(reason, format string, args ...any) metav1.Condition {
		return message.Condition(v1alpha1.AccessApplied, metav1.ConditionFalse, reason, fmt.Sprintf(format, args...))
	}
	var pending []string
	for _, u := range p.queue() {
		pending = append(pending, u.name)
	}
	slices.Sort(pending)
	if p.in.Spec.Enabled && !p.known.holds(p.rootDigest) {
		pending = slices.Insert(pending, 0, root)
	}
	if len(pending) == 0 && !p.known.holds(p.rosterDigest) {
		pending = []string{"the users that are no longer declared"}
	}
	switches := p.in.Spec.Enabled != p.known.Enabled
	switch {
	case problem != nil:
		return notYet(problem.Reason, "%s", problem.Message)
	case switches && p.in.Paused:
		return notYet("Paused", "Auth is not turned on or off while spec.paused is set.")
	case (switches || len(pending) > 0) && !p.in.CanAsk:
		return notYet("WaitingForQuorum", "Users are applied once etcd has a leader. See the Available condition.")
	case (switches || len(pending) > 0) && failure != nil:
		return notYet("Retrying", "Retrying after: %s.", message.Clip(failure.Error()))
	case len(pending) > 0:
		return notYet("Applying", "Checking and applying %s.", message.List(pending))
	case switches:
		return notYet("Applying", "Auth is turned off once no member serves clients without TLS.")
	case len(unwritten) > 0:
		return notYet("Applying", "Waiting for the Secrets %s. If this lasts, see the Degraded condition and the "+
			"SyncError events. With neither, another Secret has that name: delete it.", message.List(unwritten))
	case p.in.ForeignCA && len(p.users) > 0:
		return message.Condition(v1alpha1.AccessApplied, metav1.ConditionTrue, "Applied", "etcd's users are as "+
			"declared. The operator's certificate is from your CA, so each user needs a certificate from it too: "+
			"with the user's name as the common name, or with none for a password.")
	default:
		return message.Condition(v1alpha1.AccessApplied, metav1.ConditionTrue, "Applied",
			"etcd's users are as declared, and each has its Secret.")
	}
}
