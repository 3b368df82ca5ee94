# What ../sqlite and ../postgres share. Apply one of those.
# The namespace and the ServiceAccount come from config/kubernetes/rbac-read.yaml.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [deployment.yaml, service.yaml]
images:
  - name: watchmate
    # Where you pushed the image.
    newName: registry.example.com/watchmate
    newTag: 0.2.0
# Its name follows its content, so a change to the file restarts the bot.
configMapGenerator:
  - name: watchmate
    files: [watchmate.yaml]
