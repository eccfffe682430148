import json
import math
import pickle
import signal
import threading

import numpy as np
import pytest

import andernach
from andernach import Game, Net

MATED = "R5k1/5ppp/8/8/8/8/8/K7 b - - 0 1"


def test_evaluate_gives_what_analyse_gives_at_no_nodes(program):
    games = [Game(), Game("chess", fen=MATED), Game("chess")]
    values, policies = Net().evaluate(games)
    assert (values.dtype, values.shape) == (np.float32, (3,))
    assert (values[1], policies[1]) == (-1, {})
    for index in [0, 2]:
        raw = json.loads(program(f"analyse --variant {games[index].variant} --nodes 0 --json"))
        assert values[index] == pytest.approx(raw["value"])
        assert policies[index] == pytest.approx({it["uci"]: it["prior"] for it in raw["lines"]})
        assert sorted(policies[index]) == sorted(games[index].legal_moves())
        assert sum(policies[index].values()) == pytest.approx(1)
    assert policies == list(policies) == pickle.loads(pickle.dumps(policies))
    assert policies[::-2] == [policies[-1], policies[0]] and policies != policies[1:]
    assert Net().evaluate([])[0].shape == (0,)


@pytest.mark.parametrize("search", ["mcts", "pvs"])
def test_search_gives_the_lines_of_analyse(program, search):
    expected = json.loads(program(f"analyse --nodes 900 --threads 1 --search {search} --json"))
    lines = Net(search=search).search(Game(), nodes=900)
    assert [list(line) for line in lines] == [list(line) for line in expected["lines"]]
    for key in ["pv", "visits"]:
        assert [line[key] for line in lines] == [line[key] for line in expected["lines"]]


def test_a_search_lets_other_threads_run_and_is_interrupted():
    # The timer's thread needs the GIL to raise the signal that ends the search.
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        Net().search(Game(), movetime=60_000)


def test_a_runs_net_plays_its_variant_and_no_net_is_a_warning(run):
    net = Net(run)
    assert net.search(net.game(), nodes=10)[0]["uci"] in Game("chess").legal_moves()
    with pytest.raises(ValueError, match="does not fit"):
        net.evaluate([Game("capablanca")])
    with pytest.warns(UserWarning, match="there is no net for 5check"):
        Net().evaluate([Game("5check")])


def test_a_function_plays_a_match_that_the_seed_repeats():
    def first(game):
        return min(game.legal_moves())

    result = andernach.match(first, Net(), games=10, nodes=20, seed=1)
    assert (result.games, result.wins, result.forfeits) == (10, 0, 0)
    assert result.elo <= result.elo_interval[1] < 0
    assert repr(result) == repr(andernach.match(first, "builtin", games=10, nodes=20, seed=1))


def test_a_match_has_the_figures_of_the_command_line(program):
    expected = json.loads(program("match builtin alphabeta --games 12 --nodes 3 --seed 5 --json"))
    result = andernach.match("builtin", "alphabeta", games=12, nodes=3, seed=5)
    assert (result.wins, result.score) == (expected["wins"], expected["score"])
    assert list(result.interval) == expected["interval"]
    # JSON has null for the infinite Elo of a whitewash.
    elos = [elo if math.isfinite(elo) else None for elo in (result.elo, *result.elo_interval)]
    assert elos == [expected["elo"], *expected["elo_interval"]]


def test_an_illegal_move_forfeits_and_an_exception_ends_the_match():
    with pytest.warns(UserWarning, match="gave no legal move"):
        result = andernach.match(lambda _: "a1a1", "random", games=4)
    assert (result.losses, result.forfeits) == (4, 4)
    with pytest.raises(ZeroDivisionError):
        andernach.match(lambda _: 1 / 0, "random", games=1_000_000)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: Net("nowhere"), "there is no net"),
        (lambda: Net(search="dfs"), "auto, mcts or pvs"),
        (lambda: Net().evaluate(Game()), "a list of games"),
        (lambda: Net().search(Game()), "no limit"),
        (lambda: Net().search(Game(), nodes=-1), "nodes is -1"),
        (lambda: Net().search(Game(), nodes=10**30), "whole number"),
        (lambda: Net().search(Game(), movetime=float("nan")), "movetime"),
        (lambda: Net().search(Game("chess", fen=MATED), nodes=1), "is over"),
        (lambda: andernach.match("builtin", "random"), "no limit"),
        (lambda: andernach.match(7, "random"), "no player"),
    ],
)
def test_bad_input_is_a_value_error(attempt, message):
    with pytest.raises(ValueError, match=message):
        attempt()
