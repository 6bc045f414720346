"""The other kinds' metrics, from files to scores, against each field's own tool."""

import re
import string
import unicodedata
import warnings
from collections import Counter
from itertools import product, zip_longest
from random import Random
from types import SimpleNamespace

import jiwer
import numpy as np
import pytest
import pytrec_eval
import sacrebleu
from rouge_score.rouge_scorer import RougeScorer
from seqeval import metrics as seqeval
from seqeval.scheme import IOB2, IOBES, IOE2
from sklearn import metrics

import goldboard
from goldboard.kinds.generation import n_grams
from goldboard.kinds.metric import listed_name
from goldboard.kinds.registry import KINDS
from goldboard.kinds.replies.samples import SAMPLE_METRICS
from goldboard.spec.benchmark import BenchmarkSpec
from tests.support.oracles import oracle

SEEDS = range(12)
OWN_UNIT = ("log_loss", "brier")


def assert_scores(kind, keys, gold, predicted, expected, *, every_metric=True):
    if every_metric:
        built_in = KINDS[kind].built_in_metrics.keys() - SAMPLE_METRICS
        assert set(map(listed_name, expected)) == built_in
    task = {"name": "it", "kind": kind, "metrics": [*expected], "ranked_by": [*expected][:1]} | keys
    spec = BenchmarkSpec.model_validate({"slug": "it", "title": "It", "tasks": [task]})
    sent, labels = ({"it": dict(enumerate(each))} for each in (predicted, gold))
    found = goldboard.score(spec, sent, labels).tasks["it"].metrics
    scaled = {name: each * (1 if name in OWN_UNIT else 100) for name, each in expected.items()}
    assert {name: each.value for name, each in found.items()} == pytest.approx(scaled, abs=1e-6)
    assert all(each.low <= each.value <= each.high for each in found.values())


@pytest.fixture(autouse=True)
def undefined_values_are_expected():
    with warnings.catch_warnings(action="ignore"):
        yield


@pytest.mark.parametrize(
    ("prefixes", "scheme"),
    [("BI", None), ("BIES", None), ("IE", None), ("BI", IOB2), ("BIES", IOBES), ("IE", IOE2)],
)
def test_sequences_score_as_in_seqeval(prefixes, scheme):
    tags = ["O"] * 3 + [f"{prefix}-{name}" for prefix in prefixes for name in ("PER", "work-title")]
    for random in map(Random, SEEDS):
        gold = [random.choices(tags, k=random.randint(1, 9)) for _ in range(random.randint(1, 9))]
        # Enough that is well formed to show the scheme.
        gold += [
            [f"{prefixes[-1] if scheme in (IOBES, IOE2) else prefixes[0]}-PER"] * 40 for _ in "12"
        ]
        sent = [[random.choice([tag, tag, random.choice(tags)]) for tag in own] for own in gold]
        mode = {"mode": "strict", "scheme": scheme} if scheme else {}
        expected = {
            "entity_f1": seqeval.f1_score(gold, sent, **mode),
            "entity_precision": seqeval.precision_score(gold, sent, **mode),
            "entity_recall": seqeval.recall_score(gold, sent, **mode),
            "entity_f1_macro": seqeval.f1_score(gold, sent, average="macro", **mode),
            "token_accuracy": seqeval.accuracy_score(gold, sent),
        }
        keys = {"classes": ["PER", "LOC", "work-title"], "strict": bool(scheme)}
        assert_scores("sequence", keys, gold, sent, expected)


def test_under_strict_the_same_entities_are_right_in_any_scheme():
    schemes = {"IOB2": "B I B O B", "IOBES": "B E S O S", "IOE2": "I E E O E", "IOE1": "I E I O I"}
    tagged = {
        name: [[tag if tag == "O" else f"{tag}-X" for tag in tags.split()]] * 5
        for name, tags in schemes.items()
    }
    keys = {"classes": ["X"], "strict": True}
    for gold, sent in [*product(tagged, ["IOB2", "IOBES", "IOE2"]), ("IOE1", "IOE1")]:
        scored = tagged[gold], tagged[sent], {"entity_f1": 1}
        assert_scores("sequence", keys, *scored, every_metric=False)


