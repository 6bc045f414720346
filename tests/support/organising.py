"""Steps that an organiser takes on the pages."""

import re
from html import unescape

from tests.support.server import wait_until


def words_of(html):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", html)).split())


def wait_for(person, path, words):
    """Returns the page's words, once it has these."""

    def shown():
        text = words_of(person.pages.text(path))
        return words in text and text

    try:
        return wait_until(shown, f"{words!r} on {path}")
    except AssertionError as error:
        error.add_note(words_of(person.pages.text(path)))
        raise


def waiting_fix(organiser, labels, slug="toy", **fields):
    """Returns the address of its preview, once that is ready."""
    answer = organiser.pages.post(f"/organise/{slug}/labels", labels, **fields)
    change = re.search(rf"/organise/{slug}/changes/\w+", answer.text)[0]
    wait_for(organiser, change, "Nothing has changed yet")
    return change
