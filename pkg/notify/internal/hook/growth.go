package hook

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"

	"github.com/hostmaster-dns/hostmaster/pkg/notify/internal/pattern"
)

// maxString bounds, in bytes, a string that one call builds. It is above the largest body.
const maxString = 4 << 20

// boundGrowth checks, before the call, the functions whose result can be far larger than their
// arguments. CEL counts a call's cost only afterwards, when it could already have used up all memory.
func boundGrowth(env *cel.Env) cel.ProgramOption {
	return cel.CustomDecoratorV2(func(node interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
		call, ok := node.(interpreter.InterpretableCall)
		if !ok || !slices.Contains([]string{"replace", "join", "format", "split"}, call.Function()) {
			return node, nil
		}
		bindings, err := env.Functions()[call.Function()].Bindings()
		if err != nil {
			return nil, err
		}
		anyOverload := bindings[len(bindings)-1].Function
		return interpreter.NewCall(call.ID(), call.Function(), call.OverloadID(), call.Args(), func(args ...ref.Val) ref.Val {
			if resultSize(call.Function(), args) > maxString {
				return types.WrapErr(ErrTooCostly)
			}
			return anyOverload(args...)
		}), nil
	})
}

// boundPatterns replaces the function matches with one that refuses a large regular expression.
func boundPatterns() cel.ProgramOption {
	return cel.CustomDecoratorV2(func(node interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
		call, ok := node.(interpreter.InterpretableCall)
		if !ok || call.Function() != "matches" {
			return node, nil
		}
		return interpreter.NewCall(call.ID(), call.Function(), call.OverloadID(), call.Args(), matches), nil
	})
}

func matches(args ...ref.Val) ref.Val {
	text, isText := args[0].(types.String)
	expression, isExpression := args[1].(types.String)
	if !isText || !isExpression {
		return types.NoSuchOverloadErr()
	}
	p, err := pattern.New(string(expression), pattern.MaxSteps)
	if errors.Is(err, pattern.ErrTooLarge) {
		return types.WrapErr(fmt.Errorf("%w: %w", ErrTooCostly, err))
	}
	if err != nil {
		return types.WrapErr(err)
	}
	return types.Bool(p.Matches(string(text)))
}

// resultSize estimates the bytes that a call of replace, split, join or format would return.
func resultSize(function string, args []ref.Val) int64 {
	text := func(i int) string {
		value, _ := args[min(i, len(args)-1)].(types.String)
		return string(value)
	}
	switch function {
	case "replace":
		return int64(strings.Count(text(0), text(1))) * int64(len(text(2)))
	case "split":
		const partSize = 16
		return int64(strings.Count(text(0), text(1))) * partSize
	case "join":
		return maxString - spend(maxString, args[0], int64(len(text(1))))
	}
	return maxString - spend(maxString, args[1], 0)
}

// spend takes the size of a value, and extra for each of its parts, off a budget. It stops when
// that is used up, since a list can hold the same large value any number of times.
func spend(budget int64, value ref.Val, extra int64) int64 {
	switch value := value.(type) {
	case types.String:
		budget -= int64(len(value))
	case types.Bytes:
		budget -= int64(len(value))
	case traits.Iterable:
		for parts := value.Iterator(); budget >= 0 && parts.HasNext() == types.True; {
			part := parts.Next()
			budget = spend(budget-extra, part, extra)
			if entries, ok := value.(traits.Mapper); ok {
				budget = spend(budget, entries.Get(part), extra)
			}
		}
	}
	return budget - 1
}
