package lab

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
)

// BINDOptions say what a BIND serves.
type BINDOptions struct {
	// Zones are the apexes, without final dots.
	Zones []string
	// Records are lines that the zones start with.
	Records []string
	// Rights replaces the statements, in each zone, that let the lab's key transfer and update it.
	Rights string
	// Options are further statements for the options block, and Config for the top level.
	Options, Config string
	// Env adds to the server's environment.
	Env []string
}

// BIND is a BIND 9 that only answers for its own zones.
type BIND struct {
	NameServer
	statistics int
}

// StartBIND starts a BIND.
func StartBIND(o BINDOptions) (*BIND, error) {
	b := &BIND{NameServer: NameServer{Port: Port(), Zones: o.Zones}, statistics: Port()}
	config := fmt.Sprintf(`%s
key %q { algorithm %s; secret %q; };
controls { };
statistics-channels { inet 127.0.0.1 port %d; };
logging { channel out { stderr; severity notice; }; category default { out; }; };
options {
	listen-on port %d { 127.0.0.1; };
	listen-on-v6 { none; };
	pid-file none;
	session-keyfile none;
	recursion no;
	dnssec-validation no;
	notify no;
	%s
};
`, o.Config, TSIGKeyName, TSIGAlgorithm, TSIGSecret, b.statistics, b.Port, o.Options)
	rights := cmp.Or(o.Rights, fmt.Sprintf("allow-transfer { key %q; }; allow-update { key %[1]q; };", TSIGKeyName))
	files := zoneFiles(o.Zones, o.Records)
	files["named.conf"] = config
	for _, zone := range o.Zones {
		files["named.conf"] += fmt.Sprintf("zone %q { type primary; file %q; %s };\n", zone, zone+".zone", rights)
	}

	var err error
	if b.Server, err = NewServer("named", files); err != nil {
		return nil, err
	}
	b.Env = o.Env
	// BIND itself would report a faulty configuration to syslog alone.
	if err := b.Run("named-checkconf", b.Path("named.conf")); err != nil {
		b.Close()
		return nil, err
	}
	// With -g BIND would log each record of each update, and ignore the logging block.
	if err := b.Launch(b.ready, "-f", "-4", "-c", b.Path("named.conf")); err != nil {
		return nil, err
	}
	return b, nil
}

// Restore restarts the server without its journals, as after a backup of its zone files is put back.
// BIND writes updates into those files only after 15 minutes, so the zones are then as they started.
func (b *BIND) Restore() error {
	b.Kill()
	for _, zone := range b.Zones {
		if err := os.RemoveAll(b.Path(zone + ".zone.jnl")); err != nil {
			return err
		}
	}
	return b.Start()
}

// Counts say what a BIND was asked since it last started.
type Counts struct {
	// Updates are those that it accepted, also if they changed nothing.
	Updates int
	// Requests are messages of any kind.
	Requests int
	// SOA, IXFR, AXFR and TKEY are queries of these types.
	SOA, IXFR, AXFR, TKEY int
}

// Counts reads the server's statistics.
func (b *BIND) Counts() (Counts, error) {
	body, err := Get("http://" + Loopback(b.statistics) + "/json/v1/server")
	if err != nil {
		return Counts{}, err
	}
	var statistics struct {
		NSStats struct{ UpdateDone, Requestv4 int }
		QTypes  Counts
	}
	err = json.Unmarshal([]byte(body), &statistics)
	counts := statistics.QTypes
	counts.Updates, counts.Requests = statistics.NSStats.UpdateDone, statistics.NSStats.Requestv4
	return counts, err
}
