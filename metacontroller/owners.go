package metacontroller

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/types"
)

var errTooManyOwners = fmt.Errorf("an object is over the limit of %d owners", maxObjects)

// Owners are the owner references of an observed object.
type Owners []Owner

// Owner is the part of an owner reference that tells who is meant.
type Owner struct {
	Kind string    `json:"kind"`
	Name string    `json:"name"`
	UID  types.UID `json:"uid"`
}

// UnmarshalJSONFrom stops at the limit, before the rest of a longer list takes any memory.
func (o *Owners) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	*o = nil
	if open, err := in.ReadToken(); err != nil || open.Kind() == 'n' {
		return err
	} else if open.Kind() != '[' {
		return errors.New("owners must be a list")
	}
	*o = Owners{}
	for i := 0; in.PeekKind() != ']'; i++ {
		if i == maxObjects {
			return errTooManyOwners
		}
		*o = append(*o, Owner{})
		if err := json.UnmarshalDecode(in, &(*o)[i]); err != nil {
			return err
		}
	}
	_, err := in.ReadToken()
	return err
}
