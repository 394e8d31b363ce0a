package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/etcd-hook/etcd-hook/test/probe/history"
)

const (
	recordedPrefix = "recorded/"
	recordedKeys   = 4
	// lastValue tells the watcher that it has seen everything.
	lastValue = "last"
)

// record ENDPOINT has three clients read, write and swap a few keys until its input closes, while a fourth watches.
// Then it prints a history.Verdict.
func record(args []string) error {
	ctx, cancel := context.WithTimeout(context.Background(), longestRun)
	defer cancel()
	working, stop := context.WithCancel(ctx)
	defer stop()
	var events []history.Event
	var watcher, clients sync.WaitGroup
	watcher.Go(func() { events = watch(ctx, args[0]) })
	perClient := make([][]history.Operation, 3)
	for i := range perClient {
		clients.Go(func() { perClient[i] = operate(working, args[0], i) })
	}
	fmt.Println("recording")
	_, _ = io.Copy(io.Discard, os.Stdin)
	stop()
	clients.Wait()

	client, err := connect(args[0])
	if err != nil {
		return err
	}
	if _, err := client.Put(ctx, recordedPrefix+lastValue, lastValue); err != nil {
		return err
	}
	watcher.Wait()
	operations := slices.Concat(perClient...)
	verdict := history.Verdict{
		Operations: len(operations), Events: len(events), Stalls: history.Stalls(operations, 2*time.Second),
	}
	if err := history.Check(operations, events); err != nil {
		verdict.Fault = err.Error()
	}
	return json.NewEncoder(os.Stdout).Encode(verdict)
}

// reconnecting calls use with one new client after another, since the Service may then pick another member.
func reconnecting(ctx context.Context, endpoint string, use func(*clientv3.Client)) {
	for ; ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		if client, err := connect(endpoint); err == nil {
			use(client)
			_ = client.Close()
		}
	}
}

func operate(ctx context.Context, endpoint string, id int) (operations []history.Operation) {
	lastSeen := map[string]string{}
	reconnecting(ctx, endpoint, func(client *clientv3.Client) {
		for failed := false; !failed && ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
			key := fmt.Sprint(recordedPrefix, rand.IntN(recordedKeys))
			op := history.Operation{
				Kind: history.Kind(rand.IntN(3)), Key: key, Value: fmt.Sprint(id, "/", len(operations)),
				Expected: lastSeen[key], Began: time.Now(),
			}
			failed = perform(client, &op) != nil
			op.Failed, op.Ended, lastSeen[key] = failed, time.Now(), op.Value
			operations = append(operations, op)
		}
	})
	return operations
}

// perform fills in the result.
func perform(client *clientv3.Client, op *history.Operation) error {
	ctx, cancel := context.WithTimeout(context.Background(), 500*time.Millisecond)
	defer cancel()
	if op.Kind == history.Get {
		found, err := client.Get(ctx, op.Key)
		if op.Value = ""; err == nil && len(found.Kvs) > 0 {
			op.Value = string(found.Kvs[0].Value)
		}
		return err
	}
	var conditions []clientv3.Cmp
	switch {
	case op.Kind == history.Put:
	case op.Expected == "":
		conditions = append(conditions, clientv3.Compare(clientv3.Version(op.Key), "=", 0))
	default:
		conditions = append(conditions, clientv3.Compare(clientv3.Value(op.Key), "=", op.Expected))
	}
	result, err := client.Txn(ctx).If(conditions...).Then(clientv3.OpPut(op.Key, op.Value)).Commit()
	if err == nil && result.Succeeded {
		op.Revision = result.Header.Revision
	}
	return err
}

// watch takes up where it left off whenever a member has been silent for a while.
func watch(ctx context.Context, endpoint string) (events []history.Event) {
	ctx, done := context.WithCancel(ctx)
	defer done()
	next := int64(1)
	reconnecting(ctx, endpoint, func(client *clientv3.Client) {
		const patience = 2 * time.Second
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		silence := time.AfterFunc(patience, cancel)
		for response := range client.Watch(ctx, recordedPrefix, clientv3.WithPrefix(), clientv3.WithRev(next)) {
			silence.Reset(patience)
			for _, event := range response.Events {
				value := string(event.Kv.Value)
				events = append(events, history.Event{Value: value, Revision: event.Kv.ModRevision, Seen: time.Now()})
				if next = event.Kv.ModRevision + 1; value == lastValue {
					done()
				}
			}
		}
	})
	return events
}
