"""The ways in which the demo shop can be broken."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Scenario:
    # For the person at the terminal. The bot never sees it.
    description: str
    # What an engineer would type: all that the bot is told.
    symptom: str


SCENARIOS: dict[str, Scenario] = {
    "leak": Scenario(
        description="order-service leaks database connections until its pool is empty. "
        "A restart cures it; more instances do not.",
        symptom="the gateway is returning 504s, what is going on?",
    ),
    "overload": Scenario(
        description="Traffic triples, which is more than one order-service instance can serve. "
        "More instances cure it; a restart does not.",
        symptom="the gateway is slow and returning 503s, what is going on?",
    ),
}
