"""Times random games against python-chess's, and evaluations against the same ones in Rust."""

import random
import time
from collections.abc import Callable

import chess

import andernach

SECONDS = 2.0
BATCH = 4096


def rate(work: Callable[[], int]) -> float:
    """How many things a second the work does, if each call returns its count."""
    start = time.perf_counter()
    done = 0
    while time.perf_counter() - start < SECONDS:
        done += work()
    return done / (time.perf_counter() - start)


def our_game() -> int:
    game = andernach.Game("chess")
    while not game.is_game_over():
        game.push(random.choice(game.legal_moves()))
    return game.ply()


def their_game() -> int:
    board = chess.Board()
    while not board.is_game_over():
        board.push(random.choice(list(board.legal_moves)))
    return board.ply()


def positions() -> list[andernach.Game]:
    """Those of random games of Neo-Andernach."""
    games: list[andernach.Game] = []
    game = andernach.Game()
    while len(games) < BATCH:
        games.append(andernach.Game(fen=game.fen()))
        game.push(random.choice(game.legal_moves()))
        if game.is_game_over():
            game = andernach.Game()
    return games


if __name__ == "__main__":
    ours = rate(our_game)
    theirs = rate(their_game)
    print(f"random chess: {ours:,.0f} plies a second, {ours / theirs:.1f} times python-chess's")
    net = andernach.Net()
    batch = positions()
    rust = BATCH / net._seconds_in_rust(batch, SECONDS)
    python = rate(lambda: len(net.evaluate(batch)[0]))
    print(f"evaluate: {python:,.0f} a second, {python / rust:.2f} of Rust's {rust:,.0f}")
    reading = rate(lambda: sum(1 for _ in net.evaluate(batch)[1]))
    print(f"and reading every policy: {reading:,.0f} a second, {reading / rust:.2f} of Rust's")
