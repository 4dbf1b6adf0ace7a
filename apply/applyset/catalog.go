package applyset

import (
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/cache"

	"github.com/applygen/applygen/apply/internal/mapping"
)

// catalog remembers a mapper's answers, which cost more than judging a member, and
// for a kind that is not served cost requests.
type catalog struct {
	mapper  func() meta.RESTMapper
	answers *cache.Expiring
}

const answerLifetime = time.Minute

// served is how a server has a kind.
type served struct {
	version    string
	namespaced bool
	err        error
}

func newCatalog(mapper func() meta.RESTMapper) *catalog {
	return &catalog{mapper, cache.NewExpiring()}
}

// forgetIfMissing makes the next lookUp of a kind that was not served ask again.
func (c *catalog) forgetIfMissing(kind schema.GroupKind) {
	if answer, ok := c.answers.Get(kind.WithVersion("")); ok && answer.(served).err != nil {
		c.answers.Delete(kind.WithVersion(""))
	}
}

// lookUp finds the preferred version if none is given. Only then does it remember that
// a kind is missing, since a member has a version and needs its kind as soon as it is there.
func (c *catalog) lookUp(ctx context.Context, kind schema.GroupVersionKind) served {
	if answer, ok := c.answers.Get(kind); ok {
		return answer.(served)
	}
	mapper := c.mapper()
	if mapper == nil {
		return served{err: errors.New("sets need a client with a REST mapper")}
	}
	found, err := mapping.Current(ctx, mapper, kind)
	answer := served{err: err}
	if err == nil {
		answer.version, answer.namespaced = found.GroupVersionKind.Version, found.Scope.Name() == meta.RESTScopeNameNamespace
	}
	if err == nil || meta.IsNoMatchError(err) && kind.Version == "" {
		c.answers.Set(kind, answer, answerLifetime)
	}
	return answer
}
