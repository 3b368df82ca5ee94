import pytest
import yaml

from agent.catalog import Catalog, Service, Shared
from agent.sources.protocols import NotStarted, SourceError
from bot.admin.setup.service_checks import _read, check_catalog
from config.settings import Settings
from memory.keys import ServiceKey


@pytest.mark.parametrize(("error", "state"), [(NotStarted, "warning"), (SourceError, "failed")])
async def test_a_service_that_has_not_started_is_no_fault_of_the_settings(error, state):
    async def reading():
        raise error("no log")

    check = await _read("logs", reading(), None)
    assert (check.state, "log store" in check.fix) == (state, state == "failed")


@pytest.mark.parametrize("environment", ["production", "staging"])
def test_the_call_graph_that_it_proposes_loads_as_settings(environment):
    services = [Service(ServiceKey(environment=environment, name=name)) for name in ("web", "db")]
    catalog = Catalog(environment, services, Shared(likely_calls=(("web", "db"),)))
    fix = check_catalog(catalog, Settings())[-1].fix
    proposed = Settings.model_validate(yaml.safe_load(fix[fix.index("services: ") :]))
    [(label, entry)] = proposed.services.items()
    assert (entry.name or label, entry.depends_on) == ("web", ["db"]) and "Helm" in fix
    assert (entry.environment or "production") == environment
