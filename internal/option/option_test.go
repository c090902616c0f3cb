package option_test

import (
	"fmt"
	"io/fs"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/internal/option"
)

func TestRewordReplacesFieldsAndNothingElse(t *testing.T) {
	flags := option.Flags{"Prefix": "--txt-prefix", "Suffix": "--txt-suffix"}
	inner := option.Errorf("%s and %s: %w", option.Field("Suffix"), option.Field("Other"), fs.ErrInvalid)
	err := fmt.Errorf("registry: %w", option.Errorf("%s is %q: %w", option.Field("Prefix"), "Prefix", inner))

	require.EqualError(t, err, `registry: Prefix is "Prefix": Suffix and Other: invalid argument`)
	require.ErrorIs(t, err, fs.ErrInvalid)
	require.EqualError(t, flags.Reword(err), `registry: --txt-prefix is "Prefix": --txt-suffix and Other: invalid argument`)
	require.Equal(t, fs.ErrInvalid, flags.Reword(fs.ErrInvalid))
	require.NoError(t, flags.Reword(nil))
}
