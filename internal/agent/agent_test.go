package agent

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"filippo.io/age"
	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
	pb "go.etcd.io/etcd/api/v3/etcdserverpb"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/database"
	"github.com/etcd-hook/etcd-hook/internal/etcd/etcdtest"
	"github.com/etcd-hook/etcd-hook/internal/must"
	"github.com/etcd-hook/etcd-hook/internal/pki"
	"github.com/etcd-hook/etcd-hook/internal/space"
	"github.com/etcd-hook/etcd-hook/internal/store"
	"github.com/etcd-hook/etcd-hook/internal/task"
)

// rig is an agent with a real etcd and one destination.
type rig struct {
	*testing.T
	agent    Agent
	member   *etcdtest.Member
	location v1alpha1.Location
	files    store.Store
	env      map[string]string
}

func onBothStores(t *testing.T, test func(rig)) {
	for _, kind := range []string{"pvc", "s3"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			r := rig{
				T: t, member: etcdtest.New(t, "a"), env: map[string]string{
					task.AccessKeyID: "id", task.SecretAccessKey: "secret\n",
				},
			}
			_, tlsDir := r.member.Secure(t)
			r.member.Start(t)
			r.agent = Agent{
				SnapshotsDir: t.TempDir(), VolumeDir: t.TempDir(), RootTLSDir: tlsDir,
				Getenv: func(name string) string { return r.env[name] },
			}
			r.location.PVC = &v1alpha1.PVCLocation{ClaimName: "backups"}
			if kind == "s3" {
				backend := s3mem.New()
				must.Do(backend.CreateBucket("backups"))
				server := httptest.NewTLSServer(gofakes3.New(backend).Server())
				t.Cleanup(server.Close)
				r.env[task.S3CA] = string(pki.Bundle{server.Certificate()}.PEM())
				r.location = v1alpha1.Location{S3: &v1alpha1.S3Location{
					Endpoint: server.URL, Bucket: "backups", Region: "test", ForcePathStyle: true,
					CredentialsSecretRef: &v1alpha1.NameRef{Name: "s3"},
				}}
			}
			r.files = must.Get(store.New(r.location, r.agent.SnapshotsDir, r.agent.Getenv))
			test(r)
		})
	}
}

func (r rig) run(work task.Task) ([]byte, error) {
	r.env[task.Variable] = string(must.Get(json.Marshal(work)))
	return r.agent.Run(r.Context())
}

func (r rig) save(file string, keep int) (saved task.Saved) {
	report := must.Get(r.run(task.Task{
		Save: &task.Save{Endpoint: "https://" + r.member.Address, Destination: r.location, File: file, Keep: keep},
	}))
	must.Do(json.Unmarshal(report, &saved))
	return saved
}

func (r rig) fetch(path string, latest bool) error {
	return r.fetchAs(path, task.Fetch{Restore: v1alpha1.Restore{Latest: latest}, Budget: space.Budget{Quota: 1 << 30}})
}

func (r rig) fetchAs(path string, work task.Fetch) error {
	if r.location.S3 != nil {
		r.location.S3.Key = v1alpha1.RelativePath(path)
	} else {
		r.location.PVC.SubPath = v1alpha1.RelativePath(path)
	}
	work.Source = r.location
	_, err := r.run(task.Task{Fetch: &work})
	return err
}

func (r rig) put(name string, data []byte) {
	must.Do(r.files.Put(r.Context(), name, bytes.NewReader(data)))
}

func (r rig) staged() []byte {
	data, _ := os.ReadFile(filepath.Join(r.agent.VolumeDir, task.StagingSnapshot))
	return data
}

func (r rig) wantError(err error, text string) {
	r.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		r.Errorf("got %v, want an error with %q", err, text)
	}
}

// withChecksum makes anything pass for a snapshot.
func withChecksum(body []byte) []byte {
	sum := sha256.Sum256(body)
	return slices.Concat(body, sum[:])
}

