package apiserver

import (
	"crypto/rand"
	"os"
)

// Backup copies etcd's data, and returns the folder of the copy. etcd is stopped meanwhile.
func (s *Server) Backup() (string, error) {
	folder := s.etcd.Path("backup-" + rand.Text())
	s.etcd.Kill()
	if err := os.CopyFS(folder, os.DirFS(s.etcd.Path("data"))); err != nil {
		return "", err
	}
	return folder, s.etcd.Start()
}

// Restore restarts both servers on a backup, so that the resource version goes back.
func (s *Server) Restore(backup string) error {
	s.Kill()
	s.etcd.Kill()
	if err := os.RemoveAll(s.etcd.Path("data")); err != nil {
		return err
	}
	if err := os.Rename(backup, s.etcd.Path("data")); err != nil {
		return err
	}
	if err := s.etcd.Start(); err != nil {
		return err
	}
	return s.Start()
}
