"""What takes an edit back."""

from dataclasses import dataclass

from agent.analysis.fixes import Fix, helm_rollback, kubectl
from agent.sources.kubernetes.browsing.contents import REST, short_name
from agent.sources.kubernetes.browsing.dating import Write
from agent.sources.kubernetes.browsing.versions import Comparison, is_hidden, last_applied
from agent.sources.kubernetes.objects import (
    Json,
    annotations_of,
    compact,
    containers_of,
    dig,
    name_of,
    references,
)
from agent.sources.kubernetes.surroundings.members import Flaw, Member, namespace_of
from memory.phrases import Phrase, say

# Writers that would put their own version back.
_GITOPS = {
    "argocd-controller": "Argo CD",
    "argocd-application-controller": "Argo CD",
    "kustomize-controller": "Flux",
    "helm-controller": "Flux",
}
_LONGEST_PATCH = 200
_LONGEST_VALUE_SAID = 60


@dataclass(frozen=True)
class Undoing:
    item: Json
    # As kubectl takes it.
    resource: str
    write: Write
    comparison: Comparison
    context: str | None

    def fix(self, member: Member, flaw: Flaw | None, is_recent: bool, is_removable: bool) -> Fix:
        advice, argv = self._in_place(member, flaw, is_recent, is_removable)
        line = kubectl(self.context, namespace_of(self.item), *argv)
        if tool := _GITOPS.get(self.write.by):
            advice = say("kubernetes.mend.in_git", advice=advice, tool=tool)
        elif is_recent and self.write.by == "helm" and (release := self._release(member)):
            advice = say("kubernetes.mend.helm", release=release[1], object=self._called)
            line = helm_rollback(self.context, *release)
            # Such a chart rolls the pods by itself.
            if any("checksum" in key for key in annotations_of(member.template)):
                return Fix(advice=advice, command=line)
        if needs_restart(self.item, member):
            advice = say("kubernetes.mend.restart", advice=advice, service=member.name)
        return Fix(advice=advice, command=line)

    def _in_place(
        self, member: Member, flaw: Flaw | None, is_recent: bool, is_removable: bool
    ) -> tuple[Phrase, list[str]]:
        named, called = [self.resource, name_of(self.item)], self._called
        is_new = is_recent and self.write.is_creation and not self.comparison.was
        if is_new and is_removable and (flaw is None or flaw.is_sole_cause):
            return say("kubernetes.mend.delete", object=called), ["delete", *named]
        if is_recent and self.comparison.was:
            patch = compact(self._patch())
            if patch != "null" and len(patch) <= _LONGEST_PATCH:
                return self._restore(), ["patch", *named, "--type", "merge", "-p", patch]
            return self._restore(), ["edit", *named]
        if flaw and flaw.cuts:
            caller, callee = flaw.cuts[0]
            advice = say("kubernetes.mend.allow", object=called, caller=caller, callee=callee)
        else:
            key = "kubernetes.mend.correct" if is_new or flaw else "kubernetes.mend.revert"
            advice = say(key, object=called)
        return advice, ["edit", *named]

    @property
    def _called(self) -> str:
        return f"{self.item['kind']} {name_of(self.item)}"

    def _restore(self) -> Phrase:
        (name, old), *others = self.comparison.was.items()
        if others or name == REST or is_hidden(old) or len(old or "") > _LONGEST_VALUE_SAID:
            return say("kubernetes.mend.revert", object=self._called)
        key = "kubernetes.mend.unset" if old is None else "kubernetes.mend.restore"
        return say(key, object=self._called, name=short_name(name), value=old or '""')

    def _patch(self) -> Json | None:
        """Only where the old values are known in full."""
        was = self.comparison.was
        if any(map(is_hidden, was.values())):
            return None
        if self.item["kind"] == "ConfigMap":
            # A file would have to be given whole, and masking rewrites JSON.
            is_plain = not any(
                ":" in k or k == REST or (v or "")[:1] in ("{", "[", "(") for k, v in was.items()
            )
            return {"data": was} if is_plain else None
        sent = dig(last_applied(self.item), "spec") or {}
        old = {key: sent.get(key) for key in {name.split(".")[0].split("[")[0] for name in was}}
        # A merge would leave in a mapping what was added to it, and a list may hold a secret.
        return None if any(isinstance(v, dict | list) for v in old.values()) else {"spec": old}

    def _release(self, member: Member) -> tuple[str, str] | None:
        """Its namespace and name. An object that names none belongs to its workload's."""
        for owner in (self.item, member.workload.body):
            notes = annotations_of(owner)
            if name := notes.get("meta.helm.sh/release-name"):
                return notes.get("meta.helm.sh/release-namespace") or member.namespace, name
        return None


def needs_restart(item: Json, member: Member) -> bool:
    """Whether a ConfigMap reaches it only as variables or subPath mounts, which never change."""
    if item["kind"] != "ConfigMap":
        return False
    name, containers = name_of(item), containers_of(member.template)
    volumes = {
        volume["name"]
        for volume in member.template["spec"].get("volumes") or []
        for source in (volume, *(dig(volume, "projected", "sources") or []))
        if dig(source, "configMap", "name") == name
    }
    mounts = [m for c in containers for m in c.get("volumeMounts") or [] if m["name"] in volumes]
    if volumes:
        return bool(mounts) and all(m.get("subPath") or m.get("subPathExpr") for m in mounts)
    return name in references(member.template, "configMap")
