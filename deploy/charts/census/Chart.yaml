apiVersion: v2
name: census
description: A fleet inventory add-on for Open Cluster Management
type: application
version: 0.1.0
appVersion: dev
keywords: [open-cluster-management, inventory, multicluster]