@pytest.mark.parametrize("kind", ["classification", "probability"])
def test_pooled_classes_add_up_scikit_learns_counts(kind):
    classes, pools = ["a>", "other", "b>", "a<", "c", "b<"], {"a": [0, 3], "b": [5, 2], "c": [4]}
    for random in map(np.random.default_rng, SEEDS[:4]):
        gold, sent = random.integers(6, size=(2, 200))
        matrix = metrics.confusion_matrix(gold, sent)
        hits, of_gold, of_sent = (
            np.array([counts[pool].sum() for pool in pools.values()])
            for counts in (matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0))
        )
        expected = {
            "f1_macro": np.mean(2 * hits / (of_gold + of_sent)),
            "precision_macro": np.mean(hits / of_sent),
            "f1_micro": metrics.f1_score(gold, sent, labels=[0, 2, 3, 4, 5], average="micro"),
            "recall": hits.sum() / of_gold.sum(),
            "accuracy": metrics.accuracy_score(gold, sent),
        }
        named = {name: [classes[at] for at in pool] for name, pool in pools.items()}
        keys, names = {"classes": classes, "pooled_classes": named}, np.array(classes)
        scores = [dict(zip(classes, row, strict=True)) for row in np.eye(6)[sent]]
        answers = names[sent] if kind == "classification" else scores
        assert_scores(kind, keys, names[gold], answers, expected, every_metric=False)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"pooled_classes": {"x": ["a", "z"]}}, "not one of the classes"),
        ({"pooled_classes": {"x": ["a"], "y": ["a", "b"]}}, "appears twice"),
        ({"scored_classes": ["a"]}, "Remove scored_classes"),
        ({"metrics": ["auc"]}, "auc has no counts"),
        ({"metrics": ["accuracy"]}, "accuracy is none"),
    ],
)
def test_pools_that_cannot_be_meant_are_refused(keys, words):
    task = {"name": "it", "kind": "probability", "classes": ["a", "b"], "metrics": ["f1_macro"]}
    with pytest.raises(ValueError, match=words):
        KINDS["probability"](**task | {"pooled_classes": {"x": ["a"]}} | keys)


@pytest.mark.parametrize(("scored", "empty"), [([0, 1, 2, 3], 0), ([0, 1, 2, 3], 1), ([1, 3], 1)])
def test_sets_score_as_in_scikit_learn(scored, empty):
    classes = np.array(["joy", "fear", "anger", "love"])
    for random in map(np.random.default_rng, SEEDS):
        gold = np.vstack([random.random((random.integers(1, 30), 4)) < 0.3, np.eye(4, dtype=bool)])
        scores = (random.random(gold.shape) * 0.7 + gold * 0.3).round(1)
        chosen, among = scores >= 0.4, {"labels": scored, "zero_division": empty}
        expected = {
            "f1_micro": metrics.f1_score(gold, chosen, average="micro", **among),
            "f1_macro": metrics.f1_score(gold, chosen, average="macro", **among),
            "f1_samples": metrics.f1_score(gold, chosen, average="samples", **among),
            "jaccard": metrics.jaccard_score(gold, chosen, average="samples", **among),
            "em": metrics.accuracy_score(gold, chosen),
            "auc": metrics.roc_auc_score(gold[:, scored], scores[:, scored]),
        }
        keys = {"classes": [*classes], "scored_classes": [*classes[scored]], "threshold": 0.4}
        keys |= {} if empty else {"empty_score": 0}
        sent = [dict(zip(classes, row, strict=True)) for row in scores]
        assert_scores("multi_label", keys, [classes[row] for row in gold], sent, expected)


def test_open_sets_score_as_their_indicators_do():
    random = np.random.default_rng(0)
    gold, chosen = random.random((2, 30, 12)) < 0.2
    expected = {
        "f1_micro": metrics.f1_score(gold, chosen, average="micro"),
        "f1_samples": metrics.f1_score(gold, chosen, average="samples", zero_division=1),
    }
    spans = [
        [[[at, at + 3] for at in np.flatnonzero(row)] for row in each] for each in (gold, chosen)
    ]
    assert_scores("multi_label", {}, *spans, expected, every_metric=False)


@pytest.mark.parametrize("count", [2, 4])
def test_probabilities_score_as_in_scikit_learn(count):
    classes, labels = list(map(str, range(count))), list(range(count))
    for random in map(np.random.default_rng, SEEDS[:6]):
        gold = np.append(random.integers(count, size=random.integers(1, 40)), labels)
        sent = random.multinomial(32, random.dirichlet([2] * count, len(gold))) + 1.0
        sent /= 32 + count  # few values, so many ties
        own = sent[:, 1] if count == 2 else sent
        expected = {
            "auc": metrics.roc_auc_score(gold, own, multi_class="ovr"),
            "average_precision": metrics.average_precision_score(gold, own),
            "log_loss": metrics.log_loss(gold, own),
            "brier": metrics.brier_score_loss(gold, own),
            "top@2": metrics.top_k_accuracy_score(gold, own, k=2),
        }
        others = KINDS["probability"].built_in_metrics.keys() - {*expected, "top@k"}
        expected |= {name: oracle(name, gold, sent.argmax(axis=1), count) for name in others}
        assert_scores("probability", {"classes": classes, "positive": "1"}, gold, own, expected)


