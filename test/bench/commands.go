package main

import (
	"context"
	"fmt"
	"time"

	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/test/lab"
)

// commands times what a person or a Go program does beside the controller.
func (st *stage) commands(ctx context.Context) error {
	if err := st.useBIND(lab.BINDOptions{}); err != nil {
		return err
	}
	t := st.report.table("Commands and the library, in seconds")
	name := fmt.Sprintf("%s: %s", st.title, count(len(st.fleet)))
	host := st.fleet[0].lastHost()
	var totalCPU time.Duration
	for _, c := range []struct {
		title string
		args  []string
	}{
		{"`plan`, all new", []string{"plan"}},
		{"`--once`", []string{"--once"}},
		{"`plan`, no change", []string{"plan"}},
		{"`list`", []string{"list"}},
		{"`explain`", []string{"explain", host}},
		{"`wait`", []string{"wait", host, "--timeout=0s"}},
	} {
		wall, cpu, err := st.runToEnd(ctx, st.hostmaster(c.args...))
		if err != nil {
			return fmt.Errorf("%s: %w", c.title, err)
		}
		totalCPU += cpu
		t.set(name, c.title, number(wall.Seconds()))
	}
	t.set(name, "CPU of all six", number(totalCPU.Seconds()))
	if err := st.checkZone(); err != nil {
		return err
	}
	took, err := st.library(ctx)
	if err != nil {
		return err
	}
	t.set(name, "Library", number(took.Seconds()))
	return nil
}

// library returns how long a Go program takes to read the cluster and get its endpoints.
func (st *stage) library(ctx context.Context) (time.Duration, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var options source.Options
	for _, k := range st.kinds {
		kinds, err := k.library()
		if err != nil {
			return 0, err
		}
		options.Kinds = append(options.Kinds, kinds...)
	}
	began := time.Now()
	client, err := source.NewClient(st.api.Config)
	if err != nil {
		return 0, err
	}
	objects, err := source.FromCluster(client, options)
	if err != nil {
		return 0, err
	}
	src, err := source.NewSource(ctx, objects, options)
	if err != nil {
		return 0, err
	}
	endpoints, err := src.Endpoints(ctx)
	took := time.Since(began)
	if err == nil && len(endpoints) < len(st.fleet) {
		err = fmt.Errorf("the library has %d endpoints for %d applications", len(endpoints), len(st.fleet))
	}
	return took, err
}
