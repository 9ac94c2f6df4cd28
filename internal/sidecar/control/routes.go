package control

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/registrar/registrar/internal/core/plugin"
	"github.com/registrar/registrar/internal/shared/httpserver"
	"github.com/registrar/registrar/internal/sidecar/doctor"
	"github.com/registrar/registrar/pkg/admin"
	"github.com/registrar/registrar/pkg/api"
	"github.com/registrar/registrar/pkg/registration"
)

const (
	// resultTimeout covers the kubelet's longest backoff, or its longest attempt.
	resultTimeout = max(plugin.KubeletBackoffLimit, plugin.KubeletAttemptLimit)
	// AnswerTimeout is the longest that any route takes.
	AnswerTimeout = resultTimeout + 10*time.Second
)

// Handler adds the routes that change state or dial other plugins to the read-only ones.
func Handler(doc *doctor.Doctor, setVerbosity func(uint) error) http.Handler {
	registrar := doc.Registrar
	router := httpserver.NewRouter()
	router.NotFound(admin.Handler(admin.Config{Registrar: registrar, Driver: doc.Driver, Access: admin.All}).ServeHTTP)

	httpserver.Get(router, api.PathPlugins, func(w http.ResponseWriter, r *http.Request) {
		report, err := doc.Plugins(r.Context())
		if err != nil {
			httpserver.Fail(w, http.StatusInternalServerError, err.Error())
			return
		}
		httpserver.Reply(w, http.StatusOK, report)
	})
	router.Post(api.PathDoctor, func(w http.ResponseWriter, r *http.Request) {
		httpserver.Reply(w, http.StatusOK, doc.Run(r.Context()))
	})
	router.Post(api.PathReregister, func(w http.ResponseWriter, r *http.Request) { reregister(w, r, registrar) })
	router.Put(api.PathVerbosity, func(w http.ResponseWriter, r *http.Request) { putVerbosity(w, r, setVerbosity) })
	return router
}

func reregister(w http.ResponseWriter, r *http.Request, registrar *registration.Registrar) {
	ctx, cancel := context.WithTimeout(r.Context(), resultTimeout)
	defer cancel()
	switch err := registrar.Reregister(ctx); {
	case errors.Is(err, context.DeadlineExceeded):
		httpserver.Fail(w, http.StatusGatewayTimeout, fmt.Sprintf("the kubelet sent no result within %s; the doctor command can find the cause", resultTimeout))
	case err != nil:
		httpserver.Fail(w, http.StatusConflict, err.Error())
	default:
		httpserver.Reply(w, http.StatusOK, registrar.Status())
	}
}

func putVerbosity(w http.ResponseWriter, r *http.Request, setVerbosity func(uint) error) {
	body, _ := io.ReadAll(io.LimitReader(r.Body, 32)) // what is cut short fails below
	level, err := strconv.ParseUint(strings.TrimSpace(string(body)), 10, 31)
	if err != nil || setVerbosity(uint(level)) != nil {
		httpserver.Fail(w, http.StatusBadRequest, fmt.Sprintf("%q is not a verbosity: send a number, such as 4", body))
		return
	}
	httpserver.Reply(w, http.StatusOK, map[string]uint64{"v": level})
}
