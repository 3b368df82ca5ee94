"""Who may approve."""

from config.settings import ApprovalSettings
from memory.keys import Person


class Policy:
    def __init__(self, settings: ApprovalSettings) -> None:
        self._approvers = frozenset(settings.approvers)
        self.expiry_seconds = settings.expiry_minutes * 60

    def may_approve(self, person: Person) -> bool:
        """An empty list means nobody."""
        return person.handle in self._approvers or str(person) in self._approvers

    def has_approver_on(self, platform: str) -> bool:
        return any(approver.startswith(f"{platform}:") for approver in self._approvers)
