package realocm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cluster-census/census/test/testbed/standin"
)

// Join runs OCM's registration and work agents for a spoke, and accepts it with clusteradm.
func (o *OCM) Join(ctx context.Context, k standin.Klusterlet) (*Programs, error) {
	programs := &Programs{ocm: o}
	if err := programs.join(ctx, k); err != nil {
		err = errors.Join(fmt.Errorf("joining %s: %w", k.Name, err), programs.Err())
		programs.Stop()
		return nil, err
	}
	return programs, nil
}

func (p *Programs) join(ctx context.Context, k standin.Klusterlet) error {
	// Upstream's operator makes the namespaces and this role in code.
	aggregate := &rbacv1.ClusterRole{
		ObjectMeta: metav1.ObjectMeta{Name: "open-cluster-management:klusterlet-work:aggregate"},
		AggregationRule: &rbacv1.AggregationRule{ClusterRoleSelectors: []metav1.LabelSelector{
			{MatchLabels: map[string]string{"open-cluster-management.io/aggregate-to-work": "true"}},
		}},
	}
	values := newTemplateValues("")
	if err := errors.Join(
		k.Spoke.Apply(ctx, namespace(agentNamespace), namespace(agentNamespace+"-addon"), aggregate),
		p.ocm.apply(ctx, k.Spoke, values, unchanged, "klusterlet/managed/0*.crd.yaml", "klusterlet/managed/klusterlet-*.yaml", "klusterlet/management/*role*.yaml"),
		k.Spoke.StartControllers(),
	); err != nil {
		return err
	}

	bootstrap, err := kubeconfigFor(ctx, k.Hub, bootstrapNamespace, bootstrapAccount)
	if err != nil {
		return err
	}
	credentials, driver := filepath.Join(k.Spoke.Dir, "klusterlet"), "csr"
	if k.TokenDriver {
		driver = "token"
	}
	if err := os.Mkdir(credentials, 0o700); err != nil {
		return err
	}
	if err := p.runAgent(ctx, k, values.RegistrationServiceAccount, "registration", "--bootstrap-kubeconfig="+bootstrap,
		"--hub-kubeconfig-dir="+credentials, "--hub-kubeconfig-secret=hub-kubeconfig-"+k.Name, "--addon-kubeclient-registration-auth="+driver); err != nil {
		return err
	}

	var acceptErr error
	if err := p.await(ctx, func(ctx context.Context) bool {
		_, acceptErr = p.ocm.Clusteradm(ctx, k.Hub, "accept", "--clusters", k.Name)
		_, err := os.Stat(filepath.Join(credentials, "tls.crt"))
		return acceptErr == nil && err == nil
	}); err != nil {
		return errors.Join(err, acceptErr)
	}
	if err := p.runAgent(ctx, k, values.WorkServiceAccount, "work",
		"--workload-source-driver=kube", "--workload-source-config="+filepath.Join(credentials, "kubeconfig")); err != nil {
		return err
	}
	return p.await(ctx, func(ctx context.Context) bool {
		var cluster clusterv1.ManagedCluster
		return k.Hub.Client.Get(ctx, client.ObjectKey{Name: k.Name}, &cluster) == nil &&
			meta.IsStatusConditionTrue(cluster.Status.Conditions, clusterv1.ManagedClusterConditionAvailable)
	})
}

func (p *Programs) runAgent(ctx context.Context, k standin.Klusterlet, account, program string, args ...string) error {
	kubeconfig, err := kubeconfigFor(ctx, k.Spoke, agentNamespace, account)
	if err == nil && k.Hosting != nil {
		args = append(args, "--spoke-kubeconfig="+kubeconfig)
		kubeconfig, err = kubeconfigFor(ctx, k.Hosting, agentNamespace, account)
	}
	if err != nil {
		return err
	}
	return p.runController(k.Spoke, kubeconfig, agentNamespace, program,
		append([]string{"agent", "--spoke-cluster-name=" + k.Name, "--agent-id=" + k.Name + "-id"}, args...)...)
}
