package standin

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cluster-census/census/test/testbed/controlplane"
)

// imageBin is where the Dockerfile puts the programs.
const imageBin = "/usr/local/bin/"

// Pod is a Deployment's container as a process. Its mounts are local folders,
// its ports are on loopback, and KUBECONFIG holds its service account's token.
type Pod struct {
	*controlplane.Process
	deployment  *appsv1.Deployment
	livenessURL string
}

func (k *Kubelet) startPod(ctx context.Context, deployment *appsv1.Deployment) (*Pod, error) {
	spec := deployment.Spec.Template.Spec
	container := spec.Containers[0]
	if len(spec.Containers) != 1 || len(container.Command) == 0 || !strings.HasPrefix(container.Command[0], imageBin) {
		return nil, errors.New("the stand-in runs one container, whose command is in " + imageBin)
	}
	volumes, err := k.readVolumes(ctx, deployment)
	if err != nil {
		return nil, err
	}
	account, err := k.cluster.ServiceAccount(ctx, deployment.Namespace, spec.ServiceAccountName)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(k.cluster.Dir, deployment.Name+"-")
	if err != nil {
		return nil, err
	}

	kubeconfig := filepath.Join(dir, "service-account")
	errs := []error{controlplane.WriteKubeconfig(kubeconfig, k.cluster.Name, account)}
	var local []string // Pairs of what the pod spec says and what it is here.
	for _, mount := range container.VolumeMounts {
		errs = append(errs, controlplane.WriteFiles(filepath.Join(dir, mount.Name), volumes[mount.Name]))
		local = append(local, mount.MountPath, filepath.Join(dir, mount.Name))
	}
	pod := &Pod{deployment: deployment}
	for _, port := range container.Ports {
		free, err := controlplane.FreePort()
		errs = append(errs, err)
		address := fmt.Sprint("127.0.0.1:", free)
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

// readVolumes fails while a Secret is missing, which leaves the pod pending.
func (k *Kubelet) readVolumes(ctx context.Context, deployment *appsv1.Deployment) (map[string]map[string][]byte, error) {
	volumes := map[string]map[string][]byte{}
	for _, volume := range deployment.Spec.Template.Spec.Volumes {
		if volume.Secret == nil {
			return nil, fmt.Errorf("volume %s: the stand-in mounts Secrets only", volume.Name)
		}
		var secret corev1.Secret
		if err := k.client.Get(ctx, client.ObjectKey{Namespace: deployment.Namespace, Name: volume.Secret.SecretName}, &secret); err != nil {
			return nil, err
		}
		volumes[volume.Name] = secret.Data
	}
	return volumes, nil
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
