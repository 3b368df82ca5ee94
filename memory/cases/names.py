"""The configured names of services and environments, however a file or a person spells them."""

from config.settings import Settings

_SPELLINGS = {
    "production": ("prod", "prd", "production", "live", "生产", "生产环境", "线上", "线上环境"),
    "staging": ("staging", "stage", "stg", "预发", "预发环境", "预发布"),
}


def service_names(settings: Settings) -> dict[str, str]:
    """By each spelling, in lower case."""
    return {
        spelling.casefold(): service.name or label
        for label, service in settings.services.items()
        for spelling in (service.name or label, *service.aliases)
    }


def environment_names(settings: Settings) -> dict[str, str]:
    """By each spelling, in lower case. An environment's limits hold only under its own name."""
    own = {name.casefold(): name for name in settings.environment_names}
    usual = {
        spelling: name
        for spellings in _SPELLINGS.values()
        for key, name in own.items()
        if key in spellings
        for spelling in spellings
    }
    return usual | own
