package main

import (
	"bytes"
	"context"
	"errors"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/miekg/dns"
	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/yaml"

	"github.com/hostmaster-dns/hostmaster/test/lab"
)

// recorder puts a figure into the column of one size.
type recorder func(name string, value float64)

// tools measures the paths besides the steady loop, at two sizes.
func (s settings) tools(ctx context.Context) error {
	var t table
	for _, n := range []int{s.n / 10, s.n} {
		record := func(name string, value float64) { t.set(name, count(n)+" names", number(value)) }
		err := s.onStage(ctx, typicalFleet(ingresses, n), func(st *stage) error {
			if err := st.relist(ctx, record); err != nil {
				return err
			}
			return st.manifests(ctx, record)
		})
		if err != nil {
			return err
		}
		fleet := append(typicalFleet(ingresses, 1), fleetOf(max(n/50, 1)+1, manyHosts)[1:]...)
		if err := s.onStage(ctx, fleet, func(st *stage) error { return st.bulkMove(ctx, record) }); err != nil {
			return err
		}
	}
	t.print()
	return nil
}

// relist has the controller miss a change, and the API server forget it.
func (st *stage) relist(ctx context.Context, record recorder) error {
	if err := st.fillZone(ctx, st.hostmaster()); err != nil {
		return err
	}
	return st.running(ctx, st.hostmaster(), func(p process) error {
		p.Signal(syscall.SIGSTOP)
		for range 2 {
			st.api.Kill()
			if err := st.api.Start(); err != nil {
				return err
			}
			if _, err := st.readdress(ctx, 0); err != nil {
				return err
			}
		}
		began, cpu := time.Now(), p.cpu()
		p.Signal(syscall.SIGCONT)
		err := st.await(ctx, st.fleet[0].lastHost(), st.fleet[0].address)
		record("Relist: until a missed change answers, s", time.Since(began).Seconds())
		time.Sleep(time.Second)
		record("Relist: CPU, ms", milliseconds(p.cpu()-cpu))
		return err
	})
}

// bulkMove gives all but the first Ingress a new address at once and, when that is under way, the first.
func (st *stage) bulkMove(ctx context.Context, record recorder) error {
	if err := st.useBIND(lab.BINDOptions{}); err != nil {
		return err
	}
	return st.running(ctx, st.hostmaster(), func(p process) error {
		bulk, address := st.fleet[1:], st.nextAddress()
		p.Signal(syscall.SIGSTOP) // the API server takes them more slowly than the controller would
		err := each(bulk, func(a app) error {
			a.address = address
			return st.writeStatus(ctx, a.kind.object(a))
		})
		if err != nil {
			return err
		}
		began := time.Now()
		p.Signal(syscall.SIGCONT)
		if err := st.await(ctx, bulk[0].hosts[0], address); err != nil {
			return err
		}
		urgent, err := st.move(ctx, 0)
		for _, a := range bulk {
			err = errors.Join(err, st.await(ctx, a.lastHost(), address))
		}
		record("All names move: until the last answers, s", time.Since(began).Seconds())
		record("All names move: one change behind them, ms", milliseconds(urgent))
		return err
	})
}

// manifests serves the fleet from one file, on the built-in server.
func (st *stage) manifests(ctx context.Context, record recorder) error {
	documents := make([][]byte, len(st.fleet))
	render := func(i int) (err error) {
		documents[i], err = yaml.Marshal(ingresses.object(st.fleet[i]).value)
		return err
	}
	for i := range documents {
		if err := render(i); err != nil {
			return err
		}
	}
	file := st.api.Path("ingresses.yaml")
	save := func() error { return os.WriteFile(file, bytes.Join(documents, []byte("---\n")), 0o600) }
	if err := save(); err != nil {
		return err
	}
	st.dnsAddr = lab.Loopback(lab.Port())
	p, err := spawn(ctx, []string{
		st.binary, "--manifests=" + file, "--provider=inmemory", "--inmemory-zone=example.com", "--serve-dns=" + st.dnsAddr, "--metrics-address=0",
	})
	if err != nil {
		return err
	}
	defer p.Kill()
	a := &st.fleet[0]
	if err := st.await(ctx, a.lastHost(), a.address); err != nil {
		return err
	}
	record("`--manifests`: start to answer, s", time.Since(p.began).Seconds())
	time.Sleep(2 * time.Second)
	a.address = st.nextAddress()
	err = errors.Join(render(0), save())
	began := time.Now()
	err = errors.Join(err, st.await(ctx, a.lastHost(), a.address))
	record("`--manifests`: edit to answer, s", time.Since(began).Seconds())
	record("`--manifests`: peak memory, MB", p.peakMB())
	return errors.Join(err, st.queries(ctx, record))
}

// queries asks over UDP from eight clients, each waiting for its answer.
func (st *stage) queries(ctx context.Context, record recorder) error {
	const length = 3 * time.Second
	var answered atomic.Int64
	var group errgroup.Group
	for client := range 8 {
		group.Go(func() error {
			c := new(dns.Client)
			conn, err := c.DialContext(ctx, st.dnsAddr)
			if err != nil {
				return err
			}
			for i, began := client, time.Now(); err == nil && time.Since(began) < length; i += 8 {
				var reply *dns.Msg
				reply, _, err = c.ExchangeWithConn(new(dns.Msg).SetQuestion(st.fleet[i%len(st.fleet)].lastHost()+".", dns.TypeA), conn)
				if err == nil {
					answered.Add(int64(len(reply.Answer)))
				}
			}
			return errors.Join(err, conn.Close())
		})
	}
	err := group.Wait()
	record("`--serve-dns`: answers a second", float64(answered.Load())/length.Seconds())
	return err
}
