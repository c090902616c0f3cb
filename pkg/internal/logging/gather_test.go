package logging

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

type writes []string

func (w *writes) Write(p []byte) (int, error) {
	*w = append(*w, string(p))
	return len(p), nil
}

func TestGatherer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var got writes
		var want strings.Builder
		g := Gather(&got)
		line := func(i int) {
			fmt.Fprintln(g, "line", i)
			fmt.Fprintln(&want, "line", i)
		}
		line(0)
		require.Equal(t, writes{"line 0\n"}, got, "the first line does not wait")

		for i := range 1000 {
			line(i)
		}
		time.Sleep(gatherFor)
		synctest.Wait()
		require.Equal(t, want.String(), strings.Join(got, ""), "the end of a burst needs no Flush")
		require.Len(t, got, 4)
		for _, write := range got {
			require.LessOrEqual(t, len(write), gatherBytes)
			require.True(t, strings.HasSuffix(write, "\n"))
		}

		line(1)
		line(2)
		g.Flush()
		require.Equal(t, want.String(), strings.Join(got, ""))
	})
}
