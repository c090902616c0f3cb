package mirror

import (
	"maps"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestATableBehavesLikeAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	got, want := newTable(), map[string]packed{}
	for range 5000 {
		name := strconv.Itoa(random.IntN(700))
		require.Equal(t, want[name], got.get(name))
		// Some are empty, some read like another name, and some need two bytes for their length.
		sets := packed(strings.Repeat(strconv.Itoa(random.IntN(700)), []int{0, 1, 200}[random.IntN(3)]))
		got.put(name, sets)
		want[name] = sets
		if sets == "" {
			delete(want, name)
		}
		require.Len(t, want, got.size)
	}
	require.Equal(t, want, maps.Collect(got.all()))
}

func TestATableMayGrowWhileItIsRead(t *testing.T) {
	names := newTable()
	names.put("a", "1")
	names.put("b", "2")
	read := map[string]packed{}
	for name, sets := range names.all() {
		read[name] = sets
		for i := range 100 {
			names.put(name+strconv.Itoa(i), "3")
		}
	}
	require.Equal(t, map[string]packed{"a": "1", "b": "2"}, read)
}
