// Package api defines what registrar reports: the status of a registration, its problems and their
// codes, and the bodies and paths of the HTTP API. It imports only the standard library, so that a
// client can use it without linking gRPC or Prometheus.
//
// Later releases add fields and codes, and never remove or rename them.
package api
