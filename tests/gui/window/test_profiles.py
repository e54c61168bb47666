"""Learning from what is inserted, and named profiles."""

from tests.gui import driver, shapes


def learned(user):
    user.settle()
    return user.page.options.profile.sketches


def test_only_inserting_teaches_and_pausing_stops_it(user):
    user.sketch(shapes.STAR)
    user.page.options.refresh()
    assert learned(user) == 0
    for _ in range(2):
        driver.click(user.result.button)
    assert learned(user) == 1

    user.option("Pause learning")
    driver.click(user.sketchpad.clear)
    user.sketch(shapes.CROSS)
    driver.click(user.result.button)
    assert learned(user) == 1
    user.option("Pause learning")
    driver.click(user.result.button)
    assert learned(user) == 2


def test_new_export_reset_import_and_switch(user, tmp_path):
    first = user.page.options.profile.name
    user.option("Pause learning")
    user.option("New profile", driver.enter("R&D <i>é</i>"))
    user.sketch(shapes.STAR)
    assert user.page.shown.user == "R&D <i>é</i>"
    driver.click(user.result.button)
    assert learned(user) == 1

    user.option("Export", driver.enter(tmp_path / "mine.json"))
    user.option("Reset", driver.answer("Cancel"))
    assert learned(user) == 1
    user.option("Reset", driver.answer("Reset"))
    assert learned(user) == 0
    user.option(first)
    assert user.page.shown.user == first
    user.option("Import", driver.enter(tmp_path / "mine.json"))
    assert user.page.options.profile == ("R&D <i>é</i>", 1, False)

    user.sketchpad.earlier.clear()
    user.session.start()
    user.settle()
    assert [len(drawing[0]) for drawing in user.sketchpad.earlier] == [len(shapes.STAR[0])]


def test_a_file_that_is_no_profile(user, tmp_path):
    (tmp_path / "notes.json").write_text("[]")
    user.option("Import", driver.enter(tmp_path / "notes.json"))
    assert "is not an exported profile" in user.message
