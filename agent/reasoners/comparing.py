"""What a model is given to tell the same trouble from a related one, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field

from agent.evidence import SimilarCase
from agent.request import Request


@dataclass(frozen=True)
class CasesToCompare:
    request: Request
    trouble: str
    cases: Sequence[SimilarCase]


class CaseVerdict(BaseModel):
    id: str
    verdict: Literal["same", "related", "unrelated"]
    difference: str = Field("", description="If related: how it differs, in one short sentence")


class Verdicts(BaseModel):
    """Says of each past case whether it is the trouble that was asked about."""

    cases: list[CaseVerdict]
