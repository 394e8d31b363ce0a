package store

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/etcd/etcdtest"
	"github.com/etcd-hook/etcd-hook/internal/must"
	"github.com/etcd-hook/etcd-hook/internal/task"
)

var fromSecret = &v1alpha1.NameRef{Name: "keys"}

// checkContract takes a store whose bucket is empty, and one whose bucket does not exist, or nil.
func checkContract(t *testing.T, files, absent Store) {
	ctx, content := t.Context(), make([]byte, partSize+1000)
	must.Get(rand.Read(content))
	want := []File{
		{Name: "a b+c%20?#é", Size: 3}, {Name: "empty"}, {Name: "large", Size: partSize + 1000},
		{Name: "one part", Size: partSize},
	}
	for _, file := range want {
		name := "the folder/" + file.Name
		must.Succeed(0, files.Put(ctx, name, bytes.NewReader(content[:file.Size])))(t)
		data := must.Succeed(files.Open(ctx, name))(t)
		if got := must.Get(io.ReadAll(data)); !bytes.Equal(got, content[:file.Size]) || data.Close() != nil {
			t.Errorf("%s comes back with other contents, of %d bytes", name, len(got))
		}
		broken := io.MultiReader(bytes.NewReader(content[:file.Size]), iotest.ErrReader(io.ErrUnexpectedEOF))
		if files.Put(ctx, name+" that breaks off", broken) == nil {
			t.Errorf("a stream that breaks off after %d bytes is stored", file.Size)
		}
	}
	for _, other := range []string{"the folder/subfolder/file", "the folder too/file"} {
		must.Do(files.Put(ctx, other, strings.NewReader("x")))
	}
	want = append(want, File{Name: "subfolder", IsFolder: true})
	if got := must.Succeed(files.List(ctx, "the folder"))(t); !slices.Equal(got, want) {
		t.Errorf("the folder has %v", got)
	}
	for range 2 {
		must.Succeed(0, files.Delete(ctx, "the folder/large"))(t)
	}
	if _, err := files.Open(ctx, "the folder/large"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("opening a deleted file gives: %v", err)
	}
	if got, err := files.List(ctx, "no folder"); err != nil || len(got) > 0 {
		t.Errorf("a folder that does not exist has %v: %v", got, err)
	}
	if absent != nil {
		if _, err := absent.List(ctx, "the folder"); err == nil {
			t.Error("a bucket that does not exist is taken for empty")
		}
	}
}

func open(t *testing.T, location v1alpha1.Location, env map[string]string) Store {
	return must.Succeed(New(location, "", func(name string) string { return env[name] + "\n" }))(t)
}

// emulate runs a program on a loopback port, which takes the place of PORT in its arguments, and returns its URL.
func emulate(t *testing.T, env []string, program string, args ...string) string {
	if _, err := exec.LookPath(program); err != nil {
		t.Skip(program + " is not installed")
	}
	t.Parallel()
	address := etcdtest.FreeAddress(t)
	_, port, _ := net.SplitHostPort(address)
	args[slices.Index(args, "PORT")] = port
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir, command.Env = t.TempDir(), append(command.Environ(), env...)
	must.Do(command.Start())
	t.Cleanup(func() { _ = command.Wait() })
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", address); err == nil {
			_ = conn.Close()
			break
		}
	}
	return "http://" + address
}

func TestAFolder(t *testing.T) { checkContract(t, must.Get(NewFolder(t.TempDir(), "")), nil) }

func TestS3(t *testing.T) {
	backend := s3mem.New()
	must.Do(backend.CreateBucket("backups"))
	server := httptest.NewServer(gofakes3.New(backend).Server())
	defer server.Close()
	at := func(bucket string) Store {
		return open(t, v1alpha1.Location{S3: &v1alpha1.S3Location{
			Endpoint: server.URL, Bucket: bucket, Region: "test", ForcePathStyle: true,
			CredentialsSecretRef: fromSecret,
		}}, map[string]string{task.AccessKeyID: "id", task.SecretAccessKey: "secret"})
	}
	checkContract(t, at("backups"), at("absent"))
}

func TestAzure(t *testing.T) {
	key := base64.StdEncoding.EncodeToString([]byte(rand.Text()))
	endpoint := emulate(t, []string{"AZURITE_ACCOUNTS=tester:" + key}, "azurite-blob", "--blobHost", "127.0.0.1",
		"--blobPort", "PORT", "--silent", "--skipApiVersionCheck", "--disableTelemetry")
	at := func(container, key string) Store {
		return open(t, v1alpha1.Location{Azure: &v1alpha1.AzureLocation{
			Endpoint: endpoint + "/tester", Container: container, CredentialsSecretRef: fromSecret,
		}}, map[string]string{task.AzureAccount: "tester", task.AzureKey: key})
	}
	files := at("backups", key)
	must.Succeed(files.(azureContainer).client.Create(t.Context(), nil))(t)
	checkContract(t, files, at("absent", key))
	if _, err := at("backups", "b3RoZXI=").List(t.Context(), ""); err == nil || !strings.Contains(err.Error(), "403") {
		t.Errorf("a wrong key gives: %v", err)
	}
}

func TestGoogle(t *testing.T) {
	endpoint := emulate(t, nil, "fake-gcs-server", "-scheme", "http", "-host", "127.0.0.1", "-port", "PORT",
		"-backend", "memory")
	tokens := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"access_token":"token","expires_in":3600}`)
	}))
	defer tokens.Close()
	key := x509.MarshalPKCS1PrivateKey(must.Get(rsa.GenerateKey(rand.Reader, 2048)))
	account := must.Get(json.Marshal(map[string]string{
		"type": "service_account", "token_uri": tokens.URL,
		"private_key": string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: key})),
	}))
	at := func(bucket string) Store {
		return open(t, v1alpha1.Location{GCS: &v1alpha1.GCSLocation{
			Endpoint: endpoint, Bucket: bucket, CredentialsSecretRef: fromSecret,
		}}, map[string]string{task.GoogleCredentials: string(account)})
	}
	files := at("backups")
	_, _, err := files.(googleBucket).send(t.Context(), http.MethodPost, "/storage/v1/b?project=test",
		http.Header{"Content-Type": {"application/json"}}, strings.NewReader(`{"name":"backups"}`))
	must.Succeed(0, err)(t)
	checkContract(t, files, at("absent"))
}
