package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// deployment holds the settings that --from-deployment takes from a Deployment of the controller.
//
// Whoever can edit the Deployment need not be trusted with the user's machine. So a setting is left
// out if it would have a local file read, a program run, or the user's cluster credentials sent
// elsewhere, and a note says so.
type deployment struct {
	namespace, name string
	notes           io.Writer
	// arguments and flagVariables are the flags that the container gets in each of the two ways.
	arguments, flagVariables settings
	// variables are all those of the container. used has the names of those that were asked for.
	variables map[string]variable
	used      map[string]bool
	// hidden are the envFrom sources that could not be read, and so may hold any setting.
	hidden []error
}

// deploymentObject is the part of a Deployment that is read. The package of the whole type would add
// half a megabyte to every running controller.
type deploymentObject struct {
	Spec struct {
		Template corev1.PodTemplateSpec `json:"template"`
	} `json:"spec"`
}

// deploymentReader is a command that has --from-deployment.
type deploymentReader interface {
	readDeployment(ctx context.Context, p *process) (*deployment, error)
}

// readDeployment reads the Deployment, and what its variables refer to, with the user's own permissions.
func (o *operator) readDeployment(ctx context.Context, p *process) (*deployment, error) {
	namespace, name, _ := strings.Cut(strings.TrimSpace(o.deployment), "/")
	if namespace == "" || name == "" || strings.Contains(name, "/") {
		return nil, errors.New("write it as NAMESPACE/NAME")
	}
	cluster, err := o.flags.kube.load(p)
	if err != nil {
		return nil, err
	}
	objects, err := newObjectGetter(cluster, namespace)
	if err != nil {
		return nil, err
	}
	var object deploymentObject
	if err := objects.get(ctx, "/apis/apps/v1", "deployments", name, &object); err != nil {
		return nil, err
	}
	container, err := controllerContainer(object.Spec.Template.Spec.Containers)
	if err != nil {
		return nil, err
	}

	env := newPodEnvironment(objects, &object.Spec.Template, &p.secrets)
	env.resolve(ctx, container)
	d := &deployment{namespace: namespace, name: name, notes: p.Stderr, variables: env.variables, used: map[string]bool{}, hidden: env.hidden}
	for _, err := range d.hidden {
		d.note("any settings in envFrom are missing: %v", err)
	}
	words, err := controllerArguments(container)
	if err != nil {
		return nil, err
	}
	if err := d.readFlags(env, words, p.flags); err != nil {
		return nil, err
	}
	return d, nil
}

// controllerContainer tells the controller from its sidecars, such as a plugin.
func controllerContainer(containers []corev1.Container) (*corev1.Container, error) {
	if len(containers) == 1 {
		return &containers[0], nil
	}
	hasProvider := func(container corev1.Container) bool {
		isFlag := func(word string) bool { return word == "--provider" || strings.HasPrefix(word, "--provider=") }
		isVariable := func(v corev1.EnvVar) bool { return v.Name == "EXTERNAL_DNS_PROVIDER" }
		return slices.ContainsFunc(slices.Concat(container.Command, container.Args), isFlag) || slices.ContainsFunc(container.Env, isVariable)
	}
	hasUsualName := func(container corev1.Container) bool {
		return container.Name == "hostmaster" || container.Name == "external-dns"
	}
	for _, isController := range []func(corev1.Container) bool{hasUsualName, hasProvider} {
		found := slices.DeleteFunc(slices.Clone(containers), func(container corev1.Container) bool { return !isController(container) })
		if len(found) == 1 {
			return &found[0], nil
		}
	}
	return nil, errors.New("it is not clear which container is the controller: none alone is called hostmaster or external-dns, or has --provider")
}

// controllerArguments returns a container's arguments, without the program and the word "run".
func controllerArguments(container *corev1.Container) ([]string, error) {
	words := container.Args
	if len(container.Command) > 0 {
		words = slices.Concat(container.Command[1:], container.Args)
	}
	if len(words) > 0 && words[0] == defaultCommand {
		return words[1:], nil
	}
	if len(words) > 0 && !strings.HasPrefix(words[0], "--") && !strings.HasPrefix(words[0], "@") && !strings.HasPrefix(words[0], "$(") {
		return nil, fmt.Errorf("container %s runs a script or another command than run, so its flags cannot be known; give them yourself", container.Name)
	}
	return words, nil
}

// note tells the user what was done about one of the Deployment's settings.
func (d *deployment) note(format string, args ...any) {
	fmt.Fprintf(d.notes, "hostmaster: Deployment %s/%s: %s\n", d.namespace, d.name, printable(fmt.Sprintf(format, args...)))
}

// providerGetenv returns the getenv for a provider: the user's own variable wins, and then the Deployment's.
func (d *deployment) providerGetenv(own func(string) string) func(string) string {
	return func(name string) string {
		firstUse := !d.used[name]
		d.used[name] = true
		theirs := d.variables[name]
		if value := own(name); value != "" {
			return value
		}
		why := ""
		if theirs.unknown != nil {
			why = theirs.unknown.Error()
		} else if theirs.value != "" && namesFile(name, theirs.value) {
			why = "it names a file in the Pod"
		}
		if why == "" {
			return theirs.value
		}
		if firstUse {
			d.note("%s is left out, so set it yourself: %s", name, why)
		}
		return ""
	}
}

// namesFile reports whether a provider would open the file that a variable names.
func namesFile(name, value string) bool {
	hasSuffix := func(suffix string) bool { return strings.HasSuffix(name, suffix) }
	return slices.ContainsFunc([]string{"_FILE", "_CONFIG", "_PATH", "_DIR"}, hasSuffix) || strings.HasPrefix(strings.TrimSpace(value), "file:")
}

// noteUnusedVariables names the variables that nothing has asked for. The clouds' SDKs read theirs
// from the process, and some of those name files and programs, so they are not passed on.
func (d *deployment) noteUnusedVariables() {
	var unused []string
	for _, name := range slices.Sorted(maps.Keys(d.variables)) {
		if !d.used[name] && !d.variables[name].aboutPod {
			unused = append(unused, name)
		}
	}
	if len(unused) > 0 {
		d.note("these variables are not used, and a cloud's SDK takes your own credentials: %s", strings.Join(unused, ", "))
	}
}
