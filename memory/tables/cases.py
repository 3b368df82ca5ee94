from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Integer,
    Table,
    Text,
    UniqueConstraint,
)

from memory.tables.base import metadata

cases = Table(
    "cases",
    metadata,
    Column("id", Text, primary_key=True),
    Column("title", Text, nullable=False),
    Column("body", Text, nullable=False),
    Column("created", Double),
    Column("environment", Text),
    Column("service", Text),
    Column("root_cause", Text, nullable=False),
    Column("resolution", Text, nullable=False),
    Column("fix_verified", Boolean, nullable=False),
    Column("signatures", JSON, nullable=False),
    Column("standing", Text, nullable=False),
    Column("channel", Text, nullable=False),
    Column("visibility", Text, nullable=False),
    Column("link", Text),
    Column("run_id", Text, unique=True),
    # Rises with every change to the case or its episodes. The search indexes follow it.
    Column("revision", BigInteger, nullable=False, index=True),
)

episodes = Table(
    "episodes",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("run_id", Text, nullable=False),
    Column("step", Text, nullable=False),
    Column("case_id", Text, ForeignKey("cases.id"), index=True),
    Column("goal", Text, nullable=False),
    Column("tool", Text, nullable=False),
    Column("args", JSON, nullable=False),
    Column("observation", Text, nullable=False),
    Column("outcome", Text, nullable=False),
    Column("at", Double, nullable=False),
    Column("environment", Text, nullable=False),
    Column("service", Text),
    Column("standing", Text, nullable=False),
    Column("channel", Text, nullable=False),
    Column("visibility", Text, nullable=False),
    Column("link", Text),
    UniqueConstraint("run_id", "step"),
)

# Rows, not sequences: a row's lock makes revisions commit in order, so a follower misses none.
case_counters = Table(
    "case_counters",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", BigInteger, nullable=False),
)
