import numpy as np
import pytest

from sketchretrieval import Query, Sketch
from sketchretrieval.methods.liu import markov, rings, words
from sketchretrieval.search.index import Choice
from sketchretrieval.search.query import Scope
from sketchretrieval.sketch.frame import frame

ELL, TEE, CROSS, WASHER, ROD, CONE = range(6)
ROUND = np.exp(1j * np.linspace(0, 2 * np.pi, 60))
DRAWINGS = {
    ELL: [np.array([0, 10, 10 + 2j, 2 + 2j, 2 + 8j, 8j, 0])],
    TEE: [np.array([0, 10, 10 + 2j, 6 + 2j, 6 + 9j, 4 + 9j, 4 + 2j, 2j, 0])],
    WASHER: [5 * ROUND, 2.5 * ROUND],
    ROD: [np.array([0, 12, 12 + 2j, 2j, 0])],
}


def sketch(shape, factor=1):
    """A complex factor turns and scales the drawing."""
    return Sketch(np.column_stack([(line * factor).real, (line * factor).imag]) for line in DRAWINGS[shape])


def image(shape, factor=1):
    return frame(sketch(shape, factor).strokes)


def rank(index, shape, *scope):
    return words.rank_sketch(index, Query(sketch(shape)), Scope(*scope))


def history(shape, count=3):
    return tuple(Choice(sketch(shape, 1j ** (i / 3)), "") for i in range(count))


@pytest.fixture(scope="module")
def opened(index_of):
    return words.open_words(index_of())


def test_the_worked_distances_of_figure_4():
    left, middle, right = (rings.embed(np.eye(20)[np.subtract(bins, 1)].sum(0)) for bins in ((2, 18), (3, 19), (2, 3)))
    assert np.linalg.norm(left - middle) == pytest.approx(0.354, abs=0.0005)
    assert np.linalg.norm(left - right) == pytest.approx(0.40, abs=0.005)


def test_the_box_turns_with_the_drawing_and_holds_500_samples():
    turn = np.exp(1j * np.radians(30))
    corner, sides = rings.box(image(ROD, turn))
    length, width = sides @ (1, 1j)
    assert abs(length / width) == pytest.approx(6, rel=0.15)
    assert np.angle(length / turn) == pytest.approx(0, abs=0.02)
    centres, radius = rings.samples(image(ROD, turn))
    assert radius == pytest.approx(abs(length + width) / 5)
    shares = (centres - corner) @ np.linalg.inv(sides)
    np.testing.assert_allclose(shares[:3], [(1 / 2, 1 / 3), (1 / 4, 2 / 3), (3 / 4, 1 / 9)], atol=1e-5)
    assert len(shares) == 500


def test_rings_count_the_ink_at_each_distance():
    ink = np.random.default_rng(0).random((128, 128)) < 0.05
    centres = np.array([(40.3, 70.6), (2.2, 120.1)])
    for centre, counts in zip(centres, rings.histograms(ink, centres, 30), strict=True):
        distances = np.linalg.norm(np.argwhere(ink)[:, ::-1] - centre, axis=1)
        assert counts.tolist() == np.histogram(distances, 20, (0, 30))[0].tolist()


def test_discs_without_ink_are_dropped():
    features = rings.features(frame([np.column_stack([ROUND.real, ROUND.imag])]))
    assert len(features) == pytest.approx(0.86 * 500, abs=10)
    assert np.isfinite(features).all()


@pytest.mark.parametrize("shape", DRAWINGS)
def test_the_ranking_is_unmoved_by_rotation_and_scale(opened, shape):
    upright = words.scores(opened, image(shape), opened.index.shapes)
    assert upright.argmax() == shape
    assert words.scores(opened, image(shape, 0.001), opened.index.shapes) == pytest.approx(upright, abs=0.03)
    for degrees in (17, 45, 90, 200):
        turned = words.scores(opened, image(shape, 37 * np.exp(1j * np.radians(degrees))), opened.index.shapes)
        assert turned.argmax() == shape
        assert np.abs(turned - upright).mean() < 0.06


