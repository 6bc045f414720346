import mimetypes

import pytest

from goldboard.core.settings import bundled


@pytest.mark.one_database
def test_every_asset_has_its_type_whatever_the_system_says(site, monkeypatch):
    expected = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
    mimetypes.init()
    for suffix in expected:
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    assert mimetypes.guess_type("forms.js")[0] == "text/plain"
    for path in bundled("static").iterdir():
        found = site.client.get(f"/static/{path.name}").headers["content-type"]
        assert found.partition(";")[0] == expected[path.suffix]
