package kube

import (
	"encoding/json"
	"errors"
	"io"
)

// maxObject bounds the memory for one object, which encoding/json buffers whole. It is the API server's own limit
// for a request, and twice what etcd stores by default.
const maxObject = 3 << 20

var errTooLarge = errors.New("it is larger than 3 MiB")

// decoder reads a stream of JSON objects, each of at most maxObject bytes.
type decoder struct {
	in   *io.LimitedReader
	json *json.Decoder
}

func newDecoder(in io.Reader) decoder {
	limited := &io.LimitedReader{R: in}
	return decoder{in: limited, json: json.NewDecoder(limited)}
}

func (d decoder) decode(object any) error {
	d.in.N = maxObject
	err := d.json.Decode(object)
	if err != nil && d.in.N == 0 {
		return errTooLarge
	}
	return err
}
