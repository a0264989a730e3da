package delivery

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/cluster-census/census/internal/addon"
)

const (
	agentName  = "census-agent"
	healthPort = 8081
	hubVolume  = "hub-kubeconfig"
	hubMount   = "/var/run/hub"
)

func objectMeta(namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: agentLabels()}
}

func agentLabels() map[string]string {
	return map[string]string{"app.kubernetes.io/name": addon.Name, "app.kubernetes.io/component": "agent"}
}

// sharedNamespace is shipped because nothing else creates a custom one, and
// orphaned because deleting it would take other add-ons along.
func sharedNamespace(name string) *corev1.Namespace {
	return &corev1.Namespace{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Namespace"},
		ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{addonv1beta1.DeletionOrphanAnnotationKey: ""}},
	}
}

func deployment(cluster, namespace, image string) *appsv1.Deployment {
	return &appsv1.Deployment{
		TypeMeta:   metav1.TypeMeta{APIVersion: "apps/v1", Kind: "Deployment"},
		ObjectMeta: objectMeta(namespace, agentName),
		Spec: appsv1.DeploymentSpec{
			Replicas: new(int32(1)),
			// The agent elects no leader, so two versions must not overlap.
			Strategy: appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType},
			Selector: &metav1.LabelSelector{MatchLabels: agentLabels()},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: agentLabels()},
				Spec: corev1.PodSpec{
					ServiceAccountName: agentName,
					NodeSelector:       map[string]string{corev1.LabelOSStable: "linux"},
					SecurityContext: &corev1.PodSecurityContext{
						RunAsNonRoot:   new(true),
						SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
					},
					Containers: []corev1.Container{container(cluster, namespace, image)},
					Volumes: []corev1.Volume{{
						Name:         hubVolume,
						VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: addon.Name + "-hub-kubeconfig"}},
					}},
				},
			},
		},
	}
}

func container(cluster, namespace, image string) corev1.Container {
	return corev1.Container{
		Name:    "agent",
		Image:   image,
		Command: []string{"/usr/local/bin/census-agent"},
		Args: []string{
			"--cluster-name=" + cluster,
			"--hub-kubeconfig=" + hubMount + "/kubeconfig",
			"--namespace=" + namespace,
			fmt.Sprintf("--health-address=:%d", healthPort),
		},
		Ports: []corev1.ContainerPort{{Name: "health", ContainerPort: healthPort}},
		LivenessProbe: &corev1.Probe{
			ProbeHandler:   corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: "/healthz", Port: intstr.FromString("health")}},
			TimeoutSeconds: 5,
		},
		Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{
			corev1.ResourceCPU: resource.MustParse("5m"), corev1.ResourceMemory: resource.MustParse("64Mi"),
		}},
		SecurityContext: &corev1.SecurityContext{
			AllowPrivilegeEscalation: new(false),
			ReadOnlyRootFilesystem:   new(true),
			Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		},
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
		VolumeMounts:             []corev1.VolumeMount{{Name: hubVolume, MountPath: hubMount, ReadOnly: true}},
	}
}
