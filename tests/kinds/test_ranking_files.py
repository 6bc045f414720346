import json

import pytest

from tests.kinds.files import OneTask, load_refusal
from tests.support.files import json_lines

KEYS = 'metrics = ["map"]'
GRADES = {"q1": {"a": 2, "b": 0}, "q2": {"10": 1}}
JUDGED = [(query, doc, grade) for query, own in GRADES.items() for doc, grade in own.items()]
RESULTS = [("q1", "b", 1, 2.5), ("q1", "c", 2, 0.5), ("q1", "a", 3, -1.0), ("q2", "10", 1, 9.5)]
RANKED = {"q1": ("b", "c", "a"), "q2": ("10",)}


def lines(line, rows=RESULTS):
    return "".join(line.format(*row) + "\n" for row in rows)


@pytest.fixture
def example(tmp_path):
    return OneTask(tmp_path, "ranking", KEYS, {"qrels": lines("{} 0 {} {}", JUDGED)})


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("qrels.test", "# judged twice\n" + lines("{}\tQ0  {} {} ", JUDGED[::-1])),
        ("beir.tsv", "query-id\tcorpus-id\tscore\n" + lines("{}\t{}\t{}", JUDGED)),
        ("sheet.csv", "Topic;Doc ID;Relevance\n" + lines("{};{};{}", JUDGED)),
        ("bare.csv", lines("{},0,{},{}", JUDGED)),
        ("any-name.csv", "qid,docid,judgment\n" + lines("{},{},{}", JUDGED)),
        ("by-id.json", json.dumps(GRADES)),
        ("rows.jsonl", json_lines(*({"qid": q, "docid": d, "rel": g} for q, d, g in JUDGED))),
    ],
)
def test_judgements_read_the_same_however_they_are_written(tmp_path, name, content):
    example = OneTask(tmp_path, "ranking", KEYS, {name: content})
    assert dict(zip(example.labels.rows.ids, example.gold, strict=True)) == GRADES


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("run.trec", lines("{} Q0 {} {} {} mine", RESULTS[::-1])),
        ("wrong-ranks", lines("{0}\tQ0\t{1}\t1\t  {3}\tmine\r")),
        (
            "titled.txt",
            "BM25, second try\nqid Q0 docid rank score run\n" + lines("{} Q0 {} {} {} x"),
        ),
        ("marco.tsv", lines("{}\t{}\t{}")),
        ("scores.tsv", lines("{0}\t{1}\t{3}", RESULTS[::-1])),
        ("ranks.csv", "query_id,doc_id,rank\n" + lines("{},{},{}", RESULTS[::-1])),
        ("bare.csv", lines("{},Q0,{},{},{},mine")),
        ("terrier.csv", "qid,docid,docno,rank,score\n" + lines("{0},{2},{1},{2},{3}")),
        ("colbert.tsv", lines("{}\t{}\t{}\t{}")),
        (
            "two.jsonl",
            json_lines(
                *(
                    {"qid": q, "docs": sorted(d), "scores": [1, 3, 2][: len(d)]}
                    for q, d in RANKED.items()
                )
            ),
        ),
        ("cells.csv", "id,prediction\nq1,b c a\nq2,10\n"),
        ("lists.json", json.dumps(RANKED)),
        ("scores.json", json.dumps({"q1": {"a": -1, "c": 0.5, "b": 2}, "q2": {"10": 0}})),
        ("rows.jsonl", json_lines(*({"qid": q, "documents": own} for q, own in RANKED.items()))),
        ("hits.jsonl", json_lines(*({"qid": q, "docid": d, "score": s} for q, d, _, s in RESULTS))),
    ],
)
def test_runs_read_the_same_however_they_are_written(example, name, content):
    assert example.read(name, content) == list(RANKED.values())


