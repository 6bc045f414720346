from unittest import mock

import pytest

from goldboard.accounts.names import checked_name, name_key
from goldboard.core.errors import Refusal
from tests.support import costly, toy

INVISIBLE = ["\u200b", "\u3164", "\u2800\u2800", "\u200d\ufe0f", "\u115f \u00ad"]


def test_a_long_name_is_never_normalised():
    with mock.patch("unicodedata.normalize", side_effect=AssertionError):
        assert name_key(costly.LONG_NAME) == ""
        with pytest.raises(Refusal, match="at most 64"):
            checked_name(costly.LONG_NAME, "user")


@pytest.mark.one_database
def test_a_name_must_have_something_to_see(site):
    toy.host(site)
    owner = site.user("owner")
    for name in INVISIBLE:
        assert "can be seen" in site.refused("user", "add", name)
        assert "can be seen" in owner.pages.post("/account/team", team=name).text
        assert "only invisible" in owner.upload("toy", toy.files(), name=name).text
    assert owner.submit("toy", toy.files(), name="👩‍🔬")["name"] == "👩‍🔬"
