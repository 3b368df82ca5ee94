"""What `init` and `doctor` propose to write under `services`."""

from agent.catalog import Catalog


def lasting_services(catalog: Catalog) -> list[str]:
    """Not the cluster's own, nor a Job or a bare pod, whose entry would outlive it."""
    return [
        name
        for name, service in catalog.services.items()
        if not ((at := service.subject) and (at.is_system or at.kind in ("Job", "Pod")))
    ]


def proposed_calls(catalog: Catalog) -> list[tuple[str, str]]:
    """(caller, callee), as guessed from the host names in workloads' settings."""
    known_as = catalog.known_as
    calls = {(known_as(caller), known_as(callee)) for caller, callee in catalog.shared.likely_calls}
    lasting = set(lasting_services(catalog))
    return sorted(call for call in calls - set(catalog.calls) if call[0] in lasting)
