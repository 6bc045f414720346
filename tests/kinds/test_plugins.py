import pytest

from tests.support import toy
from tests.support.plugins import install_metrics

NEVER = "def accuracy(gold, predicted):\n    return 0.0\n\n\n"


def score(site, plugin, keys=""):
    install_metrics(site, plugin, "accuracy")
    files = {"toy.toml": toy.source() + keys, "gold.tsv": toy.table(toy.LABELS, "label")}
    spec, gold = (site.write(*each) for each in files.items())
    return b"".join(site.start("score", spec, gold, "--labels", gold).communicate()).decode()


@pytest.mark.parametrize(
    ("keys", "shown"), [("", "accuracy 100.00"), ('plugin_metrics = ["accuracy"]', "accuracy 0.00")]
)
def test_a_plug_in_replaces_a_built_in_metric_only_if_asked(new_site, keys, shown):
    assert shown in score(new_site("sqlite"), NEVER, keys)


def test_a_misspelt_attribute_is_an_error(new_site):
    plugin = NEVER + "accuracy.higher_is_beter = False\n"
    printed = score(new_site("sqlite"), plugin, 'plugin_metrics = ["accuracy"]')
    assert 'Did you mean "higher_is_better"?' in printed