def test_log_loss_is_clipped():
    expected = {"log_loss": -np.log(1e-15) / 2}
    keys = {"classes": ["0", "1"], "positive": "1"}
    assert_scores("probability", keys, [1, 0], [0.0, 0.0], expected, every_metric=False)


WORDS = [
    "The",
    "the",
    "cats",
    "cat",
    "running",
    "runs",
    "ran,",
    "3.5",
    "don't",
    '"a"',
    "(b)",
    "&amp;",
    "Größe",
    "東京",
    ".",
    "-",
    "x",
]
SPACES = [" "] * 8 + ["  ", "\t", "\n", "\u00a0", "-\n"]


def texts(random, count, fewest=0):
    def text():
        words = random.choices(WORDS, k=random.randint(fewest, 25))
        return "".join(word + random.choice(SPACES) for word in words)

    return [text() for _ in range(count)]


@pytest.mark.parametrize(
    ("tokenizer", "is_on"), [("13a", False), ("13a", True), ("intl", True), ("zh", False)]
)
def test_translations_and_summaries_score_as_in_sacrebleu_and_rouge_score(tokenizer, is_on):
    rouges = ["rouge1", "rouge2", "rougeL", "rougeLsum"] if tokenizer == "13a" else []
    scorer = RougeScorer(rouges, use_stemmer=is_on)
    for random in map(Random, SEEDS[:5]):
        sent = texts(random, random.randint(1, 12))
        streams = [texts(random, len(sent), 1 - at) for at in range(random.randint(1, 2))]
        gold = list(zip(*streams, strict=True))
        bleu = sacrebleu.corpus_bleu(sent, streams, tokenize=tokenizer, lowercase=is_on)
        chrf = sacrebleu.CHRF(lowercase=is_on).corpus_score(sent, streams)
        expected = {"bleu": bleu.score / 100, "chrf": chrf.score / 100}
        by_row = list(map(scorer.score_multi, gold, sent)) if rouges else []
        expected |= {name: np.mean([row[name].fmeasure for row in by_row]) for name in rouges}
        keys = {"tokenizer": tokenizer, "lowercase": is_on, "stem": is_on}
        assert_scores("generation", keys, gold, sent, expected, every_metric=False)


@pytest.mark.parametrize("metric", [sacrebleu.BLEU(), sacrebleu.CHRF()], ids=["bleu", "chrf"])
def test_each_rows_n_grams_are_counted_as_in_sacrebleu(metric, monkeypatch):
    monkeypatch.setattr(n_grams, "_CHARACTERS_AT_ONCE", 300)
    random = Random(0)
    rows = [
        [text[: random.choice([0, 3, 999])] for text in texts(random, random.randint(2, 5))]
        for _ in range(400)
    ]
    streams = list(zip_longest(*(row[1:] for row in rows)))
    expected = metric._extract_corpus_statistics([row[0] for row in rows], streams)
    count = (
        n_grams.bleu_statistics if isinstance(metric, sacrebleu.BLEU) else n_grams.chrf_statistics
    )
    prepared = [list(map(metric._preprocess_segment, row)) for row in rows]
    assert count(metric, prepared).tolist() == expected
    assert not count(metric, [["", ""]]).any()


def test_transcripts_score_as_in_jiwer():
    for random in map(Random, SEEDS):
        gold, sent = texts(random, 4, 1) + texts(random, 4), texts(random, 8)
        expected = {"wer": jiwer.wer(gold, sent), "cer": jiwer.cer(gold, sent)}
        assert_scores("generation", {}, gold, sent, expected, every_metric=False)


def test_with_another_tokenizer_rouge_keeps_every_script():
    expected = {"rouge1": 2 * 2 / (3 + 4)}
    gold, sent = ["नमस्ते दुनिया, три слова"], ["नमस्ते ТРИ größe!"]
    assert_scores("generation", {"tokenizer": "intl"}, gold, sent, expected, every_metric=False)


@pytest.mark.parametrize("tokenizer", ["13a", "char"])
def test_rouge_takes_the_tasks_tokenizer_and_rouge_scores_own_subsequences(tokenizer):
    letters = SimpleNamespace(tokenize=lambda text: re.findall(r"\w", text))
    names = ["rougeLsum", "rouge2", "rougeL"]
    scorer = RougeScorer(names, tokenizer=letters)
    units = ["a ", "b ", "c ", "d "] if tokenizer == "13a" else [*"東京大学"]
    random = Random(0)
    # Few words make many subsequences of one length.
    gold, sent = (
        [
            "".join(random.choices([*units, *units, "\n"], k=random.randrange(40)))
            for _ in range(200)
        ]
        for _ in "12"
    )
    by_row = list(map(scorer.score, gold, sent))
    expected = {name: np.mean([row[name].fmeasure for row in by_row]) for name in names}
    assert_scores("generation", {"tokenizer": tokenizer}, gold, sent, expected, every_metric=False)


