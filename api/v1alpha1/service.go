package v1alpha1

import corev1 "k8s.io/api/core/v1"

// ClientService says how the Service CLUSTER-client is exposed.
//
// +kubebuilder:validation:XValidation:rule="!has(self.nodePort) || (has(self.type) && self.type != 'ClusterIP')",message="nodePort needs type NodePort or LoadBalancer"
// +kubebuilder:validation:XValidation:rule="!(has(self.loadBalancerClass) || has(self.loadBalancerSourceRanges)) || (has(self.type) && self.type == 'LoadBalancer')",message="loadBalancerClass and loadBalancerSourceRanges need type LoadBalancer"
// +kubebuilder:validation:XValidation:rule="!(has(self.type) && self.type == 'LoadBalancer' && has(oldSelf.type) && oldSelf.type == 'LoadBalancer') || (has(self.loadBalancerClass) ? has(oldSelf.loadBalancerClass) && self.loadBalancerClass == oldSelf.loadBalancerClass : !has(oldSelf.loadBalancerClass))",message="loadBalancerClass cannot change on a LoadBalancer: go through type ClusterIP"
type ClientService struct {
	// ClusterIP, NodePort or LoadBalancer. Unset means ClusterIP. A load balancer's address goes into the certificate.
	// +kubebuilder:validation:Enum=ClusterIP;NodePort;LoadBalancer
	// +optional
	Type corev1.ServiceType `json:"type,omitempty"`

	// The port on every node. Unset means that Kubernetes picks one.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	// +optional
	NodePort int32 `json:"nodePort,omitempty"`

	// Passed to the Service.
	// +kubebuilder:validation:MaxLength=317
	// +kubebuilder:validation:XValidation:rule="!format.qualifiedName().validate(self).hasValue()",message="must be a name such as example.com/internal"
	// +optional
	LoadBalancerClass *string `json:"loadBalancerClass,omitempty"`

	// Passed to the Service.
	// +kubebuilder:validation:MaxItems=128
	// +kubebuilder:validation:items:MaxLength=49
	// +kubebuilder:validation:items:XValidation:rule="isCIDR(self)",message="must be a range such as 192.0.2.0/24"
	// +optional
	LoadBalancerSourceRanges []string `json:"loadBalancerSourceRanges,omitempty"`

	// Passed to the Service: PreferClose, PreferSameZone or PreferSameNode.
	// +kubebuilder:validation:Enum=PreferClose;PreferSameZone;PreferSameNode
	// +optional
	TrafficDistribution *string `json:"trafficDistribution,omitempty"`

	// The URL that every member gives to clients that discover members, such as https://etcd.example.com:2379.
	// Its host goes into the certificate. Changing it restarts the members, one at a time.
	// +kubebuilder:validation:MaxLength=267
	// +kubebuilder:validation:XValidation:rule="self.matches('^https://([A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?([.][A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?)*|[[][0-9A-Fa-f:.]+[]]):[1-9][0-9]{0,4}$') && isURL(self) && int(url(self).getPort()) < 65536",message="must be https://HOST:PORT, with nothing after the port"
	// +optional
	Advertise string `json:"advertise,omitempty"`
}

// External reports whether the Service can be reached from outside the Kubernetes cluster.
func (s *ClientService) External() bool {
	return s.Type == corev1.ServiceTypeNodePort || s.Type == corev1.ServiceTypeLoadBalancer
}
