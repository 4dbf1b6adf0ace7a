// Command serve runs an API server on loopback until it is interrupted, and prints
// the shell line that connects to it.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/applygen/applygen/internal/testserver"
)

func main() {
	if err := serve(); err != nil {
		log.Fatal(err)
	}
}

func serve() (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	dir, err := os.MkdirTemp("", "applygen-server-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	server, err := testserver.Start()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Stop()) }()
	kubeconfig := filepath.Join(dir, "kubeconfig")
	if err := server.WriteKubeconfig(kubeconfig); err != nil {
		return err
	}
	fmt.Println("The API server is running. Ctrl-C stops it and deletes its data. In another terminal, run:")
	fmt.Printf("\nexport KUBECONFIG=%q PATH=%q:\"$PATH\"\n", kubeconfig, server.Binaries)
	<-ctx.Done()
	return nil
}
