package sync

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
	"github.com/etcd-hook/etcd-hook/sync/state"
)

// parent has one field set.
type parent struct {
	cluster  *v1alpha1.EtcdCluster
	snapshot *v1alpha1.EtcdSnapshot
}

func (p parent) meta() *metav1.ObjectMeta {
	if p.snapshot != nil {
		return &p.snapshot.ObjectMeta
	}
	return &p.cluster.ObjectMeta
}

func decodeParent(raw jsontext.Value) (parent, error) {
	if raw.Kind() != '{' {
		return parent{}, mc.Refuse(http.StatusBadRequest, "the request has no parent object")
	}
	// The kinds share no field of different types, so the usual one is tried without looking first.
	p := parent{cluster: &v1alpha1.EtcdCluster{}}
	err := mc.Decode(raw, p.cluster)
	kind := p.cluster.TypeMeta
	if err == nil && kind.Kind == v1alpha1.KindSnapshot {
		p = parent{snapshot: &v1alpha1.EtcdSnapshot{}}
		err = mc.Decode(raw, p.snapshot)
	}
	if err != nil {
		return parent{}, mc.Refuse(http.StatusBadRequest, "in the parent, %v", err)
	}
	knownKind := kind.Kind == v1alpha1.KindCluster || kind.Kind == v1alpha1.KindSnapshot
	if kind.APIVersion != v1alpha1.APIVersion || !knownKind {
		return parent{}, mc.Refuse(http.StatusUnprocessableEntity,
			"the parent is kind %q of %q; this hook serves EtcdCluster and EtcdSnapshot of %s",
			kind.Kind, kind.APIVersion, v1alpha1.APIVersion)
	}
	p.meta().Namespace = cmp.Or(p.meta().Namespace, metav1.NamespaceDefault)
	if p.cluster != nil {
		p.cluster.Spec.Default()
	}
	if fault := p.fault(); fault != "" {
		return parent{}, mc.Refuse(http.StatusUnprocessableEntity, "the parent is invalid: %s", fault)
	}
	return p, nil
}

// fault checks only what the hook cannot work without. The CRD has the full rules.
func (p parent) fault() string {
	if len(validation.IsDNS1123Label(p.meta().Namespace)) > 0 {
		return "metadata.namespace is not a valid name"
	}
	if snapshot := p.snapshot; snapshot != nil {
		if snapshot.Name == "" || snapshot.Spec.ClusterRef.Name == "" || !snapshot.Spec.Destination.Valid() {
			return "an EtcdSnapshot needs metadata.name, spec.clusterRef.name, " +
				"and one of s3 and pvc in spec.destination"
		}
		return ""
	}
	spec := &p.cluster.Spec
	switch {
	case len(validation.IsDNS1035Label(p.cluster.Name)) > 0 || p.cluster.Name == children.RetainerNamespace:
		return fmt.Sprintf("metadata.name %q must be a DNS label other than %s", p.cluster.Name,
			children.RetainerNamespace)
	case !state.IsSupported(etcd.ParseVersion(spec.Version)):
		return fmt.Sprintf("spec.version %q must be a full version of etcd 3.5, 3.6 or 3.7, such as 3.6.17",
			spec.Version)
	case *spec.Replicas < 0 || *spec.Replicas > v1alpha1.MaxReplicas:
		return fmt.Sprintf("spec.replicas must be from 0 to %d", v1alpha1.MaxReplicas)
	case spec.InMemory() && (*spec.Replicas < 3 || spec.Bootstrap != nil):
		return "storage.medium Memory needs 3 or more replicas, and no bootstrap"
	case len(validation.IsDNS1123Subdomain(spec.ClusterDomain)) > 0:
		return "spec.clusterDomain is not a DNS name"
	case spec.TLS.Disabled && (spec.Auth.Enabled || spec.ClientService.External()):
		return "spec.auth needs TLS, and so does a spec.clientService that can be reached from outside"
	case mostKeys(&spec.AdditionalMetadata) > maxKeys:
		return fmt.Sprintf("a map in spec.additionalMetadata is over the limit of %d keys", maxKeys)
	case spec.Backup != nil && !spec.Backup.Destination.Valid(),
		spec.Bootstrap != nil && !spec.Bootstrap.Restore.Source.Valid():
		return "a backup destination or restore source needs exactly one of s3, gcs, azure and pvc"
	}
	return cmp.Or(authFault(&spec.Auth), extraArgsFault(spec.Options.ExtraArgs))
}

