"""This installation's redactor. Apart from the store, since some commands open no database."""

from config.settings import Settings
from memory.redaction import Redactor, installation_key


def redactor_for(settings: Settings) -> Redactor:
    if url := settings.database.url:
        from memory.db.postgres.key import shared_key

        key = shared_key(url.get_secret_value())
    else:
        key = installation_key(settings.data_dir)
    return Redactor(key, settings.secrets(), settings.redaction)
