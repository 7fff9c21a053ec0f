package main

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/http"
	"strings"
)

const longestKey = 255

// A collection serves one kind of object in Stripe's dialect: forms in, JSON out.
type collection struct {
	store *store
	kind  string
}

type apiError struct {
	Type    string `json:"type"`
	Code    string `json:"code,omitempty"`
	Message string `json:"message"`
}

func (c collection) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// In place of real authentication, each bearer token is an account of its own.
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	switch {
	case scheme != "Bearer" || token == "":
		refuse(w, http.StatusUnauthorized, "a bearer token is required")
	case r.Method == http.MethodGet:
		c.list(w, digest(token))
	case r.Method == http.MethodPost:
		c.create(w, r, digest(token))
	default:
		refuse(w, http.StatusNotFound, "no such route")
	}
}

func (c collection) list(w http.ResponseWriter, account string) {
	objects, err := c.store.list(account, c.kind)
	respond(w, map[string]any{"object": "list", "data": objects}, err)
}

func (c collection) create(w http.ResponseWriter, r *http.Request, account string) {
	if err := r.ParseForm(); err != nil || r.Form.Get("name") == "" {
		refuse(w, http.StatusBadRequest, "a form with a name is required")
		return
	}
	// JSON cannot hold invalid UTF-8. Mending it first keeps a replay equal to the first answer.
	field := func(name string) string { return strings.ToValidUTF8(r.Form.Get(name), "\uFFFD") }
	created := object{randomID(), c.kind, field("name"), field("description")}

	keys := r.Header.Values("Idempotency-Key")
	if len(keys) == 0 {
		respond(w, created, c.store.create(account, created))
		return
	}
	if len(keys) > 1 || keys[0] == "" || len(keys[0]) > longestKey {
		refuse(w, http.StatusBadRequest, "send one key of 1 to 255 bytes")
		return
	}
	op := operation{Key: digest(account, keys[0]), Fingerprint: digest(c.kind, r.Form.Encode())}
	earlier, err := c.store.createOnce(op, account, created)
	if earlier != nil {
		w.Header().Set("Idempotent-Replayed", "true")
		created = *earlier
	}
	respond(w, created, err)
}

// digest hashes its parts quoted, so that no part can run into the next.
func digest(parts ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(fmt.Sprintf("%q", parts))))
}

// respond sends the result, or what the store's error means for the caller.
func respond(w http.ResponseWriter, result any, err error) {
	switch {
	case err == nil:
		send(w, http.StatusOK, result)
	case errors.Is(err, errReused):
		sendError(w, http.StatusBadRequest, apiError{"idempotency_error", "", err.Error()})
	case errors.Is(err, errInFlight):
		sendError(w, http.StatusConflict,
			apiError{"invalid_request_error", "idempotency_key_in_use", err.Error()})
	default:
		log.Print(err)
		sendError(w, http.StatusServiceUnavailable,
			apiError{"api_error", "", "retry with the same key"})
	}
}

func refuse(w http.ResponseWriter, status int, message string) {
	sendError(w, status, apiError{"invalid_request_error", "", message})
}

func sendError(w http.ResponseWriter, status int, problem apiError) {
	send(w, status, map[string]apiError{"error": problem})
}

func send(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	if err := json.NewEncoder(w).Encode(body); err != nil {
		log.Printf("the answer was not sent: %v", err)
	}
}
