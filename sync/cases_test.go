package sync

import (
	"bytes"
	"strings"
	"testing"
)

func TestAMemberWhosePeerURLWasChangedKeepsItsData(t *testing.T) {
	request, client := loadCase("converged")
	client.view.Members[0].PeerURL = "http://127.0.0.1:2380"
	delete(client.view.Reports, "demo-0")
	wantText(t, newRig(client).post("/sync", request).Body.String(),
		`"PersistentVolumeClaim","metadata":{"name":"demo-0"`, `"Pod","metadata":{"name":"demo-0"`,
		`"reason":"UnknownMember"`)
}

func TestARequestThatNamesNothingIsReported(t *testing.T) {
	for annotation, reason := range map[string]string{
		`"etcdhook.io/replace":"1"`:                "InvalidRequest",
		`"etcdhook.io/replace":"demo-7"`:           "InvalidRequest",
		`"etcdhook.io/rotate-ca":"true"`:           "InvalidRequest",
		`"etcdhook.io/replace":"00112233445566aa"`: "None",
	} {
		_, client := loadCase("converged")
		request := bytes.Replace(requestFor(anyVersion+`,"tls":{"disabled":true}`, ""), []byte(`"namespace":"a"`),
			[]byte(`"namespace":"example","annotations":{`+annotation+`}`), 1)
		client.view.Quorum = false
		got := newRig(client).post("/sync", request).Body.String()
		if strings.Contains(got, "The annotation etcdhook.io/") != (reason == "InvalidRequest") {
			t.Errorf("%s: %s", annotation, got)
		}
	}
}
