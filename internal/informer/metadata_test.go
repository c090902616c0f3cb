package informer

import (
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
			Labels:        map[string]string{LastAppliedKey: "a label"},
			Annotations:   map[string]string{"a": LastAppliedKey, LastAppliedKey: "{}", LastAppliedKey + "-too": "", "z": "last"},
			ManagedFields: []metav1.ManagedFieldsEntry{{Manager: "helm"}, {Manager: "controller"}},
		},
		Spec: corev1.ServiceSpec{ClusterIP: "192.0.2.1"},
	}
}

func TestALeanObjectLacksOnlyWhatItMay(t *testing.T) {
	for _, lean := range []bool{false, true} {
		want := wholeService()
		data, err := want.Marshal()
		require.NoError(t, err)
		if lean {
			want.ManagedFields = nil
			delete(want.Annotations, LastAppliedKey)
		}
		got := &corev1.Service{}
		require.NoError(t, codec{lean: lean}.unmarshalObject(data, got))
		assert.Equal(t, want, got)
	}
}

func TestALeanObjectThatIsCutShortFailsAsAWholeOneDoes(t *testing.T) {
	data, err := wholeService().Marshal()
	require.NoError(t, err)
	for length := range data {
		whole := new(corev1.Service).Unmarshal(data[:length])
		lean := codec{lean: true}.unmarshalObject(slices.Clone(data[:length]), &corev1.Service{})
		assert.Equal(t, whole, lean, "after %d bytes", length)
	}
}
