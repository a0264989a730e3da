apiVersion: v2
name: census-gardener-extension
description: A Gardener extension that registers each Shoot with Rancher Fleet and the census inventory
type: application
version: 0.1.0
appVersion: dev
keywords: [gardener, fleet, open-cluster-management, inventory]
