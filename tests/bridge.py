"""Plays whole games in each of Lichess's variants through python-chess, as lichess-bot does.

usage: bridge.py PROGRAM [unittest's arguments]

python-chess is the referee: it raises an error at any move that it finds illegal.
"""

import logging
import os
import random
import subprocess
import sys
import tempfile
import unittest

import chess
import chess.engine
import chess.variant

VARIANTS = [
    "Standard",
    "Crazyhouse",
    "Antichess",
    "Atomic",
    "Horde",
    "King of the Hill",
    "Racing Kings",
    "Three-check",
]
SHUFFLED_VARIANTS = ["Standard", "Atomic", "Crazyhouse"]
NODES = chess.engine.Limit(nodes=30)
# A clock calls for PVS. The depth ends each search first, however slow the machine is.
CLOCK = chess.engine.Limit(white_clock=600, black_clock=600, white_inc=1, black_inc=1, depth=2)
# Crazyhouse has no rule that must end a game, but a random player loses long before this.
MAX_PLIES = 2000

PROGRAM = sys.argv.pop(1)


def random_move(board: chess.Board, chance: random.Random) -> chess.Move:
    """Castles whenever it can, since that is where the notations differ."""
    moves = sorted(board.legal_moves, key=chess.Move.uci)
    return chance.choice([move for move in moves if board.is_castling(move)] or moves)


class Bridge(unittest.TestCase):
    def setUp(self) -> None:
        # The user's own learned nets must not play here.
        data = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.addCleanup(data.cleanup)
        settings = {"ANDERNACH_DATA": data.name}
        self.engine = chess.engine.SimpleEngine.popen_uci(
            PROGRAM, timeout=120, stderr=subprocess.DEVNULL, env=os.environ | settings
        )
        self.addCleanup(self.engine.close)
        self.engine.configure(
            {"Hash": 4, "Move Overhead": 100, "SyzygyPath": "./syzygy/", "UCI_ShowWDL": True}
        )

    def play_out(self, board: chess.Board, color: chess.Color, limit: chess.engine.Limit) -> None:
        """The engine plays this colour against random moves. Nobody claims a draw."""
        chance = random.Random(board.fen())
        game = object()
        # python-chess only logs an `info` line that it cannot read, or whose moves are illegal.
        with self.assertNoLogs("chess.engine", logging.WARNING):
            while not board.is_game_over():
                self.assertLess(board.ply(), MAX_PLIES)
                if board.turn != color:
                    board.push(random_move(board, chance))
                    continue
                played = self.engine.play(
                    board, limit, game=game, info=chess.engine.INFO_ALL, ponder=limit is CLOCK
                )
                self.assertTrue(played.move, f"no move in {board.fen()}: {played.info}")
                assert played.move is not None
                board.push(played.move)

    def test_each_variant_is_played_to_its_end(self) -> None:
        for name in VARIANTS:
            for color, limit in [(chess.WHITE, NODES), (chess.BLACK, CLOCK)]:
                with self.subTest(name=name, color=color):
                    self.play_out(chess.variant.find_variant(name)(), color, limit)

    def test_shuffled_games_are_played_to_their_ends(self) -> None:
        # The starts are BBQNNRKR, in which the king castles without moving, BQNNRKRB, in which it
        # can castle at once, and that of chess.
        for name in SHUFFLED_VARIANTS:
            for start, color, limit in [
                (0, chess.WHITE, NODES),
                (3, chess.BLACK, CLOCK),
                (518, chess.BLACK, NODES),
            ]:
                with self.subTest(name=name, start=start):
                    board = chess.variant.find_variant(name)(chess960=True)
                    board.set_chess960_pos(start)
                    self.play_out(board, color, limit)

    def test_the_engine_castles_in_chess960(self) -> None:
        for name in SHUFFLED_VARIANTS:
            board = chess.variant.find_variant(name)(
                "1r2k1r1/8/8/8/8/8/8/R5KR w HAgb - 0 1", chess960=True
            )
            board.set_piece_at(chess.G2, chess.Piece(chess.PAWN, chess.WHITE))
            castlings = [move for move in board.legal_moves if board.is_castling(move)]
            self.assertEqual(len(castlings), 2)
            for move in castlings:
                self.assertEqual(self.engine.play(board, NODES, root_moves=[move]).move, move)

    def test_a_mistyped_net_is_noticed(self) -> None:
        self.engine.configure({"EvalFile": "no-such-net.safetensors"})
        with self.assertRaises(chess.engine.EngineTerminatedError):
            self.engine.play(chess.Board(), NODES)


if __name__ == "__main__":
    unittest.main()
