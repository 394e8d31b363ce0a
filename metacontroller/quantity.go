package metacontroller

import (
	"errors"
	"regexp"

	"github.com/go-json-experiment/json"
	"k8s.io/apimachinery/pkg/api/resource"
)

const maxQuantityLength = 64

var (
	longExponent    = regexp.MustCompile(`[eE][-+]?\d{3}`)
	errHugeQuantity = errors.New("a quantity is over the limit of 64 characters, or of two digits in its exponent")
)

// CheckQuantity refuses a quantity such as 1e-2000000000, which Kubernetes' parser would work out digit by digit.
func CheckQuantity(text []byte) error {
	if len(text) > maxQuantityLength || longExponent.Match(text) {
		return errHugeQuantity
	}
	return nil
}

var checkedQuantities = json.UnmarshalFunc(func(raw []byte, quantity *resource.Quantity) error {
	if err := CheckQuantity(raw); err != nil {
		return err
	}
	return quantity.UnmarshalJSON(raw)
})
