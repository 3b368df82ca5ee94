import subprocess
import sys

import pytest

from agent.sources.kubernetes import checking
from agent.sources.kubernetes.checking import Defect, check, declared_checks
from memory.phrases import say, verbatim
from memory.wording import DECLARED
from tests.support.snapshots import judged, pod, waiting
from tests.support.sources import worded


@pytest.fixture
def moving_tag(monkeypatch):
    declared_checks()
    monkeypatch.setattr(checking, "_DECLARED", dict(checking._DECLARED))

    @check(
        order=5,
        name={"en": "its tag moves", "zh": "标签不固定"},
        advice={"en": "Pin the image of {service}.", "zh": "固定 {service} 的镜像。"},
    )
    def moving_tag(seen):
        for each in seen.pods:
            if each["spec"]["containers"][0]["image"].endswith(":latest"):
                yield Defect(verbatim("it runs latest"), pod=each)

    yield
    del DECLARED["problem.moving_tag"], DECLARED["mitigation.problem.moving_tag"]


def test_a_new_check_is_run_merged_ordered_and_worded(moving_tag):
    pods = [pod(waiting("ErrImagePull"), name=name, image="web:latest") for name in ("a", "b")]
    found = [(each.kind, each.instances) for each in judged(*pods).problems]
    assert found == [("moving_tag", ["a", "b"]), ("image_pull", ["a", "b"])]
    assert worded(say("mitigation.problem.moving_tag", service="web")) == "Pin the image of web."


def test_the_kinds_that_other_code_names_are_declared():
    named = {"oom_killed", "crash_loop", "zero_replicas", "evicted", "node_not_ready"}
    assert named <= {each.kind for each in declared_checks()}


def test_the_definitions_import_no_client():
    code = (
        "import sys, agent.definitions; agent.definitions.import_definitions();"
        "print({'aiohttp', 'kubernetes_asyncio'} & set(sys.modules))"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", code], text=True, timeout=120) == "set()\n"
    )
