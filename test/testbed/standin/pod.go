package standin

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cluster-census/census/test/testbed/controlplane"
)

// imageBin is where the Dockerfile puts the programs.
const imageBin = "/usr/local/bin/"

// Pod is a workload's container as a process. Its mounts are local folders,
// its ports are on loopback, and KUBECONFIG holds its service account's token.
type Pod struct {
	*controlplane.Process
	owner workload
	dir   string
	// mounted holds the resource version of each volume's source.
	mounted     map[string]string
	livenessURL string
	// Addresses holds the host:port of each of the container's ports, by name.
	Addresses map[string]string
}

func (k *Kubelet) startPod(ctx context.Context, owner workload) (*Pod, error) {
	spec := owner.spec
	container := spec.Containers[0]
	if len(spec.Containers) != 1 || len(container.Command) == 0 || !strings.HasPrefix(container.Command[0], imageBin) {
		return nil, errors.New("the stand-in runs one container, whose command is in " + imageBin)
	}
	dir := filepath.Join(k.cluster.Dir, fmt.Sprint(owner.GetName(), "-", k.started))
	pod := &Pod{owner: owner, dir: dir, mounted: map[string]string{}, Addresses: map[string]string{}}
	if err := errors.Join(os.MkdirAll(dir, 0o700), k.mountVolumes(ctx, pod)); err != nil {
		return nil, err
	}
	account, err := k.cluster.ServiceAccount(ctx, owner.GetNamespace(), spec.ServiceAccountName)
	if err != nil {
		return nil, err
	}
	k.started++

	kubeconfig := filepath.Join(dir, "service-account")
	errs := []error{controlplane.WriteKubeconfig(kubeconfig, k.cluster.Name, account)}
	var local []string // Pairs of what the pod spec says and what it is here.
	for _, mount := range container.VolumeMounts {
		local = append(local, mount.MountPath, filepath.Join(dir, mount.Name))
	}
	for _, port := range container.Ports {
		free, err := controlplane.FreePort()
		errs = append(errs, err)
		address := fmt.Sprint("127.0.0.1:", free)
		pod.Addresses[port.Name] = address
		local = append(local, fmt.Sprint("=:", port.ContainerPort), "="+address)
		if probe := container.LivenessProbe; probe != nil && probe.HTTPGet.Port.StrVal == port.Name {
			pod.livenessURL = "http://" + address + probe.HTTPGet.Path
		}
	}

	localize := strings.NewReplacer(local...).Replace
	command := []string{filepath.Join(k.binaries, path.Base(container.Command[0]))}
	for _, arg := range slices.Concat(container.Command[1:], container.Args) {
		if arg = localize(arg); strings.Contains(arg, "=:") {
			errs = append(errs, fmt.Errorf("%s names a port that the container does not declare", arg))
		}
		command = append(command, arg)
	}
	env := []string{"KUBECONFIG=" + kubeconfig}
	for _, variable := range container.Env {
		env = append(env, variable.Name+"="+localize(variable.Value))
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	pod.Process, err = controlplane.StartProcess(filepath.Join(dir, "log"), env, command...)
	return pod, err
}

// mountVolumes writes what has changed. It fails while a source is missing, which leaves a new pod pending.
func (k *Kubelet) mountVolumes(ctx context.Context, pod *Pod) error {
	for _, volume := range pod.owner.spec.Volumes {
		var secret corev1.Secret
		var configMap corev1.ConfigMap
		err, key := errors.New("the stand-in mounts Secrets and ConfigMaps only"), client.ObjectKey{Namespace: pod.owner.GetNamespace()}
		if volume.Secret != nil {
			key.Name = volume.Secret.SecretName
			err = k.client.Get(ctx, key, &secret)
		} else if volume.ConfigMap != nil {
			key.Name = volume.ConfigMap.Name
			err = k.client.Get(ctx, key, &configMap)
		}
		if err != nil {
			return fmt.Errorf("volume %s: %w", volume.Name, err)
		}

		if version := secret.ResourceVersion + configMap.ResourceVersion; version != pod.mounted[volume.Name] {
			files := map[string][]byte{}
			maps.Copy(files, secret.Data)
			for name, text := range configMap.Data {
				files[name] = []byte(text)
			}
			if err := controlplane.WriteFiles(filepath.Join(pod.dir, volume.Name), files); err != nil {
				return err
			}
			pod.mounted[volume.Name] = version
		}
	}
	return nil
}

// Probe runs the container's liveness probe.
func (p *Pod) Probe(ctx context.Context) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, p.livenessURL, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("the liveness probe answered %s", response.Status)
	}
	return errors.Join(err, response.Body.Close())
}
