"""What entrants state about an entry, from the benchmark file to the export."""

import csv
import html
import io
import re

import pytest

import goldboard
from goldboard.core.errors import InvalidBenchmark
from goldboard.spec.file import parse_spec
from tests.support import toy
from tests.support.fields import FIELDS, enter, host, source, stated

pytestmark = pytest.mark.one_database


def hidden(name, page):
    return html.unescape(re.search(f'name="{name}" value="([^"]*)"', page)[1])


@pytest.mark.parametrize(
    ("keys", "advice"),
    [
        ('name = "Cost"\ntype = "number"', "lower-case"),
        ('name = "a"\ntype = "choice"', "needs choices"),
        ('name = "a"\ntype = "choice"\nchoices = ["API", "api"]', "twice"),
        ('name = "a"\ntype = "text"\nunit = "USD"', "unit is only"),
        ('name = "a"\ntype = "text"\nrequierd = true', "Use required"),
        ('name = "a"\ntype = "text"\nrenamed_from = "cost"', "twice"),
    ],
)
def test_a_faulty_field_is_refused_with_advice(keys, advice):
    with pytest.raises(InvalidBenchmark, match=advice):
        parse_spec(toy.source(tasks=f"{toy.TASK}{FIELDS}[[fields]]\n{keys}"))


def test_an_upload_states_values_and_a_public_one_the_required_ones(site):
    host(site)
    ada = site.user("ada")
    entry = enter(ada, "A", 80, cost="1,234.5", weights="api", notes=" two  words ")
    assert entry["fields"] == {"cost": 1234.5, "weights": "API", "notes": "two words"}
    assert entry["warnings"] == []
    assert enter(ada, "Free", 80, cost="0")["fields"] == {"cost": 0}
    faults = [("cost", each) for each in ("$3", "nan", "1e999", "1e-99")]
    for name, text in [*faults, ("weights", "closed"), ("notes", "x" * 101), ("notes", "a\0")]:
        for route in ("check", "submissions"):
            reply = ada.upload("toy", toy.files(), route, **stated(**{name: text}))
            assert (reply.status_code, f"fields.{name}" in reply.text) == (422, True)
    assert "fields.cost" in ada.upload("toy", toy.files(), public=True).json()["detail"]

    private = enter(ada, "B", 80, public=False, notes="kept")
    assert ada.edit(private, public=True).status_code == 422
    published = ada.edit(private, public=True, fields={"cost": 2}).json()
    assert published["fields"] == {"cost": 2, "notes": "kept"}
    for wrong in ({"cost": None}, {"cost": True}, {"csot": 1}, {"notes": ["a"]}):
        assert ada.edit(private, fields=wrong).status_code == 422
    assert ada.edit(private, fields={"notes": None}).json()["fields"] == {"cost": 2}

    key = {"Idempotency-Key": "once"}
    replies = [ada.upload("toy", toy.files(), headers=key, **stated(cost=n)) for n in "112"]
    assert [each.status_code for each in replies] == [201, 201, 422]


def test_a_form_field_that_is_not_known_gets_a_warning(site):
    host(site)
    ada = site.user("ada")
    for route in ("check", "submissions"):
        sent = {"cost": "1", "fields.size": "2", "pubilc": "true"}
        warnings = ada.upload("toy", toy.files(), route, **sent).json()["warnings"]
        assert [each["code"] for each in warnings] == ["unknown_field"] * 3
        assert 'Did you mean "fields.cost"?' in warnings[0]["message"]
        assert 'Did you mean "public"?' in warnings[2]["message"]


