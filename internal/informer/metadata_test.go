package informer

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func wholeService() *corev1.Service {
	return &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{
			Name: "web", Generation: 3, Finalizers: []string{"example.com/keep"},
			Labels:        map[string]string{lastAppliedKey: "a label"},
			Annotations:   map[string]string{"a": lastAppliedKey, lastAppliedKey: "{}", lastAppliedKey + "-too": "", "z": "last"},
			ManagedFields: []metav1.ManagedFieldsEntry{{Manager: "helm"}, {Manager: "controller"}},
		},
		Spec: corev1.ServiceSpec{ClusterIP: "192.0.2.1"},
	}
}

func TestALeanObjectLacksOnlyWhatItMay(t *testing.T) {
	for _, c := range []struct {
		lean        Lean
		annotations []string
	}{
		{Lean{}, nil},
		{Lean{Labels: true, Annotations: []string{"z", "kubectl"}}, []string{"z"}},
		{Lean{AnnotationPrefixes: []string{""}}, []string{"a", lastAppliedKey + "-too", "z"}},
		{Lean{Annotations: []string{lastAppliedKey}, AnnotationPrefixes: []string{"a"}}, []string{"a", lastAppliedKey}},
	} {
		want := wholeService()
		data, err := want.Marshal()
		require.NoError(t, err)
		got := &corev1.Service{}
		require.NoError(t, codec{lean: &c.lean}.unmarshalObject(data, got))

		want.ManagedFields = nil
		maps.DeleteFunc(want.Annotations, func(key, _ string) bool { return !slices.Contains(c.annotations, key) })
		if c.annotations == nil {
			want.Annotations = nil
		}
		if !c.lean.Labels {
			want.Labels = nil
		}
		assert.Equal(t, want, got, "%+v", c.lean)
	}
}

func TestALeanObjectThatIsCutShortFailsAsAWholeOneDoes(t *testing.T) {
	data, err := wholeService().Marshal()
	require.NoError(t, err)
	for length := range data {
		whole := new(corev1.Service).Unmarshal(data[:length])
		lean := codec{lean: &Lean{}}.unmarshalObject(slices.Clone(data[:length]), &corev1.Service{})
		assert.Equal(t, whole, lean, "after %d bytes", length)
	}
}
