package v1alpha1

import "cmp"

// Location is a place in a bucket or on a volume.
//
// +kubebuilder:validation:XValidation:rule="[has(self.s3), has(self.pvc), has(self.gcs), has(self.azure)].filter(x, x).size() == 1",message="set exactly one of s3, gcs, azure and pvc"
type Location struct {
	// A bucket on S3 or a compatible server.
	// +optional
	S3 *S3Location `json:"s3,omitempty"`

	// A bucket on Google Cloud Storage.
	// +optional
	GCS *GCSLocation `json:"gcs,omitempty"`

	// A container on Azure Blob Storage.
	// +optional
	Azure *AzureLocation `json:"azure,omitempty"`

	// A PersistentVolumeClaim in this namespace.
	// +optional
	PVC *PVCLocation `json:"pvc,omitempty"`
}

// S3Location is a place in a bucket.
type S3Location struct {
	// The server's URL, such as https://s3.eu-west-1.amazonaws.com.
	// +kubebuilder:validation:MaxLength=255
	// +kubebuilder:validation:XValidation:rule="self.matches('^https?://[^/@?# ]+/?$')",message="must be http:// or https:// and a host, with no path or credentials"
	Endpoint string `json:"endpoint"`

	// The bucket, which must exist.
	// +kubebuilder:validation:MinLength=3
	// +kubebuilder:validation:MaxLength=63
	Bucket string `json:"bucket"`

	// A prefix when saving. When restoring, the snapshot's key, or with latest its folder.
	// +optional
	Key RelativePath `json:"key,omitempty"`

	// A Secret with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and optionally AWS_SESSION_TOKEN and ca.crt.
	// Unset means the workload identity of the cluster's ServiceAccount.
	// +optional
	CredentialsSecretRef *NameRef `json:"credentialsSecretRef,omitempty"`

	// The bucket's region. Unset, the server is asked.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Region string `json:"region,omitempty"`

	// Put the bucket into the URL's path and not into the host name.
	// +optional
	ForcePathStyle bool `json:"forcePathStyle,omitempty"`
}

// GCSLocation is a place in a bucket of Google Cloud Storage.
type GCSLocation struct {
	// The bucket, which must exist.
	// +kubebuilder:validation:MinLength=3
	// +kubebuilder:validation:MaxLength=222
	Bucket string `json:"bucket"`

	// A prefix when saving. When restoring, the snapshot's name, or its folder.
	// +optional
	Key RelativePath `json:"key,omitempty"`

	// The server's URL. Unset means https://storage.googleapis.com.
	// +kubebuilder:validation:MaxLength=255
	// +kubebuilder:validation:XValidation:rule="self.matches('^https?://[^/@?# ]+/?$')",message="must be http:// or https:// and a host, with no path or credentials"
	// +optional
	Endpoint string `json:"endpoint,omitempty"`

	// A Secret whose key credentials.json has the key of a Google service account.
	// Unset means the workload identity of the cluster's ServiceAccount.
	// +optional
	CredentialsSecretRef *NameRef `json:"credentialsSecretRef,omitempty"`
}

// AzureLocation is a place in a container of Azure Blob Storage.
type AzureLocation struct {
	// The storage account's URL, such as https://ACCOUNT.blob.core.windows.net.
	// +kubebuilder:validation:MaxLength=255
	// +kubebuilder:validation:XValidation:rule="self.matches('^https?://[^/@?# ]+(/[a-z0-9]*/?)?$')",message="must be the storage account's URL, with no container or credentials"
	Endpoint string `json:"endpoint"`

	// The container, which must exist.
	// +kubebuilder:validation:MinLength=3
	// +kubebuilder:validation:MaxLength=63
	Container string `json:"container"`

	// A prefix when saving. When restoring, the snapshot's name, or its folder.
	// +optional
	Key RelativePath `json:"key,omitempty"`

	// A Secret with AZURE_STORAGE_ACCOUNT and AZURE_STORAGE_KEY.
	// Unset means the workload identity of the cluster's ServiceAccount.
	// +optional
	CredentialsSecretRef *NameRef `json:"credentialsSecretRef,omitempty"`
}

// PVCLocation is a place on a volume.
type PVCLocation struct {
	// The PersistentVolumeClaim.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	ClaimName string `json:"claimName"`

	// A folder when saving. When restoring, the snapshot's path, or with latest its folder.
	// +optional
	SubPath RelativePath `json:"subPath,omitempty"`
}

// RelativePath is a path that stays inside its bucket or volume.
//
// +kubebuilder:validation:MaxLength=512
// +kubebuilder:validation:XValidation:rule="!self.matches('(^|/)[.][.](/|$)')",message="must not contain .."
type RelativePath string

// Path returns the key or subPath.
func (l Location) Path() string {
	switch {
	case l.S3 != nil:
		return string(l.S3.Key)
	case l.GCS != nil:
		return string(l.GCS.Key)
	case l.Azure != nil:
		return string(l.Azure.Key)
	default:
		return string(l.PVC.SubPath)
	}
}

// Credentials returns the Secret with the bucket's keys, or nil.
func (l Location) Credentials() *NameRef {
	return cmp.Or(cmp.Or(l.S3, &S3Location{}).CredentialsSecretRef, cmp.Or(l.GCS, &GCSLocation{}).CredentialsSecretRef,
		cmp.Or(l.Azure, &AzureLocation{}).CredentialsSecretRef)
}

// Valid reports whether exactly one place is set.
func (l Location) Valid() bool {
	places := 0
	for _, isSet := range []bool{l.S3 != nil, l.GCS != nil, l.Azure != nil, l.PVC != nil} {
		if isSet {
			places++
		}
	}
	return places == 1
}

// place names the bucket or volume.
func (l Location) place() [4]string {
	return [4]string{
		cmp.Or(l.S3, &S3Location{}).Bucket, cmp.Or(l.GCS, &GCSLocation{}).Bucket,
		cmp.Or(l.Azure, &AzureLocation{}).Container, cmp.Or(l.PVC, &PVCLocation{}).ClaimName,
	}
}