@pytest.mark.parametrize("level", [1, 2])
def test_rankings_score_as_in_trec_eval(level):
    names = {"map": "map", "mrr": "recip_rank", "map@3": "map_cut_3", "ndcg@5": "ndcg_cut_5"}
    names |= {"precision@5": "P_5", "recall@3": "recall_3"}
    documents = ["d1", "d10", "d2", "D3", "e", "é", "7", "07", "z-1", "z.1"]
    for random in map(Random, SEEDS):

        def drawn(values, random=random):
            some = random.sample(documents, random.randint(1, 10))
            return {each: random.choice(values) for each in some}

        gold = [drawn([-1, 0, 0, 1, 2, 3]) | {"other": 0} for _ in range(random.randint(1, 9))]
        sent = [drawn([-2.5, 0.0, 1.0, 1.0001, 7.25]) for _ in gold]
        gold[0] |= {"d1": 3}
        sent[0] |= {"best": 9.5}  # or all scores may tie
        qrels, run = ({str(at): own for at, own in enumerate(each)} for each in (gold, sent))
        tool = pytrec_eval.RelevanceEvaluator(qrels, set(names.values()), relevance_level=level)
        by_query = tool.evaluate(run).values()
        expected = {name: np.mean([each[own] for each in by_query]) for name, own in names.items()}
        expected["mrr@2"] = np.mean([q["recip_rank"] * (q["recip_rank"] >= 0.5) for q in by_query])
        relevant = np.array([sum(grade >= level for grade in own.values()) for own in gold])
        sums = relevant * [q["map_cut_3"] for q in by_query]
        expected["apk@3"] = np.mean(sums / relevant.clip(1, 3))
        assert_scores("ranking", {"relevant_from": level}, gold, sent, expected)


def text_scores(gold, sent, tokens):
    """By SQuAD 2.0's rule."""

    def f1(a, b):
        shared = (Counter(a) & Counter(b)).total()
        return 2 * shared / (len(a) + len(b)) if a and b else a == b

    rows = [
        ([tokens(each) for each in own if tokens(each)] or [[]], tokens(text))
        for own, text in zip(gold, sent, strict=True)
    ]
    return {
        "token_f1": np.mean([max(f1(each, answer) for each in own) for own, answer in rows]),
        "em": np.mean([answer in own for own, answer in rows]),
    }


def test_answers_in_any_script_or_none_score_by_mlqas_and_squad_2s_rules():
    def tokens(text):
        marks = [c for c in text if unicodedata.category(c)[0] == "P" or c in string.punctuation]
        plain = "".join(each for each in text.lower() if each not in marks)
        plain = re.sub("ال", " ", re.sub(r"\b(der|die)\b", " ", plain))
        return re.sub("([\u4e00-\u9fa5])", r" \1 ", plain).split()

    words = ["Der", "die", "dieser", "„Zug“", "zug", "北京。", "北", "$5", "الكتاب", "كتاب", "¿"]
    keys = {"normalise": "multilingual", "articles": ["der", "die", "ال"], "unanswerable": True}
    for random in map(Random, SEEDS):

        def text(random=random):
            return " ".join(random.choices(words, k=random.randint(0, 3)))

        gold = [["zug"]] + [[text() for _ in range(random.randint(0, 2))] for _ in range(30)]
        sent = [text() for _ in gold]
        assert_scores("text", keys, gold, sent, text_scores(gold, sent, tokens))


@pytest.mark.parametrize(
    ("label", "answer", "is_right"),
    [
        ("1,000", "So A: 3. No, A: $1000.", True),
        ("1000", "A: 1000.0", True),
        ("-5", "A: −5", True),
        ("-5", "A: -$5", True),
        ("0.5", ".50", True),
        ("-5", "A: 5", False),
        ("1.5", "A: 15", False),
        ("15", "A: 1,5", False),
        ("100", "A: 1", False),
        ("18", "She has 18", False),
        ("12345678901234567891", "12345678901234567892", False),
    ],
)
def test_numbers_are_equal_by_value(label, answer, is_right):
    keys = {"normalise": "number", "answer_after": "A:"}
    assert_scores("text", keys, [label], [answer], {"em": is_right}, every_metric=False)
