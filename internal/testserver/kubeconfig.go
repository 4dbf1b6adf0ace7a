package testserver

import "os"

// Binaries returns the folder that holds the server and a kubectl.
func (s *Server) Binaries() string { return s.env.BinaryAssetsDirectory }

// WriteKubeconfig writes a file that connects as an administrator.
func (s *Server) WriteKubeconfig(path string) error {
	return os.WriteFile(path, s.env.KubeConfig, 0o600)
}
