"""Chess variants, their trained nets and their self-play data.

A `Game` is a position with its moves so far, and a `Net` evaluates and searches it. `match` plays
your own function against ours. `read_games` and `read_samples` stream what a run has stored.
Bad input raises `ValueError`.
"""

from ._native import (
    Game,
    MatchResult,
    Net,
    __version__,
    match,
    read_games,
    read_samples,
    variants,
)

__all__ = [
    "Game",
    "MatchResult",
    "Net",
    "__version__",
    "match",
    "read_games",
    "read_samples",
    "variants",
]
