package agent

import (
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/internal/etcd/etcdtest"
	"github.com/etcd-hook/etcd-hook/internal/must"
	"github.com/etcd-hook/etcd-hook/internal/task"
)

func TestThePlainPortAdmitsOnlyUsers(t *testing.T) {
	member, keyFile := etcdtest.New(t, "a"), filepath.Join(t.TempDir(), "token.key")
	must.Do(os.WriteFile(keyFile, []byte("key"), 0o600))
	member.Config.AuthToken = "jwt,sign-method=HS256,ttl=1h,priv-key=" + keyFile
	member.Config.EnableGRPCGateway = true
	member.Secure(t)
	member.Start(t)
	files, address := member.Config.ClientTLSInfo, etcdtest.FreeAddress(t)
	go func() {
		_ = servePlain(t.Context(), task.PlainProxy{
			Listen: address, Etcd: member.Address,
			CertFile: files.CertFile, KeyFile: files.KeyFile, TokenKeyFile: keyFile,
		})
	}()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	post := func(path, token, body string) string {
		request := must.Get(http.NewRequestWithContext(ctx, http.MethodPost, "http://"+address+path,
			strings.NewReader(body)))
		if token != "" {
			request.Header.Set("Authorization", token)
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return err.Error()
		}
		defer func() { _ = response.Body.Close() }()
		return string(must.Get(io.ReadAll(response.Body)))
	}
	for strings.Contains(post("/", "", ""), "refused") && ctx.Err() == nil {
		time.Sleep(10 * time.Millisecond)
	}
	wantNoStranger := func(when string) {
		paths := []string{"/v3/kv/put", "/v3/lease/grant", "/v3/cluster/member/list", "/version/../metrics"}
		for _, path := range paths {
			got := post(path, "", `{"key":"YQ=="}`) + post(path, "eyJhbGciOiJub25lIn0.eyJ1c2VybmFtZSI6InJvb3QifQ.", "{}")
			if !strings.Contains(got, "user name is empty") || !strings.Contains(got, "invalid auth token") {
				t.Errorf("%s, %s answers: %s", when, path, got)
			}
		}
		conn := must.Get(etcd.Dial(address, "", nil))
		defer func() { _ = conn.Close() }()
		if _, err := pb.NewKVClient(conn).Put(ctx, &pb.PutRequest{Key: []byte("a")}); err == nil ||
			!strings.Contains(err.Error(), "user name is empty") {
			t.Errorf("%s, a put gives: %v", when, err)
		}
	}
	wantNoStranger("with auth off")
	admin := member.Client()
	must.Get(admin.UserAdd(ctx, "root", "secret"))
	must.Get(admin.UserGrantRole(ctx, "root", "root"))
	must.Get(admin.AuthEnable(ctx))
	wantNoStranger("with auth on")

	_, token, _ := strings.Cut(post("/v3/auth/authenticate", "", `{"name":"root","password":"secret"}`), `"token":"`)
	if got := post("/v3/kv/put", strings.TrimRight(token, "\"}\n"), `{"key":"YQ=="}`); !strings.Contains(got, "revision") {
		t.Errorf("the gateway answers: %s", got)
	}

	client := must.Get(clientv3.New(clientv3.Config{
		Endpoints: []string{address}, Username: "root", Password: "secret", Logger: zap.NewNop(),
	}))
	defer func() { _ = client.Close() }()
	watch := client.Watch(ctx, "watched", clientv3.WithCreatedNotify())
	<-watch
	member.Stop() // A watch must outlast its member's restart.
	member.Start(t)
	must.Get(client.Put(ctx, "watched", "value"))
	if answer := <-watch; len(answer.Events) != 1 {
		t.Errorf("the watch gives %+v: %v", answer, answer.Err())
	}
}
