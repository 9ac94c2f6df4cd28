package api

import _ "embed"

// The routes of the HTTP port and the control socket.
const (
	PathHealthz       = "/healthz"
	PathLivez         = "/livez"
	PathReadyz        = "/readyz"
	PathDriverHealthz = "/healthz/driver"
	PathMetrics       = "/metrics"
	PathRegistrations = "/api/v1/registrations"
	PathEvents        = "/api/v1/events"
	PathOpenAPI       = "/api/v1/openapi.yaml"
)

// The routes that only the control socket serves.
const (
	PathPlugins    = "/api/v1/plugins"
	PathDoctor     = "/api/v1/doctor"
	PathReregister = "/api/v1/reregister"
	PathVerbosity  = "/debug/flags/v"
)

// List is the body of every collection.
type List[T any] struct {
	Items []T `json:"items"`
}

// Failure is the body of every error.
type Failure struct {
	Code    int    `json:"code"`
	Message string `json:"error"`
}

//go:embed openapi.yaml
var openAPI string

// OpenAPI returns the OpenAPI document that describes the routes, as YAML.
func OpenAPI() string { return openAPI }
