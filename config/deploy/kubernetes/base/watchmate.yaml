# Secrets go in the Secret named watchmate. Refer to one here as ${NAME}.
sources:
  cluster:
    type: kubernetes
approvals:
  # Such as slack:U024BE7LH. With none listed, nothing can be approved.
  approvers: []
logging:
  format: json
