package openapi

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"time"

	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
)

// Edition is a document, with a tag that changes when the document does.
type Edition struct {
	// Document is nil if there is none.
	*Document
	Tag string
}

// Cache keeps the documents that Load returns. It is safe for concurrent use.
type Cache[Key comparable] struct {
	// Load returns the current edition, which may be the known one.
	Load func(ctx context.Context, key Key, known Edition) (Edition, error)

	slots sync.Map
}

type slot struct {
	// turn is a lock that a caller can give up waiting for.
	turn    chan struct{}
	edition Edition
	checked time.Time
}

// Get returns a document that was current at some time since the given one, so
// callers that wait together share one load. The result is nil if there is none.
func (c *Cache[Key]) Get(ctx context.Context, key Key, since time.Time) (*Document, error) {
	found, _ := c.slots.LoadOrStore(key, &slot{turn: make(chan struct{}, 1)})
	s := found.(*slot)
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if !s.checked.After(since) {
		start := time.Now()
		edition, err := c.Load(ctx, key, s.edition)
		if err != nil {
			return nil, err
		}
		s.edition, s.checked = edition, start
	}
	return s.edition.Document, nil
}

// Fetch returns the JSON at a URL of a server, which has no host.
type Fetch func(ctx context.Context, path string) ([]byte, error)

// Through returns the Fetch of a discovery client.
func Through(client rest.Interface) Fetch {
	return func(ctx context.Context, path string) ([]byte, error) {
		path, hash, _ := strings.Cut(path, "?hash=")
		request := client.Get().AbsPath(path).SetHeader("Accept", "application/json")
		if hash != "" {
			request.Param("hash", hash)
		}
		return request.Do(ctx).Raw()
	}
}

const root = "/openapi/v3"

// Published returns a cache of the documents that a server publishes. To check one
// takes a request for their index, in which a URL changes with its document.
func Published(fetch Fetch) *Cache[runtimeschema.GroupVersion] {
	return &Cache[runtimeschema.GroupVersion]{Load: func(ctx context.Context, version runtimeschema.GroupVersion, known Edition) (Edition, error) {
		edition, err := fetchEdition(ctx, fetch, version, known)
		if err != nil {
			// Not wrapped, so that a missing schema is not taken for a missing object.
			err = fmt.Errorf("fetching the schema of %s from %s: %s", version, root, err.Error())
			if ctx.Err() != nil {
				err = ctx.Err()
			}
		}
		return edition, err
	}}
}

func fetchEdition(ctx context.Context, fetch Fetch, version runtimeschema.GroupVersion, known Edition) (Edition, error) {
	var index struct {
		Paths map[string]struct{ ServerRelativeURL string }
	}
	text, err := fetch(ctx, root)
	if err == nil {
		err = json.Unmarshal(text, &index)
	}
	name := "apis/" + version.String()
	if version.Group == "" {
		name = "api/" + version.Version
	}
	listed, ok := index.Paths[name]
	if err != nil || !ok {
		return Edition{}, err
	}
	// Only the hash is taken from the URL, whose path a proxy may have changed.
	path, tag := root+"/"+name, ""
	if _, tag, _ = strings.Cut(listed.ServerRelativeURL, "?hash="); tag != "" {
		if path += "?hash=" + tag; tag == known.Tag {
			return known, nil
		}
	}
	if text, err = fetch(ctx, path); err != nil {
		return Edition{}, err
	}
	if tag == "" {
		if tag = fmt.Sprintf("%x", sha256.Sum256(text)); tag == known.Tag {
			return known, nil
		}
	}
	document, err := Parse(text)
	return Edition{document, tag}, err
}
