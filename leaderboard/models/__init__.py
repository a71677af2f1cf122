"""These are the board's models. docs/glossary.md explains their names."""
# ruff: noqa: F401

from leaderboard.models.claims import Dispute, NameClaim
from leaderboard.models.cohort import Cohort, CohortQuerySet
from leaderboard.models.judge import Judge
from leaderboard.models.outcomes import EvidenceBlock, Item, Outcomes
from leaderboard.models.release import (
    Disclosure,
    KnownError,
    Question,
    Release,
    ReleaseFiles,
    ReleaseIndex,
)
from leaderboard.models.result import TRUST_MEANINGS, Result, Screening, Trust
from leaderboard.models.revision import Revision
from leaderboard.models.run import (
    Description,
    Origin,
    Provenance,
    PublicName,
    Run,
    Visibility,
    new_id,
)
from leaderboard.models.site import Site
from leaderboard.models.snapshot import Snapshot
from leaderboard.models.term import Alias, Term, Vocabulary
