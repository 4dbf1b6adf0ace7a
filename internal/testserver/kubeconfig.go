package testserver

import "os"

// WriteKubeconfig writes a file that connects as an administrator.
func (s *Server) WriteKubeconfig(path string) error {
	return os.WriteFile(path, s.env.KubeConfig, 0o600)
}
