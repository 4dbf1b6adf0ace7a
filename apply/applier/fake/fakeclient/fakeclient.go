// Package fakeclient connects a controller-runtime client to a fake server. It
// is apart from package fake so that only its importers build that library.
package fakeclient

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/applygen/applygen/apply/applier/fake"
)

// Client is controller-runtime's real client, with no cache.
type Client struct {
	client.WithWatch
	// Server is what it talks to.
	Server *fake.Server
}

// New returns a client of a new server. A nil scheme stands for client-go's.
func New(scheme *runtime.Scheme, opts ...fake.Option) (*Client, error) {
	server, err := fake.New(opts...)
	if err != nil {
		return nil, err
	}
	c, err := client.NewWithWatch(server.Config(), client.Options{Scheme: scheme})
	if err != nil {
		return nil, err
	}
	return &Client{WithWatch: c, Server: server}, nil
}

// OpenAPI makes the client an applier.Describer.
func (c *Client) OpenAPI(ctx context.Context, path string) ([]byte, error) {
	return c.Server.OpenAPI(ctx, path)
}
