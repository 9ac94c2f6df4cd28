package page

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
)

func TestPolicyAllowsTheDocumentAndNothingElse(t *testing.T) {
	answer := httptest.NewRecorder()
	Handler().ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/", nil))
	document, policy := answer.Body.String(), answer.Header().Get("Content-Security-Policy")

	if got := answer.Header().Get("Content-Type"); got != "text/html; charset=utf-8" {
		t.Errorf("the content type is %q", got)
	}
	if !strings.HasPrefix(policy, "default-src 'none';") || strings.Contains(policy, "unsafe") {
		t.Errorf("the policy is not strict: %s", policy)
	}
	for _, tag := range []string{"style", "script"} {
		inline := regexp.MustCompile(`(?s)<`+tag+`>(.+?)</`+tag+`>`).FindAllStringSubmatch(document, -1)
		if len(inline) != 1 || !strings.Contains(policy, tag+"-src "+hashSource(inline[0][1])+";") {
			t.Errorf("the policy does not allow exactly the document's %s: %s", tag, policy)
		}
	}
	// A link to the guide loads nothing until the reader follows it.
	document = strings.Replace(document, `<a id="guide" href="https:`, "", 1)
	if outside := regexp.MustCompile(`https?:|(src|href)="/|url\(|@import`).FindString(document); outside != "" {
		t.Errorf("the document reaches outside its own path with %q", outside)
	}
}

func TestHashIgnoresLineEndings(t *testing.T) {
	const want = "'sha256-AbpHGcgLb+kRsJGnwFEktk7uzpZOCcBY74+YBdrKVGs='" // of one line feed
	if got := hashSource("\r\n"); got != want {
		t.Errorf("got %s", got)
	}
}
