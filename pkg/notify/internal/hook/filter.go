package hook

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/ext"
	"github.com/google/cel-go/interpreter"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

const (
	// costLimit bounds one evaluation. It is the API server's own limit for one expression.
	costLimit = 1_000_000
	// timeLimit stops an evaluation whose cost CEL has underestimated.
	timeLimit = 5 * time.Second

	// maxFilters and maxFilterText bound the different filters of one Receiver.
	maxFilters    = 250
	maxFilterText = 64 << 10
)

// ErrTooCostly means that a filter was stopped.
var ErrTooCostly = errors.New("the filter is over its cost limit")

// Filter is a compiled CEL expression. A nil Filter admits everything.
type Filter struct{ program cel.Program }

// Compiler compiles the filters of one Receiver. The zero value is ready.
type Compiler struct {
	env *cel.Env
	// filters are those compiled so far, by their text, and length is the sum of those texts.
	filters map[string]*Filter
	length  int
}

// Compile returns nil for an empty expression.
func (c *Compiler) Compile(expression string) (*Filter, error) {
	if strings.TrimSpace(expression) == "" {
		return nil, nil
	}
	if filter := c.filters[expression]; filter != nil {
		return filter, nil
	}
	c.length += len(expression)
	if len(c.filters) >= maxFilters || c.length > maxFilterText {
		return nil, fmt.Errorf("a Receiver may have %d different filters, of %d KiB together; split it in two", maxFilters, maxFilterText>>10)
	}
	if c.env == nil {
		env, err := cel.NewEnv(
			cel.Variable("res", cel.MapType(cel.StringType, cel.DynType)), cel.Variable("req", cel.DynType),
			ext.Strings(), ext.Sets(), ext.Encoders(ext.EncodersVersion(0)), cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true),
		)
		if err != nil {
			return nil, err
		}
		c.env = env
		c.filters = map[string]*Filter{}
	}
	filter, err := compile(c.env, expression)
	if err != nil {
		return nil, err
	}
	c.filters[expression] = filter
	return filter, nil
}

func compile(env *cel.Env, expression string) (*Filter, error) {
	ast, issues := env.Compile(expression)
	if issues.Err() != nil {
		return nil, issues.Err()
	}
	if result := ast.OutputType(); !result.IsExactType(cel.BoolType) && !result.IsExactType(cel.DynType) {
		return nil, fmt.Errorf("the result is of type %s, and must be a bool", result)
	}
	program, err := env.Program(ast, cel.CostLimit(costLimit), cel.InterruptCheckFrequency(100), boundGrowth(env), boundPatterns())
	return &Filter{program}, err
}

// Admits evaluates the filter for one object. The error may quote the object or the payload.
func (f *Filter) Admits(ctx context.Context, object *metav1.PartialObjectMetadata, payload Payload) (bool, error) {
	if f == nil {
		return true, nil
	}
	resource, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return false, err
	}
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	result, _, err := f.program.ContextEval(ctx, map[string]any{"res": resource, "req": payload})
	if _, stopped := errors.AsType[interpreter.EvalCancelledError](err); stopped || err != nil && ctx.Err() != nil {
		return false, ErrTooCostly
	}
	if err != nil {
		return false, err
	}
	admitted, ok := result.Value().(bool)
	if !ok {
		return false, fmt.Errorf("the result is of type %s, and must be a bool", result.Type().TypeName())
	}
	return admitted, nil
}