func authFault(auth *v1alpha1.Auth) string {
	if !auth.Enabled && (len(auth.Users) > 0 || auth.PlainTextClients) {
		return "spec.auth.users and plainTextClients need spec.auth.enabled"
	}
	if len(auth.Users) > v1alpha1.MaxUsers {
		return fmt.Sprintf("spec.auth.users is over the limit of %d", v1alpha1.MaxUsers)
	}
	used := map[string]bool{v1alpha1.RootUser: true}
	for _, user := range auth.Users {
		if used[user.Name] || len(validation.IsDNS1123Subdomain(user.Name)) > 0 {
			return fmt.Sprintf("the user %.70q needs a name of its own, which can be part of a Secret's", user.Name)
		}
		keys := max(len(user.SecretMetadata.Labels), len(user.SecretMetadata.Annotations))
		if used[user.Name] = true; max(len(user.Access), keys) > maxPerUser {
			return fmt.Sprintf("the access or secretMetadata of user %s is over the limit of %d", user.Name, maxPerUser)
		}
	}
	return ""
}

func extraArgsFault(flags map[string]v1alpha1.FlagValue) string {
	for name := range flags {
		if v1alpha1.OwnedFlags.MatchString(name) || len(validation.IsValidLabelValue(name)) > 0 || name == "" {
			return fmt.Sprintf("spec.options.extraArgs cannot have the flag %.80q", name)
		}
	}
	return ""
}

// maxPerUser is the CRD's limit for a user's access, labels and annotations.
const maxPerUser = 32

// maxKeys is the CRD's limit for each map of labels or annotations. Every child gets its own copy of them.
const maxKeys = 512

func mostKeys(all *v1alpha1.AdditionalMetadata) int {
	most := 0
	for _, keys := range []v1alpha1.Metadata{
		all.Metadata, all.Pods, all.VolumeClaims, all.ClientService, all.PlainService, all.PeerService,
		all.Members, all.PodDisruptionBudget, all.ServiceAccount, all.Secrets, all.ClientSecret, all.Snapshots,
	} {
		most = max(most, len(keys.Labels), len(keys.Annotations))
	}
	return most
}

// checkObjects refuses a request that a 200 could do harm to.
func checkObjects(namespace string, request *Request) error {
	unknown := request.Children.Unknown
	maps.DeleteFunc(unknown, func(_ string, group map[string]mc.Ignored) bool { return len(group) == 0 })
	if len(unknown) > 0 {
		return mc.Refuse(http.StatusUnprocessableEntity, "the request has children of a kind that this hook does "+
			"not know, and an answer would delete them: %s",
			strings.Join(slices.Sorted(maps.Keys(unknown)), ", "))
	}
	for _, object := range append(request.Children.Namespaced(), request.Related.Namespaced()...) {
		if object.Namespace != namespace && object.Namespace != "" {
			return mc.Refuse(http.StatusUnprocessableEntity,
				"the request has %s/%s, which is not in the parent's namespace", object.Namespace, object.Name)
		}
	}
	for _, child := range request.Children.Namespaced() {
		if child.ServerSideApplied() {
			return mc.Refuse(http.StatusConflict, "Metacontroller runs with --apply-strategy=server-side-apply, "+
				"under which a stale answer could overwrite a CA or found a cluster twice, so nothing is changed. "+
				"Run a second Metacontroller with the default strategy, "+
				"and divide the controllers with --target-label-selector: see docs/install.md")
		}
	}
	return nil
}
