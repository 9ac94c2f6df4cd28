// Package page serves the status page: one fixed document that fills itself from the JSON API.
// The server puts no data into it, so there is nothing to escape and no template package to link.
package page

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
)

var (
	//go:embed page.html
	markup string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

// Handler answers every request with the page, which expects api/v1 below its own path.
func Handler() http.Handler {
	assembled := sync.OnceValues(assemble) // most sidecars are never asked
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		document, policy := assembled()
		header := w.Header()
		header.Set("Content-Type", "text/html; charset=utf-8")
		header.Set("Content-Length", strconv.Itoa(len(document)))
		header.Set("Content-Security-Policy", policy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-cache")
		_, _ = io.WriteString(w, document) // a client that has left needs no page
	})
}

// assemble returns the document, and a policy that allows its style, its script and its calls to the API.
func assemble() (document, policy string) {
	document = strings.Replace(markup, "<style></style>", "<style>"+style+"</style>", 1)
	document = strings.Replace(document, "<script></script>", "<script>"+script+"</script>", 1)
	return document, strings.Join([]string{
		"default-src 'none'",
		"style-src " + hashSource(style),
		"script-src " + hashSource(script),
		"connect-src 'self'",
		"img-src data:", // the empty icon, which avoids a request for /favicon.ico
		"base-uri 'none'",
		"form-action 'none'",
		"frame-ancestors 'none'",
		"require-trusted-types-for 'script'", // no string can become markup, even by a mistake in the script
		"trusted-types 'none'",
	}, "; ")
}

// hashSource hashes text as a browser does, which drops the carriage returns that a Windows checkout adds.
func hashSource(text string) string {
	sum := sha256.Sum256([]byte(strings.ReplaceAll(text, "\r\n", "\n")))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
