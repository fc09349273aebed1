"""speedscope's JSON."""
import json

import pytest

from harness import DATA, figures, rows, run, total

SAMPLED = DATA / "speedscope" / "sampled.json"
EVENTED = DATA / "speedscope" / "evented.json"


def document(**profile):
    return json.dumps({"shared": {"frames": [{"name": name} for name in "abc"]},
                       "profiles": [{"unit": "none", "endValue": 10, **profile}]})


def events(text):
    """From words such as "Oa1": the type, the frame and the time."""
    return [{"type": word[0], "frame": "abc".index(word[1]), "at": int(word[2:])} for word in text.split()]


def test_sampled_profiles():
    assert figures("self", SAMPLED) == {"fib": 0.3, "main": 0.3, "café 😀": 0.04, "[no stack]": 0.005}
    assert (figures("total", SAMPLED)["fib"], total(SAMPLED)) == (0.3, 0.645)
    assert [row["function"] for row in rows(SAMPLED)].count("fib") == 1
    assert figures("total", "--view=threads", SAMPLED, key="name")["worker"] == 0.04
    assert figures("self", "--metric=bytes", "--thread=2", SAMPLED) == {"main": 4096}


def test_evented_profile_leaves_idle_time_out():
    assert figures("self", EVENTED) == {"work": 7, "main": 3}
    assert (figures("total", EVENTED)["main"], figures("calls", EVENTED)["main"], total(EVENTED)) == (7, None, 10)


@pytest.mark.parametrize("profile, wanted, warning", [
    ({"events": events("Oa0 Ob4")}, {"a": 4, "b": 6}, "never closed"),
    ({"events": events("Oa0 Ob1 Ca3 Oc5 Cc6")}, {"a": 1, "b": 2, "c": 1}, "under others"),
    ({"events": events("Oa0 Cb1 Ca3")}, {"a": 3}, "not open"),
    ({"events": events("Oa0 Ob5 Cb2 Ca6")}, {"a": 6, "b": 0}, "earlier"),
    ({"samples": [[0], [1]], "weights": [2]}, {"a": 2}, "2 samples and 1 weights"),
    ({"samples": [[0, 7], [1, -1], [2, 2**40]], "weights": [1, 2, 3]}, {"a": 1, "b": 2, "c": 3}, "does not have"),
])
def test_damage_is_mended_with_a_warning(profile, wanted, warning):
    found = figures("self", "-", stdin=document(**profile))
    assert {name: found.get(name, 0) for name in wanted} == wanted and sum(found.values()) == sum(wanted.values())
    assert warning in run("--csv", "-", stdin=document(**profile)).err


def test_cut_files():
    text = EVENTED.read_text()
    cut = text[:text.index('"at": 8') + len('"at": 8')]
    assert figures("self", "-", stdin=cut) == {"work": 4, "main": 1}
    assert "cut off" in run("--csv", "-", stdin=cut).err
    assert "cut off" in run("--csv", "-", stdin=SAMPLED.read_text()[:-100], status=1).err


def test_bad_json_is_placed():
    said = run("--csv", "-", stdin=SAMPLED.read_text().replace("3e-1,", "3e-1"), status=1).err
    assert ":3:" in said and "expected ',' or ']'" in said


def test_many_small_weights_add_up_exactly():
    count = 200_000
    assert total("-", stdin=document(unit="seconds", samples=[[0, 1]] * count, weights=[0.01] * count)) == 2000
