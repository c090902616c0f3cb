package cli

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// variable is one variable of a container.
type variable struct {
	// value holds [unknownValue] in place of each part that could not be read, and unknown says why.
	value   string
	unknown error
	// aboutPod is set if the value describes the Pod, as its name does.
	aboutPod bool
}

func unknownVariable(why error) variable { return variable{value: unknownValue, unknown: why} }

// podEnvironment works out a container's variables as the kubelet does.
type podEnvironment struct {
	objects objectGetter
	pod     *corev1.PodTemplateSpec
	// secrets is told of each value that comes from a Secret.
	secrets   *redactor
	variables map[string]variable
	// hidden has an error for each envFrom source that could not be read.
	hidden []error
}

func newPodEnvironment(objects objectGetter, pod *corev1.PodTemplateSpec, secrets *redactor) *podEnvironment {
	return &podEnvironment{objects: objects, pod: pod, secrets: secrets, variables: map[string]variable{}}
}

// resolve reads envFrom and then env. A later entry replaces an earlier one of the same name.
func (e *podEnvironment) resolve(ctx context.Context, container *corev1.Container) {
	for _, from := range container.EnvFrom {
		var data map[string]string
		var err error
		if ref := from.SecretRef; ref != nil {
			data, err = e.readSecret(ctx, ref.Name, ref.Optional)
		} else if ref := from.ConfigMapRef; ref != nil {
			data, err = e.readConfigMap(ctx, ref.Name, ref.Optional)
		}
		if err != nil {
			e.hidden = append(e.hidden, err)
		}
		for key, value := range data {
			e.variables[from.Prefix+key] = variable{value: value}
		}
	}
	for _, entry := range container.Env {
		if entry.ValueFrom == nil {
			e.variables[entry.Name] = e.expand(entry.Value)
		} else if v, isSet := e.readReference(ctx, entry.Name, entry.ValueFrom); isSet {
			e.variables[entry.Name] = v
		}
	}
}

// readReference returns the variable that a valueFrom gives, or false if that is optional and absent.
func (e *podEnvironment) readReference(ctx context.Context, name string, from *corev1.EnvVarSource) (variable, bool) {
	var (
		data     map[string]string
		key      string
		optional *bool
		err      error
	)
	switch {
	case from.SecretKeyRef != nil:
		key = from.SecretKeyRef.Key
		optional = from.SecretKeyRef.Optional
		data, err = e.readSecret(ctx, from.SecretKeyRef.Name, optional)
	case from.ConfigMapKeyRef != nil:
		key = from.ConfigMapKeyRef.Key
		optional = from.ConfigMapKeyRef.Optional
		data, err = e.readConfigMap(ctx, from.ConfigMapKeyRef.Name, optional)
	default:
		return e.readPodField(name, from.FieldRef), true
	}
	if err != nil {
		return unknownVariable(err), true
	}
	value, found := data[key]
	if !found && !isTrue(optional) {
		return unknownVariable(fmt.Errorf("the Secret or ConfigMap of %s has no key %s", name, key)), true
	}
	return variable{value: value}, found
}

// podMapField matches a fieldPath such as metadata.labels['app'].
var podMapField = regexp.MustCompile(`^metadata\.(labels|annotations)\['(.*)'\]$`)

// readPodField knows the fields that all Pods of the Deployment share. field may be nil.
func (e *podEnvironment) readPodField(name string, field *corev1.ObjectFieldSelector) variable {
	path := ""
	if field != nil {
		path = field.FieldPath
	}
	v := variable{aboutPod: true}
	match := podMapField.FindStringSubmatch(path)
	switch {
	case path == "metadata.namespace":
		v.value = e.objects.namespace
	case path == "spec.serviceAccountName":
		v.value = cmp.Or(e.pod.Spec.ServiceAccountName, "default")
	case match != nil && match[1] == "labels":
		v.value = e.pod.Labels[match[2]]
	case match != nil:
		v.value = e.pod.Annotations[match[2]]
	default:
		v.value = unknownValue
		v.unknown = fmt.Errorf("only a running Pod has a value for %s", name)
	}
	return v
}

func (e *podEnvironment) readSecret(ctx context.Context, name string, optional *bool) (map[string]string, error) {
	var secret corev1.Secret
	err := e.objects.get(ctx, "/api/v1", "secrets", name, &secret)
	if err != nil && (!apierrors.IsNotFound(err) || !isTrue(optional)) {
		return nil, err
	}
	data := map[string]string{}
	for key, value := range secret.Data {
		data[key] = string(value)
		e.secrets.add(string(value))
	}
	return data, nil
}

func (e *podEnvironment) readConfigMap(ctx context.Context, name string, optional *bool) (map[string]string, error) {
	var configMap corev1.ConfigMap
	err := e.objects.get(ctx, "/api/v1", "configmaps", name, &configMap)
	if err != nil && (!apierrors.IsNotFound(err) || !isTrue(optional)) {
		return nil, err
	}
	return configMap.Data, nil
}

func isTrue(flag *bool) bool { return flag != nil && *flag }

// variableReference matches $(NAME), and the $$ that escapes a dollar sign.
var variableReference = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

// expand replaces each $(NAME) with the variable of that name. As in Kubernetes, a reference to a
// variable that is not set stays as it is written.
func (e *podEnvironment) expand(text string) variable {
	var expanded variable
	expanded.value = variableReference.ReplaceAllStringFunc(text, func(reference string) string {
		if reference == "$$" {
			return "$"
		}
		v, isSet := e.variables[strings.TrimSuffix(strings.TrimPrefix(reference, "$("), ")")]
		if !isSet && len(e.hidden) == 0 {
			return reference
		}
		if !isSet {
			v = unknownVariable(e.hidden[0])
		}
		expanded.unknown = cmp.Or(expanded.unknown, v.unknown)
		return v.value
	})
	return expanded
}
