package traefik

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"strconv"
	"strings"

	"github.com/hostmaster-dns/hostmaster/source"
)

// maxRuleSize leaves room for a rule with as many names as one object may have.
const maxRuleSize = 256 << 10

// hostsOfRule returns the hosts that a rule matches. Traefik's rules are Go expressions. In version 2 a
// matcher takes several hosts, and in version 3 one.
func hostsOfRule(rule, field string) ([]source.Item, error) {
	if len(rule) > maxRuleSize {
		return nil, fmt.Errorf("it is longer than %d KiB", maxRuleSize>>10)
	}
	// To Go, a line break before an operator would end the expression.
	rule = strings.Join(strings.Fields(rule), " ")
	if rule == "" {
		return nil, nil
	}
	expression, err := parser.ParseExpr(rule)
	if err != nil {
		return nil, err
	}
	reader := ruleReader{field: field}
	err = reader.read(expression, false)
	return reader.hosts, err
}

type ruleReader struct {
	field string
	hosts []source.Item
}

func (r *ruleReader) read(expression ast.Expr, negated bool) error {
	switch e := expression.(type) {
	case *ast.ParenExpr:
		return r.read(e.X, negated)
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			return r.read(e.X, !negated)
		}
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			if err := r.read(e.X, negated); err != nil {
				return err
			}
			return r.read(e.Y, negated)
		}
	case *ast.CallExpr:
		if name, ok := e.Fun.(*ast.Ident); ok {
			return r.readMatcher(name.Name, e.Args, negated)
		}
	}
	return errors.New("it must be matchers such as Host(`example.com`), joined by &&, || and ! as needed")
}

func (r *ruleReader) readMatcher(name string, arguments []ast.Expr, negated bool) error {
	var dropped string
	switch strings.ToLower(name) {
	case "host", "hostheader", "hostsni":
	case "hostregexp", "hostsniregexp":
		dropped = "it is a pattern; list its names in the hostname annotation"
	default:
		return nil
	}
	if negated {
		dropped = "its matcher is negated"
	}
	for _, argument := range arguments {
		literal, ok := argument.(*ast.BasicLit)
		if !ok || literal.Kind != token.STRING {
			return fmt.Errorf("the hosts of %s must be in backticks or double quotes", name)
		}
		host, err := strconv.Unquote(literal.Value)
		if err != nil {
			return err
		}
		// Traefik's ** is a wildcard for any number of labels, which is what * is in DNS.
		if strings.HasPrefix(host, "**.") {
			host = host[1:]
		}
		item := source.Item{Value: host, Field: r.field, Dropped: dropped}
		if host == "*" {
			item.Dropped = "it stands for any host"
		}
		r.hosts = append(r.hosts, item)
	}
	return nil
}
