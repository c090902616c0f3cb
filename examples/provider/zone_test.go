package main

import (
	"path/filepath"
	"testing"

	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/providertest"
)

func TestConformance(t *testing.T) {
	path := filepath.Join(t.TempDir(), "zone.json")
	providertest.Run(t, providertest.Config{
		Open: func(*testing.T) provider.Provider { return fileZone{apex: "example.com", path: path} },
	})
}
