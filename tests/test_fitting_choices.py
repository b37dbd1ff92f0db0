"""Choice probabilities, tables of choices, and their likelihood."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats
from test_chooser import believing, by_quadrature
from test_chooser_rules import shares

from reflex_aif.chooser import RULES, Chooser, Payoffs, run_bandit
from reflex_aif.errors import InputError, TableWarning
from reflex_aif.fitting.choices import MODELS, estimated_payoffs
from reflex_aif.fitting.search import Search
from reflex_aif.tables.choices import read_choices

BELIEFS = [(2, 3), (20, 10), (1, 1)]


def someone(trials=120, targets=3):
    """Random choices, some of them missed, forced, or with no outcome seen."""
    random = np.random.default_rng(0)
    target, reward = random.integers(0, [targets, 2], (trials, 2)).T.astype(float)
    missed, unseen, forced = random.random((3, trials)) < 0.1
    target[missed], reward[missed | unseen] = np.nan, np.nan
    return read_choices({"target": target, "reward": reward, "forced": forced})[0]


def replayed(name, values, person):
    return MODELS[name].replay(person, np.zeros(len(person.target), bool))(values)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("keys", [{}, {"choice_precision": 2, "repeat": 0.7}])
def test_picks_come_as_often_as_their_probabilities_say(rule, keys):
    chooser = believing([*BELIEFS, (2, 1)], rule, **keys)
    chooser.update(2, 1)
    assert shares(chooser, 10_000) == pytest.approx(chooser.probabilities, abs=0.017)


def test_efe_chooses_by_the_softmax_of_g_and_leans_to_its_last_target():
    chooser = believing(BELIEFS, preference_precision=2, choice_precision=3, repeat=0.5)
    chooser.update(0, 1)
    chooser.observe(2, 0)
    chooser.choose()
    regret, information = by_quadrature(np.c_[chooser.alpha, chooser.beta])
    expected = special.softmax(-3 * (2 * regret - information) + [0.5, 0, 0])
    assert chooser.probabilities == pytest.approx(expected, rel=2e-3)


def test_thompson_tempers_its_chances_of_being_best():
    chooser = believing([(2, 1), (1, 1)], "thompson", choice_precision=3)
    chooser.choose()
    assert chooser.probabilities == pytest.approx([8 / 9, 1 / 9], rel=2e-3)  # from 2/3 and 1/3


@given(
    st.sampled_from(RULES),
    st.lists(st.tuples(st.floats(0.5, 5e6), st.floats(0.5, 5e6)), min_size=1, max_size=5),
    st.floats(1e-6, 1e6),
    st.floats(-100, 100),
)
def test_any_beliefs_give_probabilities_and_a_possible_pick(rule, beliefs, precision, repeat):
    chooser = believing(beliefs, rule, choice_precision=precision, repeat=repeat)
    chooser.update(0, 1)
    pick = chooser.choose()
    assert chooser.probabilities.sum() == pytest.approx(1)
    assert chooser.probabilities.min() >= 0 < chooser.probabilities[pick]


def test_a_tendency_to_repeat_needs_a_choice_precision():
    with pytest.raises(InputError, match="needs a choice_precision"):
        Chooser(2, repeat=1)


def test_q_learning_has_the_textbook_likelihood():
    person, q, last, expected = someone(), np.full(3, 0.5), np.zeros(3), []
    for target, reward, forced in zip(person.target, person.reward, person.forced, strict=True):
        logs = special.log_softmax(4 * q - 0.6 * last)
        expected.append(np.nan if forced or np.isnan(target) else logs[int(target)])
        if not np.isnan(target):
            last = np.eye(3)[int(target)]
            q += 0.3 * last * np.nan_to_num(reward - q)
    found = replayed("q-learning-repeat", [0.3, 4, -0.6], person)
    assert found["log_likelihood"] == pytest.approx(expected, nan_ok=True)
    assert found["error"] == pytest.approx(1 - np.exp(expected), nan_ok=True)


@pytest.mark.parametrize("name", MODELS)
def test_a_fitted_person_chooses_in_a_scene_as_the_fit_says(name):
    model, values = MODELS[name], [0.2, 3, 0.5][: len(MODELS[name].parameters)]
    keys = {p.name: value for p, value in zip(model.parameters, values, strict=True)}
    run = run_bandit([0.3, 0.5, 0.6], 60, rule=model.rule, **keys).first_run
    [person] = read_choices({"target": run.target, "reward": run.reward})
    replay = model.replay(person, np.arange(60) % 5 == 0)
    replay([0.6, 1, 0][: len(values)])
    found, chooser = replay(values), Chooser(3, model.rule, trials=60, **keys)
    for t, (target, reward) in enumerate(zip(run.target, run.reward, strict=True)):
        assert chooser.choose() == target
        assert found["predicted_chance"][t] == pytest.approx(chooser.probabilities[target])
        assert found["predicted_target"][t] == chooser.probabilities.argmax()
        chooser.update(target, reward)


def test_a_simulation_keeps_forced_and_missed_trials():
    person = someone()
    twin = MODELS["efe"].simulate([0.2, 3, 0.5], person, np.random.default_rng(0))
    kept = person.forced | np.isnan(person.target)
    np.testing.assert_array_equal(twin.target[kept], person.target[kept])
    np.testing.assert_array_equal(twin.reward[kept], person.reward[kept])
    np.testing.assert_array_equal(np.isnan(twin.reward), np.isnan(person.reward))
    assert (twin.target != person.target)[~kept].mean() > 0.4


def test_payoffs_and_parameters_are_recovered_from_a_schedule_with_reversals():
    world, truth = {"reverse_every": 40}, [0.3, 4, 1]
    run = run_bandit([0.2, 0.8], 2000, change_rate=0.3, choice_precision=2, **world).first_run
    [person] = read_choices({"target": run.target, "reward": run.reward})
    payoffs = Payoffs([0.2, 0.8], **world).take(2000)
    assert stats.pearsonr(estimated_payoffs(person).ravel(), payoffs.ravel()).statistic > 0.7
    model = MODELS["efe"]
    twin = model.simulate(truth, person, np.random.default_rng(0))
    search = Search(model, model.replay(twin, twin.forced), ~twin.forced)
    assert search.values(search.mode(1)) == pytest.approx(truth, rel=0.3)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"target": [1, 2, 1]}, "counted from 0. Subtract 1"),
        ({"target": [0, -1, 1]}, "row 1: target is '-1'.*blank for a missed trial"),
        ({"target": [0, 0.5, 1]}, "whole number"),
        ({"target": [None, 0, 1]}, "row 0: target is blank. That trial paid"),
        ({"reward": [1, -1, 1]}, "reward is '-1'. Give 1 if it paid"),
        ({"reward": [0, 100, 0]}, "reward is '100'"),
        ({"forced": 1}, "no free choice"),
    ],
)
def test_a_bad_table_is_refused(columns, message):
    with pytest.raises(InputError, match=message):
        read_choices({"target": [0, 1, 0], "reward": [1, 0, 1]} | columns)


def test_a_code_for_a_missed_trial_is_doubted():
    with pytest.warns(TableWarning, match="go up to 99, but only 3"):
        read_choices({"target": [0, 1, 99], "reward": [1, 0, 0]})
