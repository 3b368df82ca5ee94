apiVersion: v2
name: watchmate
description: An incident bot for Slack and Feishu that investigates, shows its evidence, and acts only when approved
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.27.0-0"