func TestASnapshotIsTakenOnceAndComesBackWhole(t *testing.T) {
	onBothStores(t, func(r rig) {
		for i := range 20 { // More than one part of an upload.
			must.Get(r.member.Client().Put(r.Context(), fmt.Sprint(i), strings.Repeat("x", 1<<20)))
		}
		first := r.save("a b/first.db", 0).Artifact
		must.Do(r.fetch("/a b/first.db", false))
		want := v1alpha1.Artifact{
			URI: first.URI, SizeBytes: int64(len(r.staged())),
			Checksum: fmt.Sprintf("sha256:%x", sha256.Sum256(r.staged())), Revision: 21,
		}
		if first != want || !strings.HasSuffix(first.URI, "://backups/a b/first.db") || first.SizeBytes < 20<<20 {
			r.Errorf("got %+v, want %+v", first, want)
		}
		must.Get(r.member.Client().Put(r.Context(), "later", "x"))
		if again := r.save("a b/first.db", 0).Artifact; again.Checksum != first.Checksum {
			r.Error("the snapshot was taken again")
		}
	})
}

func TestADamagedStreamNeverBecomesAFile(t *testing.T) {
	onBothStores(t, func(r rig) {
		for _, size := range []int{4096, 17 << 20} {
			whole := withChecksum(make([]byte, size))
			flipped := slices.Clone(whole)
			flipped[100]++
			for _, stream := range [][]byte{flipped, whole[:size/2], whole[:len(whole)-1]} {
				r.wantError(r.files.Put(r.Context(), "d/x.db", database.Verify(bytes.NewReader(stream))),
					"truncated or corrupt")
			}
		}
		if names := must.Get(r.files.List(r.Context(), "d")); len(names) > 0 {
			r.Errorf("left behind: %v", names)
		}
	})
}

func TestABadSnapshotIsNeverStaged(t *testing.T) {
	onBothStores(t, func(r rig) {
		r.put("d/short.db", withChecksum(make([]byte, 4096))[:2000])
		r.put("d/empty.db", nil)
		r.wantError(r.fetch("d/short.db", false), "truncated or corrupt")
		r.wantError(r.fetch("d/empty.db", false), "truncated or corrupt")
		r.wantError(r.fetch("d/absent.db", false), "d/absent.db does not exist")
		r.wantError(r.fetch("d", true), "no scheduled snapshot")
		r.wantError(r.fetch("nowhere", true), "no scheduled snapshot")
		r.put("d/large.db", withChecksum(make([]byte, 2<<20)))
		r.wantError(r.fetchAs("d/large.db", task.Fetch{Budget: space.Budget{Quota: 2 << 20}}),
			"would fill the quota of 2Mi and block writes; set storage.size")
		if r.staged() != nil {
			r.Error("a file was staged")
		}
	})
}

func TestRetentionAndLatest(t *testing.T) {
	onBothStores(t, func(r rig) {
		at := func(hour int, uid string) string {
			return task.Scheduled{Time: time.Date(2030, 1, 1, hour, 0, 0, 0, time.UTC), ClusterUID: uid}.Name()
		}
		for _, name := range []string{at(0, "earlier"), at(1, "mine"), at(2, "mine"), at(3, "mine"), at(9, "mine"),
			"manual-1.db", "below/" + at(1, "mine")} {
			r.put("d/"+name, withChecksum([]byte(name)))
		}
		if saved := r.save("d/"+at(4, "mine"), 2); saved.RetentionError != "" {
			r.Error(saved.RetentionError)
		}
		want := []string{"below", "manual-1.db", at(0, "earlier"), at(3, "mine"), at(4, "mine"), at(9, "mine")}
		var got []string
		for _, file := range must.Get(r.files.List(r.Context(), "d")) {
			got = append(got, file.Name)
		}
		if !slices.Equal(got, want) || len(must.Get(r.files.List(r.Context(), "d/below"))) != 1 {
			r.Errorf("got %v, want %v", got, want)
		}
		r.wantError(r.fetch("d/", true), "2 clusters have written")
		r.wantError(r.fetch("d/", true),
			"mine (newest 2030-01-01T09:00:00Z, 64 bytes), earlier (newest 2030-01-01T00:00:00Z, 67 bytes)")
		of := func(uid string) error {
			return r.fetchAs("d/", task.Fetch{
				Restore: v1alpha1.Restore{Latest: true, ClusterID: uid}, Budget: space.Budget{Quota: 1 << 20},
			})
		}
		r.wantError(of("absent"), `no snapshot of cluster "absent"`)
		for uid, newest := range map[string]int{"mine": 9, "earlier": 0} {
			if must.Do(of(uid)); !bytes.HasPrefix(r.staged(), []byte(at(newest, uid))) {
				r.Errorf("latest is not the newest of %s", uid)
			}
		}
		if must.Do(r.fetch("d/below", true)); !bytes.HasPrefix(r.staged(), []byte("below/")) {
			r.Error("the one cluster of a folder needs no ID")
		}
	})
}

