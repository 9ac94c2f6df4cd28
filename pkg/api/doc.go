// Package api defines what registrar reports: the status of a registration, its problems and their
// codes, and the bodies and paths of the HTTP API. It depends on no other module, so that a
// client can use it without linking gRPC or Prometheus.
//
// Later releases add fields and codes, and never remove or rename them.
package api
