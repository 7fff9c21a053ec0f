package main

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"log"
	"time"
)

const (
	lease     = 20 * time.Second
	retention = 24 * time.Hour
)

var (
	errInFlight = errors.New("a request with this key is in flight")
	errReused   = errors.New("this key was used with other parameters")
)

// An object is what a write creates, and also its answer.
type object struct {
	ID          string `json:"id"`
	Kind        string `json:"object"`
	Name        string `json:"name"`
	Description string `json:"description"`
}

// An operation is an idempotency key and the request that it was sent with.
type operation struct {
	Key         string `json:"key,omitempty"`
	Fingerprint string `json:"fingerprint,omitempty"`
}

// A record is one line of the journal, and the last record of a key is that key's state.
// A claim has a token. A commit has an object, so the effect and its answer cannot part.
// A release has neither, and an Until in the past.
type record struct {
	operation
	Until   int64   `json:"until,omitempty"` // Unix milliseconds; the key is free from then on
	Token   string  `json:"token,omitempty"`
	Account string  `json:"account,omitempty"`
	Object  *object `json:"object,omitempty"`
}

// A shelf names one account's objects of one kind.
type shelf struct{ account, kind string }

// A store is the journal folded into maps, which are touched only under the journal's lock.
type store struct {
	journal *journal
	keys    map[string]record
	objects map[shelf][]object
}

func openStore(path string) (*store, error) {
	s := &store{keys: map[string]record{}, objects: map[shelf][]object{}}
	var err error
	s.journal, err = openJournal(path, s.apply)
	return s, err
}

func (s *store) apply(next record) {
	if next.Key != "" {
		s.keys[next.Key] = next
	}
	if next.Object != nil {
		place := shelf{next.Account, next.Object.Kind}
		s.objects[place] = append(s.objects[place], *next.Object)
	}
}

func (s *store) list(account, kind string) ([]object, error) {
	found := []object{}
	err := s.journal.locked(func() error {
		found = append(found, s.objects[shelf{account, kind}]...)
		return nil
	})
	return found, err
}

// create stores an object that came with no key.
func (s *store) create(account string, created object) error {
	return s.journal.locked(func() error {
		return s.journal.append(record{Account: account, Object: &created})
	})
}

// createOnce stores an object, unless the operation has done so before: then it returns that one.
func (s *store) createOnce(op operation, account string, created object) (*object, error) {
	token := randomID()
	earlier, err := s.claim(op, token)
	if earlier != nil || err != nil {
		return earlier, err
	}
	// Slow work belongs here: the claim keeps duplicates out, and no lock is held.
	commit := record{operation: op, Until: after(retention), Account: account, Object: &created}
	if err = s.replaceClaim(token, commit); err != nil && !errors.Is(err, errInFlight) {
		if err := s.replaceClaim(token, record{operation: op}); err != nil {
			log.Printf("the claim was not released: %v", err)
		}
	}
	return nil, err
}

// claim takes a free key for token, or returns the object that the key has already created.
func (s *store) claim(op operation, token string) (earlier *object, err error) {
	err = s.journal.locked(func() error {
		last := s.keys[op.Key]
		switch {
		case last.Until <= time.Now().UnixMilli():
			return s.journal.append(record{operation: op, Until: after(lease), Token: token})
		case last.Fingerprint != op.Fingerprint:
			return errReused
		case last.Object == nil:
			return errInFlight
		}
		earlier = last.Object
		return nil
	})
	return earlier, err
}

// replaceClaim appends a commit or a release, provided that token still holds the key.
func (s *store) replaceClaim(token string, next record) error {
	return s.journal.locked(func() error {
		if s.keys[next.Key].Token != token {
			return errInFlight
		}
		return s.journal.append(next)
	})
}

func after(span time.Duration) int64 {
	return time.Now().Add(span).UnixMilli()
}

func randomID() string {
	var bytes [12]byte
	if _, err := rand.Read(bytes[:]); err != nil {
		panic(err)
	}
	return hex.EncodeToString(bytes[:])
}
