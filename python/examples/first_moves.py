"""Plots White's score by first move in a run's games, and tries a small agent against our net.

python python/examples/first_moves.py runs/first first-moves.png
"""

import random
import sys

import matplotlib.pyplot as plt
import pandas as pd

import andernach

SCORES = {"1-0": 1.0, "1/2-1/2": 0.5, "0-1": 0.0}
WORTH = {"p": 1, "n": 3, "b": 3, "r": 5, "q": 9}


def load(run: str) -> pd.DataFrame:
    """A row for each finished game of the second half of the run."""
    games = andernach.read_games(run, since="50%")
    rows = [
        {"first_move": game.root().san(game.move_stack[0]), "score": SCORES[game.result()]}
        for game in games
        if game.result() in SCORES
    ]
    return pd.DataFrame(rows)


def plot(games: pd.DataFrame, path: str) -> None:
    moves = games.groupby("first_move")["score"].agg(["mean", "sem"]).sort_values("mean")
    _, axes = plt.subplots(figsize=(5, 6), layout="constrained")
    axes.errorbar(moves["mean"], moves.index, xerr=1.96 * moves["sem"], fmt="o")
    axes.axvline(0.5, color="gray")
    axes.set(title=f"{len(games):,} games", xlabel="White's score, with its 95% interval")
    plt.savefig(path)


def greedy(game: andernach.Game) -> str:
    """Plays the move that leaves it the most material."""

    def lead_after(move: str) -> float:
        game.push(move)
        board = game.fen().split()[0]
        game.pop()
        white_lead = sum(WORTH.get(c.lower(), 0) * (1 if c.isupper() else -1) for c in board)
        return (white_lead if game.turn else -white_lead) + random.random() / 2

    return max(game.legal_moves(), key=lead_after)


if __name__ == "__main__":
    plot(load(sys.argv[1]), sys.argv[2])
    print("against random moves:", andernach.match(greedy, "random", games=40))
    print("against the builtin net:", andernach.match(greedy, "builtin", games=40, nodes=10))
