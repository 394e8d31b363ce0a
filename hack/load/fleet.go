package main

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"strconv"
	"sync/atomic"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"google.golang.org/grpc"
	"google.golang.org/grpc/peer"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/children/naming"
	"github.com/etcd-hook/etcd-hook/metacontroller"
)

// fleet copies one captured cluster into many namespaces, and answers for their members.
// Member m of the cluster in slot s listens at 127.(100+m).(s/250).(1+s%250).
type fleet struct {
	pb.UnimplementedMaintenanceServer
	pb.UnimplementedClusterServer
	pb.UnimplementedKVServer
	template []byte
	parent   v1alpha1.EtcdCluster
	pods     metacontroller.Group[*children.Pod]
	// tenants counts the clusters that each slot has had.
	tenants []atomic.Int32
}

func newFleet(ctx context.Context, template []byte, slots int) (*fleet, error) {
	f := &fleet{template: template, tenants: make([]atomic.Int32, slots)}
	var request metacontroller.SyncRequest[children.Objects]
	if err := metacontroller.Decode(template, &request); err != nil {
		return nil, err
	}
	if err := metacontroller.Decode(request.Parent, &f.parent); err != nil {
		return nil, err
	}
	f.pods = request.Children.Pods
	server := grpc.NewServer()
	pb.RegisterMaintenanceServer(server, f)
	pb.RegisterClusterServer(server, f)
	pb.RegisterKVServer(server, f)
	for slot := range slots {
		for member := range f.parent.Status.Members {
			listener, err := new(net.ListenConfig).Listen(ctx, "tcp",
				net.JoinHostPort(address(slot, member), strconv.Itoa(naming.ClientPort)))
			if err != nil {
				return nil, err
			}
			go func() { _ = server.Serve(listener) }()
		}
	}
	return f, nil
}

func address(slot, member int) string {
	return fmt.Sprintf("127.%d.%d.%d", 100+member, slot/250, 1+slot%250)
}

func (f *fleet) namespace(slot int) string {
	return fmt.Sprintf("t%d-%d", slot, f.tenants[slot].Load())
}

func (f *fleet) replaceTenth(round int) {
	for slot := round % 10; slot < len(f.tenants); slot += 10 {
		f.tenants[slot].Add(1)
	}
}

func (f *fleet) request(slot int) []byte {
	request := bytes.ReplaceAll(f.template, []byte(f.parent.Namespace), []byte(f.namespace(slot)))
	for i, member := range f.parent.Status.Members {
		request = bytes.ReplaceAll(request, []byte(`"podIP":"`+f.pods[member.Name].Status.PodIP+`"`),
			[]byte(`"podIP":"`+address(slot, i)+`"`))
	}
	return request
}

func id(hex string) uint64 {
	number, _ := strconv.ParseUint(hex, 16, 64)
	return number
}

// called tells from the address which member is asked.
func (f *fleet) called(ctx context.Context) (slot int, header *pb.ResponseHeader) {
	caller, _ := peer.FromContext(ctx)
	ip := caller.LocalAddr.(*net.TCPAddr).IP.To4()
	return int(ip[2])*250 + int(ip[3]) - 1, &pb.ResponseHeader{
		ClusterId: id(f.parent.Status.ClusterID), MemberId: id(f.parent.Status.Members[ip[1]-100].ID),
	}
}

func (f *fleet) Status(ctx context.Context, _ *pb.StatusRequest) (*pb.StatusResponse, error) {
	_, header := f.called(ctx)
	return &pb.StatusResponse{
		Header: header, Version: f.parent.Spec.Version, Leader: id(f.parent.Status.Members[0].ID),
	}, nil
}

func (f *fleet) Range(context.Context, *pb.RangeRequest) (*pb.RangeResponse, error) {
	return &pb.RangeResponse{}, nil
}

func (f *fleet) MemberList(ctx context.Context, _ *pb.MemberListRequest) (*pb.MemberListResponse, error) {
	slot, header := f.called(ctx)
	parent, list := f.parent, &pb.MemberListResponse{Header: header}
	parent.Namespace = f.namespace(slot)
	for _, member := range parent.Status.Members {
		names := naming.Of(&parent)
		list.Members = append(list.Members, &pb.Member{
			ID: id(member.ID), PeerURLs: []string{names.PeerURL(member.Name)},
			ClientURLs: []string{names.ClientURL(member.Name)},
		})
	}
	return list, nil
}
