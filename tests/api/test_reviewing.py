import pytest

from tests.support import toy


@pytest.mark.one_database
def test_an_organiser_reviews_entries_and_grants_slots_by_the_api(site):
    toy.host(site, "review = true\ntotal = 2")
    olga, ada = site.organiser("toy"), site.user("ada")
    first, second = (ada.submit("toy", toy.files(), name=name, public=True) for name in "AB")

    def review(entry, decision, **fields):
        return olga.send("POST", f"/submissions/{entry['id']}/review", decision=decision, **fields)

    def waiting():
        return olga.get("/benchmarks/toy/submissions", waiting=True)

    read = waiting()
    assert [each["name"] for each in read] == ["A", "B"]
    ada.edit(first, name="Edited")
    assert review(first, "approve", stamp=read[0]["stamp"]).status_code == 409
    assert review(first, "approve", stamp=waiting()[0]["stamp"]).json()["visibility"] == "public"
    assert review(first, "approve").json()["detail"] == "This entry is not waiting for review."
    assert review(first, "baseline").json()["baseline"] is True
    assert "must be one of 'approve', 'reject'" in review(second, "accept").json()["detail"]
    review(second, "reject", reason="No paper")
    assert (ada.get(f"/submissions/{second['id']}")["reason"], waiting()) == ("No paper", [])
    assert review(first, "hide").json()["hidden"] and site.visitor.board("toy")["rows"] == []
    assert [e["name"] for e in olga.get("/benchmarks/toy/submissions", offset=1)] == ["Edited"]

    for fields, status in (({"slots": "0"}, 422), ({"team": "nobody"}, 404), ({"slots": "3"}, 204)):
        granted = olga.send("POST", "/benchmarks/toy/grants", **{"team": "ADA"} | fields)
        assert granted.status_code == status
    assert ada.get("/benchmarks/toy")["quota"]["remaining"] == 3
