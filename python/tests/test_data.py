import json
import shutil
import subprocess
import sys
from pathlib import Path

import chess
import chess.pgn
import numpy as np
import pandas as pd
import pytest

import andernach


@pytest.fixture(scope="module")
def positions(program, run):
    program("export run --positions --out positions.parquet")
    return pd.read_parquet(program.folder / "positions.parquet")


def test_a_run_and_its_pgn_and_its_table_hold_the_same_games(program, run):
    program("export run --out games.pgn")
    program("export run --out games.parquet")
    games = list(andernach.read_games(run))
    table = pd.read_parquet(program.folder / "games.parquet")
    assert len(games) == json.loads(program("status run --json"))["games"]
    assert [game.pgn() for game in andernach.read_games(program.folder / "games.pgn")] == [
        game.pgn() for game in games
    ]
    assert [list(moves) for moves in table.moves] == [game.move_stack for game in games]
    assert list(table.result) == [game.result() for game in games]
    assert list(table.generation) == [game.generation for game in games]


def test_python_chess_replays_the_positions(positions):
    for _, rows in positions[positions.game < 10].groupby("game"):
        board = chess.Board()
        for row in rows.itertuples():
            assert (row.fen, row.ply) == (board.fen(), board.ply())
            if row.random:
                assert np.isnan(row.value) and row.policy is None
            else:
                assert set(row.policy_moves) <= {move.uci() for move in board.legal_moves}
                assert row.policy.sum() == pytest.approx(1)
            board.push_uci(row.move)


def test_the_three_formats_agree(program, positions):
    program("export run --positions --out positions.csv")
    program("export run --positions --out positions.jsonl")
    csv = pd.read_csv(program.folder / "positions.csv")
    lines = pd.read_json(program.folder / "positions.jsonl", lines=True)
    for other in [csv, lines]:
        assert list(other.columns) == list(positions.columns)
        for column in ["game", "fen", "move", "random", "result"]:
            assert list(other[column]) == list(positions[column])
        np.testing.assert_allclose(other.value, positions.value, atol=1e-6)
    last = positions.iloc[-1]
    assert (
        csv.policy_moves.iloc[-1].split() == lines.policy_moves.iloc[-1] == list(last.policy_moves)
    )


@pytest.mark.parametrize("inputs", ["planes", "rows"])
def test_samples_are_the_searched_positions(run, positions, inputs):
    searched = positions[~positions.random]
    batches = list(andernach.read_samples(run, batch_size=500, inputs=inputs))
    assert all(len(batch[inputs]) == 500 for batch in batches[:-1])
    np.testing.assert_array_equal(np.concatenate([it["value"] for it in batches]), searched.value)
    batch = batches[0]
    for index, row in enumerate(searched[:500].itertuples()):
        board = chess.Board(row.fen)
        policy = batch["policy"][index]
        assert (batch["moves"][index, :, 0] >= 0).sum() == board.legal_moves.count()
        assert sorted(policy[policy > 0]) == sorted(row.policy)
        result = (2 * row.white_score - 1) * (1 if board.turn else -1)
        np.testing.assert_allclose(batch["result"][index], result)
        if inputs == "planes":
            pieces = batch["planes"][index, :, :, :12].reshape(64, 12)
            assert pieces.sum() == len(board.piece_map())
            # The mover's pieces have the even planes.
            assert pieces[batch["moves"][index, 0, 0], ::2].sum() == 1


def test_what_is_missing_is_said(run, tmp_path):
    bare = shutil.copytree(run, tmp_path / "bare", ignore=shutil.ignore_patterns("targets"))
    with pytest.raises(ValueError, match="budget.disk_mb"):
        next(andernach.read_samples(bare))
    with pytest.raises(ValueError, match="no file or folder"):
        andernach.read_games(tmp_path / "nothing")
    pgn = tmp_path / "games.pgn"
    pgn.write_text("1. e4 e5 1-0\n\n1. e5 *\n")
    with pytest.warns(UserWarning) as warnings:
        (game,) = andernach.read_games(pgn, variant="chess")
    assert "game 2" in str(warnings[0].message)
    assert (game.result(), game.pop(), game.result()) == ("1-0", "e7e5", "*")


def test_python_chess_reads_our_annotations(program):
    (program.folder / "fool.pgn").write_text('[Variant "Standard"]\n1. f3 e5 2. g4 Qh4# 0-1\n')
    program("analyse fool.pgn --nodes 2000 --out annotated.pgn")
    with (program.folder / "annotated.pgn").open() as file:
        blunder = list(chess.pgn.read_game(file).mainline())[2]
    assert blunder.nags == {chess.pgn.NAG_BLUNDER}
    assert blunder.eval().white().score() < -1000


def test_the_example_runs(run, tmp_path):
    example = Path(__file__).parents[1] / "examples/first_moves.py"
    plot = tmp_path / "plot.png"
    output = subprocess.check_output([sys.executable, example, run, plot], text=True)
    assert "against the builtin net: <MatchResult" in output
    assert plot.read_bytes().startswith(b"\x89PNG")
