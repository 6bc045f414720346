"""The toy benchmark with a field of each type."""

from tests.support import toy

FIELDS = """
[[fields]]
name = "cost"
title = "Cost of the run"
type = "number"
unit = "USD"
required = true

[[fields]]
name = "weights"
title = "Weights"
type = "choice"
choices = ["open weights", "API"]

[[fields]]
name = "notes"
type = "text"
"""


def source(site, fields=FIELDS, slug="toy", **parts):
    text = toy.source(tasks=toy.TASK + fields, **parts).replace('"toy"', f'"{slug}"')
    return site.write(f"{slug}.toml", text)


def host(site, fields=FIELDS, slug="toy", **parts):
    site.ok("benchmark", "add", source(site, fields, slug, **parts))
    site.ok("labels", "load", slug, site.write_folder("gold", toy.gold()))


def stated(**values):
    return {f"fields.{name}": value for name, value in values.items()}


def enter(person, name, right, slug="toy", public=True, **values):
    return person.submit(slug, toy.files(right), name=name, public=public, **stated(**values))