def test_a_query_that_one_side_lacks_gets_a_warning(example):
    content = "q1 Q0 a 1 1.5 x\nq9 Q0 a 1 1.5 x\n"
    assert example.read("run", content) == [("a",), ()]
    assert [each.message for each in example.reading("run", content).warnings] == [
        'A query without labels is skipped. Here 1: "q9".',
        "A query without a prediction scores 0. Here 1 of 2: q2.",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lines("{} Q0 {} {} {} x") + "q1 Q0 b 9 0.1 x\n", 'run:5: "b" comes twice for this query'),
        (lines("{} Q0 {} {} {} x") + "q1 Q0 d 9 nan x\n", 'run:5: "d" has no valid score'),
        (
            lines("{} Q0 {} {} {} x") + "q1 Q0 d 9\n",
            "run:5: This line has 4 columns, and the others",
        ),
        (lines("{} 0 {} {}", JUDGED), "The lines have 4 columns, as in judgements"),
        (lines("x{} Q0 {} {} {} x"), "it does not have 2 ids of this file"),
        ("q1 Q0 d 9 NaN x\n" + lines("{} Q0 {} {} {} x"), 'run:1: "d" has no valid score'),
        (
            json_lines(*({"qid": q, "docs": ["a", "b"], "scores": [1, 2]} for q in GRADES)),
            "distances",
        ),
        (lines("{0} Q0 {1} {2} 0.{2} x"), "may be distances"),
        (lines("{0} Q0 {1} {2} 0 x"), "have the same score"),
        (lines("{0} Q0 {1} {3} {2} x"), "Swap the two columns"),
        ("qid,docid,rel,bm25\n" + lines("{},{},{},{}"), 'Both "rel" and "bm25"'),
        ("qid,docid,rel,rank\nq1,a,1,1\nq1,b,0,2\nq1,c,1,3\n", "may be the gold grades"),
        ("q1 a 3\nq1 b 2\nq1 c 1\n", "could be ranks or scores"),
        (lines("q1 Q0 d{0} 1 {0} x", zip(range(10_001))), "10,001 documents, and the limit is"),
    ],
)
def test_a_fault_in_a_run_is_named(example, content, message):
    assert message in example.refusal("run", content)


def test_ids_may_hold_spaces_and_a_cell_may_hold_numbers(tmp_path):
    example = OneTask(tmp_path, "ranking", KEYS, {"qrels": "1\tApollo 11\t1\n2\tSan Jose\t1\n"})
    assert example.gold == [{"Apollo 11": 1}, {"San Jose": 1}]
    assert example.read("a", "id\tprediction\n1\t7 8 9\n2\t1 2 3\n") == [(*"789",), (*"123",)]
    assert example.read("a", "1.0 7.0 0.5\n2.0 8.0 0.5\n") == [("7",), ("8",)]


def test_scores_are_compared_in_64_bits(example):
    assert example.read("run", "q1 Q0 a 1 0.99999999 x\nq1 Q0 b 2 0.99999998 x\n")[0] == ("a", "b")


def test_a_run_whose_queries_are_all_one_off_is_refused(tmp_path):
    example = OneTask(tmp_path, "ranking", KEYS, {"qrels": "1 0 a 1\n2 0 b 1\n3 0 c 1\n"})
    run = "".join(f"{query} Q0 a 1 0.5 x\n" for query in range(3))
    assert "every id is 1 too low" in example.refusal("run", run)


def test_a_grade_is_a_whole_number(tmp_path):
    files = {"qrels": "q1 0 a 1\nq1 0 b 0.5\n"}
    assert 'qrels:2: "b" has no valid grade' in load_refusal(tmp_path, "ranking", KEYS, files)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lines("q1\td{0}\t0.{0}", zip(range(1, 6))), "may be distances or ranks"),
        (json.dumps({"q1": dict(zip("abcde", range(5), strict=True))}), "distances or ranks"),
        ("qid,docid,rank,ce\nq1,a,1,0.5\nq1,b,2,0.9\nq1,c,3,0.1\n", 'Both "rank" and "ce"'),
        (json_lines({"qid": "q1", "hits": [{"docid": "a", "rel": 2}]}), "the gold grades"),
        (lines("{} Q0 tensor({}) {} {} x"), "printed tensor"),
        ("q1\t1\t17\t0.9\nq1\t2\t12\t0.5\n", "have 4 columns"),
    ],
)
def test_a_run_that_could_have_another_order_or_other_ids_is_refused(example, content, message):
    assert message in example.refusal("run", content)


def test_ranks_decide_beside_distances_and_the_gold(example):
    content = "qid,docid,rank,distance,label\nq1,a,3,0.9,2\nq1,b,1,0.1,1\nq1,c,2,0.5,0\n"
    assert example.read("run.csv", content)[0] == ("b", "c", "a")


@pytest.mark.parametrize(
    "content",
    [
        "qid,docid,score,relevance\nq1,a,17,2\nq1,b,12,0\nq1,c,9,0\n",
        json_lines({"qid": "q1", "docids": [*"abc"], "is_selected": [2, 0, 0]}),
    ],
)
def test_grades_are_found_beside_other_columns(tmp_path, content):
    assert OneTask(tmp_path, "ranking", KEYS, {"qrels": content}).gold == [{"a": 2, "b": 0, "c": 0}]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("qid,docid,score,gold\nq1,a,17,2\nq1,b,12,0\n", "could be the labels"),
        (json_lines({"qid": "q1", "docs": [{"docid": "a", "gain": 0}]}), "no valid grade"),
    ],
)
def test_numbers_that_may_be_the_grades_are_not_passed_over(tmp_path, content, message):
    assert message in load_refusal(tmp_path, "ranking", KEYS, {"qrels": content})