func TestAPackedSnapshotOpensOnlyWithItsKey(t *testing.T) {
	onBothStores(t, func(r rig) {
		const name, marker = "d/first.db.zst.age", "the marker"
		must.Get(r.member.Client().Put(r.Context(), "key", marker))
		key := must.Get(age.GenerateX25519Identity()).String()
		r.env[task.KeyVariable] = "# created: today\r\n" + key + "\r\n"
		first := r.save(name, 0).Artifact
		file := must.Get(r.files.Open(r.Context(), name))
		defer func() { _ = file.Close() }()
		stored := must.Get(io.ReadAll(file))
		if bytes.Contains(stored, []byte(marker)) || first.Checksum != fmt.Sprintf("sha256:%x", sha256.Sum256(stored)) {
			r.Errorf("the file is not encrypted, or is not %+v", first)
		}
		if again := r.save(name, 0).Artifact; again.Checksum != first.Checksum {
			r.Errorf("verifying it gives %+v", again)
		}
		other := must.Get(age.GenerateX25519Identity()).String()
		refusals := map[string]string{other: "the key is wrong", "": "no key", "secret": "no age identity"}
		for text, want := range refusals {
			r.env[task.KeyVariable] = text
			r.wantError(r.fetch(name, false), want)
		}
		r.env[task.KeyVariable] = other + "\n" + key
		if must.Do(r.fetch(name, false)); !bytes.Contains(r.staged(), []byte(marker)) {
			r.Error("an older key does not open it")
		}
	})
}

func TestOnlyAnEmptyFolderGivesAnEmptyCluster(t *testing.T) {
	onBothStores(t, func(r rig) {
		optional := task.Fetch{
			Restore: v1alpha1.Restore{Latest: true, Optional: true}, Budget: space.Budget{Quota: 1 << 30},
		}
		must.Do(r.fetchAs("new", optional))
		client := etcdtest.Restore(r.T, filepath.Join(r.agent.VolumeDir, task.StagingSnapshot)).Client()
		if put := must.Get(client.Put(r.Context(), "a", "b")); put.Header.Revision != 2 {
			r.Errorf("the first write has revision %d", put.Header.Revision)
		}
		r.put("manual/first-1.db", withChecksum([]byte("data")))
		r.wantError(r.fetchAs("manual", optional), "only other files")
		r.put("prefix/namespace/cluster/file", nil)
		r.wantError(r.fetchAs("prefix", optional), "only other files, such as namespace")
		if r.fetchAs("manual/first-1.db", optional) == nil {
			r.Error("a file is taken for an empty folder")
		}
		if r.location.S3 != nil {
			r.location.S3.Bucket = "absent"
		} else {
			must.Do(os.WriteFile(filepath.Join(r.agent.SnapshotsDir, "new"), nil, 0o600))
		}
		r.wantError(r.fetchAs("new", optional), "cannot list")
	})
}

func TestDefragmentLeavesALeaderAlone(t *testing.T) {
	member := etcdtest.New(t, "a").Start(t)
	work := task.Defragment{Endpoint: "http://" + member.Address}
	if err := (Agent{}).defragment(t.Context(), work); err == nil || !strings.Contains(err.Error(), "leader") {
		t.Errorf("got %v", err)
	}
	work.EvenLeader = true
	must.Do(Agent{}.defragment(t.Context(), work))
}

func TestDefragmentLeavesASnapshotAlone(t *testing.T) {
	member := etcdtest.New(t, "a")
	_, tlsDir := member.Secure(t)
	member.Start(t)
	for i := range 30 { // More than the buffers between the two ends take.
		must.Get(member.Client().Put(t.Context(), fmt.Sprint(i), strings.Repeat("x", 1<<20)))
	}
	agent, work := Agent{RootTLSDir: tlsDir}, task.Defragment{Endpoint: "https://" + member.Address, EvenLeader: true}
	conn := must.Get(agent.dial(work.Endpoint))
	defer func() { _ = conn.Close() }()
	must.Get(must.Get(pb.NewMaintenanceClient(conn).Snapshot(t.Context(), &pb.SnapshotRequest{})).Recv())
	err := agent.defragment(t.Context(), work)
	if err == nil || !strings.Contains(err.Error(), "streaming a snapshot") {
		t.Errorf("got %v", err)
	}
}
