package admin_test

import (
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/registrar/registrar/pkg/admin"
	"github.com/registrar/registrar/pkg/registration"
)

// A driver adds the routes to its own server. They answer from the first moment, also before Run.
func ExampleHandler() {
	registrar, err := registration.New(registration.Config{
		Name:     "disk.example.com",
		Endpoint: "/var/lib/kubelet/plugins/disk.example.com/csi.sock",
	})
	if err != nil {
		log.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.Handle("/registrar/", http.StripPrefix("/registrar", admin.Handler(admin.Config{Registrar: registrar})))

	for _, route := range []string{"/registrar/livez", "/registrar/readyz"} {
		answer := httptest.NewRecorder()
		mux.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, route, nil))
		fmt.Println(route, answer.Code)
	}
	// Output:
	// /registrar/livez 200
	// /registrar/readyz 503
}