def test_the_pages_take_values_and_an_edit_goes_back_to_review(site):
    host(site, rules="review = true")
    ada, olga = site.user("ada"), site.organiser("toy")
    form = {"name": "A", "public": "true", "nonce": "n", "action": "submit"}
    refused = ada.pages.post("/benchmarks/toy/submit", toy.files(), **form, **stated(notes="<b>"))
    assert "must have: &#34;Cost of the run&#34;." in refused.text
    assert 'value="&lt;b&gt;"' in refused.text
    ada.pages.post("/benchmarks/toy/submit", toy.files(), **form, **stated(cost="3", weights=""))
    [entry] = ada.get("/submissions")
    assert (entry["fields"], entry["warnings"]) == ({"cost": 3}, [])

    path, review = f"/submissions/{entry['id']}", "/organise/toy"
    seen, queue = hidden("seen", ada.pages.text(path)), olga.pages.text(review)
    assert "Cost of the run: 3 USD" in queue
    approve = re.search(r'action="([^"]*/approve)"', queue)[1]
    ada.edit(entry, fields={"cost": 4})
    assert olga.pages.post(approve, stamp=hidden("stamp", queue)).status_code == 409
    olga.pages.post(approve, stamp=hidden("stamp", olga.pages.text(review)))
    assert ada.get(path)["visibility"] == "public"
    # The page was opened before the cost changed, and leaves it alone.
    ada.pages.post(path, seen=seen, name="A", public="true", **stated(cost="3", weights="API"))
    entry = ada.get(path)
    assert (entry["fields"], entry["visibility"]) == ({"cost": 4, "weights": "API"}, "pending")


def test_no_change_to_the_fields_loses_a_value(site):
    host(site)
    ada, olga = site.user("ada"), site.organiser("toy")
    entry = enter(ada, "A", 80, cost="1.5", weights="API", notes="cheap")

    def after(**typed):
        version = hidden("version", olga.pages.text("/organise/toy/settings"))
        sent = {f"fields.{key[1:].replace('_', '.')}": text for key, text in typed.items()}
        reply = olga.pages.post("/organise/toy/settings", version=version, **sent)
        assert reply.status_code == 303, reply.text
        return ada.edit(entry, name=str(sorted(typed))[:100]).json()["fields"]

    assert after(_0_name="price", _1_choices="open weights", _2_type="number") == {
        "price": 1.5,
        "weights": "API",
    }
    assert after(_0_name="bill", _1_remove="true", _2_type="text") == {
        "bill": 1.5,
        "notes": "cheap",
    }
    assert after(_new_name="weights", _new_type="text")["weights"] == "API"
    assert ada.edit(entry, fields={"bill": 2}).json()["fields"]["bill"] == 2
    site.ok("benchmark", "update", "toy", source(site, ""))
    assert ada.get(f"/submissions/{entry['id']}")["fields"] == {}


def test_an_export_carries_the_values_to_another_benchmark(site):
    host(site)
    values = {"cost": -0.25, "weights": "API", "notes": "=1+1"}
    enter(site.user("ada"), "A", 80, **values)
    table, uploads = site.folder / "toy.csv", site.folder / "uploads.zip"
    site.ok("export", "toy", "--output", table, "--uploads", uploads)
    [row] = csv.DictReader(io.StringIO(table.read_text("utf-8-sig")))
    assert (row["fields.cost"], row["fields.notes"]) == ("-0.25", "'=1+1")
    host(site, FIELDS.replace(', "API"', ""), "copy")
    site.ok("entry", "import", "copy", table)
    assert site.visitor.board("copy")["rows"][0]["fields"] == values


@pytest.mark.slow
def test_the_command_and_the_python_client_state_values(site):
    host(site)
    token, path = site.user("ada").token, site.write_folder("out", toy.files())
    with site.serve() as server, goldboard.Client(server.url, token) as client:
        site.env |= {"GOLDBOARD_URL": server.url, "GOLDBOARD_TOKEN": token}
        command = "submit", "toy", path, "--name", "A", "--public"
        assert site.cli(*command, "--field", "cost").code == 2
        site.ok(*command, "--field", "cost=1.5", "--field", "notes=a=b")
        assert client.leaderboard("toy").rows[0].fields == {"cost": 1.5, "notes": "a=b"}
        entry = client.submit("toy", path, name="B", fields={"cost": 2, "notes": None})
        assert entry.fields == {"cost": 2}
