// Package unstructured reads objects of any resource, by their annotations and by templates.
package unstructured

import (
	"fmt"
	"maps"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/hostmaster-dns/hostmaster/source"
	"github.com/hostmaster-dns/hostmaster/source/internal/core"
)

// object is what templates see.
type object struct {
	metav1.TypeMeta
	metav1.ObjectMeta
	Object, Metadata, Spec, Status map[string]any
}

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (o *object) UnmarshalJSON(data []byte) error {
	var header metav1.PartialObjectMetadata
	err := kubejson.Unmarshal(data, &header)
	o.TypeMeta = header.TypeMeta
	o.ObjectMeta = header.ObjectMeta
	if err != nil {
		return err
	}
	err = kubejson.Unmarshal(data, &o.Object)
	o.Metadata, _ = o.Object["metadata"].(map[string]any)
	o.Spec, _ = o.Object["spec"].(map[string]any)
	o.Status, _ = o.Object["status"].(map[string]any)
	return err
}

// Kind returns the kind of --source=unstructured for one resource.
func Kind(resource Resource) source.AnyKind {
	return source.Kind[object]{
		Resource: source.Resource[object]{
			Group: resource.Group, Plural: resource.Plural, Versions: []string{resource.Version},
			Kind: resource.kindOrGuess(), KindGuessed: resource.Kind == "", ClusterScoped: resource.ClusterScoped,
			Predict: keepLiveStatus,
		},
		Source:             "unstructured",
		Read:               resource.read,
		IgnoresProperties:  true,
		AlwaysHasTTL:       true,
		AlwaysHasNamespace: true,
	}
}

func (res Resource) read(r *source.Reading, o *object) {
	if o.Kind != "" && !strings.EqualFold(o.Kind, res.kindOrGuess()) {
		// Its records would get an ownership record that no later start recognizes.
		r.Refuse(fmt.Sprintf("its kind was taken to be %s; restart Hostmaster, or give --unstructured-resource=%s=%.63s",
			res.kindOrGuess(), res, o.Kind))
	}
	// As in ExternalDNS, --ignore-hostname-annotation does not apply.
	hosts := r.Annotation("hostname").Items()
	target := r.Annotation("target")
	r.Point(hosts, target, nil)
	if !core.Chosen(target) {
		hosts = nil
		r.WhyNoAddress("neither the target annotation nor a template gives one")
	}
	r.KeepTemplateNames(r.PointTemplates(hosts), len(o.Status) > 0)
}

// keepLiveStatus has .Object.status agree with .Status, which a manifest takes from the live object.
func keepLiveStatus(manifest, live *object) {
	if live != nil && live.Status != nil {
		manifest.Object = maps.Clone(manifest.Object)
		manifest.Object["status"] = live.Status
	}
}
