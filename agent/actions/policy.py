"""Who may approve."""

from config.settings import ApprovalSettings
from memory.keys import Person


class Policy:
    def __init__(self, settings: ApprovalSettings) -> None:
        self._approvers = list(dict.fromkeys(settings.approvers))
        self.expiry_seconds = settings.expiry_minutes * 60

    def may_approve(self, person: Person) -> bool:
        """An empty list means nobody."""
        return person.is_among(self._approvers)

    def approvers_on(self, platform: str) -> list[Person]:
        people = map(Person.from_handle, self._approvers)
        return [person for person in people if person.platform == platform]
