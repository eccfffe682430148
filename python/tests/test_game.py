import copy
import pickle
import random
from xml.etree import ElementTree

import chess
import pytest

import andernach
from andernach import Game


def test_moves_are_pushed_in_either_notation_and_popped():
    game = Game("neo-andernach")
    game.push("e4")
    game.push(chess.Move.from_uci("d7d5"))
    assert game.san("e4d5") == "exd5(=bP)"
    assert game.push_san("exd5") == "e4d5"
    assert (game.piece_at("d5"), game.phase, game.turn) == ("p", "andernach", False)
    assert game.pop() == "e4d5"
    assert (game.move_stack, game.result(), game.root()) == (["e2e4", "d7d5"], "*", Game())
    with pytest.raises(IndexError):
        Game().pop()


def test_random_games_of_chess_agree_with_python_chess():
    choose = random.Random(1).choice
    for _ in range(20):
        game = Game("chess")
        board = chess.Board()
        while not game.is_game_over():
            assert sorted(game.legal_moves()) == sorted(move.uci() for move in board.legal_moves)
            move = choose(game.legal_moves())
            assert game.san(move) == board.san(chess.Move.from_uci(move))
            game.push(move)
            board.push_uci(move)
            assert (game.fen(), game.is_check()) == (board.fen(), board.is_check())
        assert game.result() == board.result(claim_draw=True)


def test_rules_are_changed_by_a_dict():
    game = Game(rules={"phases": ["none", "andernach"], "phase_length": 1, "may_check": True})
    assert game.phase == "none"
    game.push("e4")
    game.push("e5")
    assert game.phase == "andernach"


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))]
)
def test_a_clone_has_the_history_and_the_rules_and_goes_on_alone(clone, tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text('extends = "crazyhouse"\n')
    game = Game(path, rules={"stalemate": "loss"})
    for move in ["e4", "d5", "exd5", "Qxd5", "P@e4"]:
        game.push(move)
    path.unlink()
    other = clone(game)
    assert (other, other.pgn(), other.variant) == (game, game.pgn(), "mine")
    assert other.pop() == "P@e4"
    assert other != game


def test_every_variant_draws_itself_as_xml():
    for name in andernach.variants():
        game = Game(name)
        picture = ElementTree.fromstring(game._repr_svg_())
        pieces = sum(letter.isalpha() for letter in game.fen().split()[0].split("[")[0])
        assert len(picture.findall("{http://www.w3.org/2000/svg}use")) == pieces, name


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: Game("neo-andernch"), "did you mean"),
        (lambda: Game(fen="8/8 w"), "FEN"),
        (lambda: Game(rules={"phase_length": 0}), "phase_length"),
        (lambda: Game().push("e5"), "e5"),
        (lambda: Game().push(None), "None"),
        (lambda: Game().push("\0" * 100_000), "move"),
        (lambda: Game().piece_at("z99"), "no square"),
        (lambda: Game("chess", fen="k7/8/8/8/8/8/8/K7 w - - 0 1").push("a1a2"), "over"),
        (lambda: Game().__setstate__("{}"), "missing field"),
    ],
)
def test_bad_input_is_a_value_error(attempt, message):
    with pytest.raises(ValueError, match=message):
        attempt()