def test_equation_2_by_hand():
    query, view = np.array([[1, 0, 3, 4]], np.float32), np.array([[1, 1, 0, 5]], np.float32)
    assert words.similarity(query, view, None) == pytest.approx(21 / (26 * 27) ** 0.5)
    assert words.similarity(query, view, np.array([1, 1, 0, 0], bool)) == pytest.approx(0.8 / 2**0.5 + 0.2 * 0.8)
    assert words.similarity(query, view, np.array([0, 1, 0, 0], bool)) == pytest.approx(0.2 * 21 / 26)


def test_the_chain_settles_where_its_equation_says():
    transitions = np.array([[0.5, 0.5, 0], [0.25, 0.5, 0.25], [0, 0.5, 0.5]])
    expected = np.linalg.solve((np.eye(3) - 0.5 * transitions).T, 0.5 * np.array([0.8, 0.1, 0.1]))
    assert markov.stationary(np.array([8, 0, 1]), transitions) == pytest.approx(expected, abs=1e-5)


def test_a_profile_follows_what_its_user_draws(opened):
    def share(mask, shape):
        (counts,) = opened.vocabulary.counts([image(shape, 1 + 0.3j)])
        return counts[mask].sum() / counts.sum()

    turner, bender = opened.important(history(WASHER)), opened.important(history(ROD))
    assert turner.mean() == pytest.approx(0.3, abs=0.01)
    assert share(turner, WASHER) > max(0.9, share(bender, WASHER) + 0.2)
    assert share(bender, ROD) > max(0.9, share(turner, ROD) + 0.2)
    assert opened.important(()) is None
    scores = [words.scores(opened, image(TEE), opened.index.shapes, past) for past in ((), history(WASHER))]
    assert np.abs(scores[0] - scores[1]).max() > 0.05


def test_only_the_latest_sketches_count(opened):
    latest = history(ROD, 1) * markov.LATEST
    assert (opened.important(history(WASHER, 1) * 5000 + latest) == opened.important(latest)).all()


def test_a_model_finds_itself_and_then_its_like(opened, records):
    first, second = words.rank_model(opened.index, Query(model=records["tee"].__getitem__), Scope(2))
    assert first.shape == TEE and first.score > 0.95
    assert second.shape in (ELL, CROSS)


def test_among_limits_the_ranking_and_the_pose_is_the_matching_view(opened, records):
    ranking = rank(opened.index, WASHER, 5, np.array([ELL, WASHER]))
    assert [ranked.shape for ranked in ranking] == [WASHER, ELL]
    assert abs(records["washer"]["cameras"][ranking[0].pose.view][2, 2]) > 0.8
    assert rank(opened.index, WASHER, 5, np.array([], int)) == []


def test_a_few_new_parts_keep_the_vocabulary_and_many_retrain_it(index_of, records, tmp_path):
    def reopen(*names):
        return words.open_words(index_of(*names, settings=tmp_path)).vocabulary.words

    first = reopen("ell", "tee")
    assert len(list(tmp_path.iterdir())) == 1
    assert np.array_equal(reopen("ell", "tee", "cross"), first)
    grown = reopen(*records)
    assert len(grown) > len(first) / 2 and not np.array_equal(grown, first)


def test_a_damaged_vocabulary_is_made_again(index_of, tmp_path):
    expected = rank(index_of("ell", "tee", "rod", settings=tmp_path), TEE, 3)
    next(tmp_path.iterdir()).write_bytes(b"garbage" * 999)
    assert rank(index_of("ell", "tee", "rod", settings=tmp_path), TEE, 3) == expected


def test_the_smallest_libraries(index_of):
    assert rank(index_of("ball"), ROD, 3, None, history(ROD))[0].shape == 0
    empty = index_of("ball")
    empty.shapes = empty.shapes[:0]
    assert rank(empty, ROD, 3, None, history(ROD)) == []
