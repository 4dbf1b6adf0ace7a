# hack/krew.sh adds the version, and a platform with its checksum for each archive.
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: applygen
spec:
  homepage: https://github.com/applygen/applygen
  shortDescription: Apply manifests that can also remove fields
  description: |
    Server-side apply with tombstones, which remove a field whoever set it
    and keep other managers from applying it again. It also shows who owns
    each field, saves plans for approval, and prunes sets of objects.
  caveats: |
    For completion, link the plugin under a second name:
      ln -s kubectl-applygen "${KREW_ROOT:-$HOME/.krew}/bin/kubectl_complete-applygen"
