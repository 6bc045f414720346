import unicodedata

import pytest

from tests.reading.cast import NLI, NLI_VALUES, codes, only, problems, read, values

PAIRS = [(2, "contradiction"), (0, "neutral"), (3, "neutral"), (1, "entailment")]


def table(header, row):
    return header + "".join(row.format(id=id_, v=v, n=n) for n, (id_, v) in enumerate(PAIRS))


FORMS = {
    "byte-order mark": NLI.encode("utf-8-sig"),
    "UTF-16": NLI.encode("utf-16"),
    "UTF-16, big-endian": ("\ufeff" + NLI).encode("utf-16-be"),
    "CRLF": NLI.replace("\n", "\r\n"),
    "CR": NLI.replace("\n", "\r"),
    "no last newline": NLI.strip(),
    "blank rows": "\n" + NLI.replace("\n", "\n\n \t\n"),
    "comma": table("id,pred\n", "{id},{v}\n,\n"),
    "semicolon": table("IDX;Label\n", "{id};{v}\n"),
    "quoted": table('"id","prediction"\n', '"{id}","{v}"\n'),
    "spaces": table(" id , prediction \n", ' {id} ,  "{v}" \n'),
    "title": "Run 3, final\n\n" + NLI,
    "title that is a column's name": "Predictions\n" + NLI,
    "title and no header": table("My run\n", "{id}\t{v}\n"),
    "no header": table("", "{id},{v}\n"),
    "no header, value first": table("", "{v}\t{id}\n"),
    "no header, extra column": table("", "{id}\t0.9{n}\t{v}\n"),
    "unknown header": table("example,answer\n", "{id},{v}\n").replace("example", "example_id"),
    "value first": table("prediction,index\n", "{v},{id}\n"),
    "pandas' index": table(",idx,prediction\n", "{n},{id},{v}\n"),
    "pandas' index as the id": table(",prediction\n", "{id},{v}\n"),
    "pandas' series": table(",0\n", "{id},{v}\n"),
    "label beside prediction": table("id,label,prediction\n", "{id},neutral,{v}\n"),
    "text over two lines": table("id,text,pred\n", '{id},"a, ""b""\nc",{v}\n'),
    "tabs and text over two lines": table("id\ttext\tpred\n", '{id}\t"a\nc"\t{v}\n'),
    "quotes that are text": table("id\ta\tb\tpred\n", '{id}\t" He said\tno "\t{v}\n'),
    "quotes that never close": table("id\ttext\tpred\n", '{id}\t"He said\t{v}\n'),
    "trailing delimiters": table("id,pred\n", "{id},{v},,\n"),
    "ids as floats": table("id,pred\n", "{id}.0,{v}\n"),
    "ids as NumPy writes them": table("", "{id}.000e+00,{v}\n"),
    "upper case": NLI.upper(),
    "lone column": "neutral\nentailment\ncontradiction\nneutral\n",
    "lone column with any header": "my guess\nneutral\nentailment\ncontradiction\nneutral\n",
    "lone column from pandas": "0\nneutral\nentailment\ncontradiction\nneutral\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_table_gives_the_same_values(form):
    assert values("NLI.tsv", FORMS[form]) == NLI_VALUES


def test_windows_1252_is_read():
    content = "négatif\nTrès bon\ntrès bon\nnégatif\n".encode("cp1252")
    assert values("Mood.txt", content) == [0, 1, 1, 0]


def test_labels_compare_after_unicode_normalisation():
    content = unicodedata.normalize("NFD", "NÉGATIF\nплохо\ntrès bon\nnégatif\n")
    assert values("Mood.txt", content) == [0, 2, 1, 0]


@pytest.mark.parametrize(
    "content",
    [
        "id;pred\n0;1,5\n1;4,25\n2;1,125\n3;3\n",
        'id,pred\n0,"1,5"\n1,"4,25"\n2,"1,125"\n3,3\n',
        "0\t1,5\n1\t4,25\n2\t1,125\n3\t3\n",
        "1,5\n4,25\n1,125\n3\n",
        "prediction\n1,5\n4,25\n1,125\n3\n",
        "0,1.5\n1,4.25\n2,1.125\n3,3\n",
    ],
)
def test_decimal_commas_are_read_where_they_are_unambiguous(content):
    assert values("Sim.csv", content) == [1.5, 4.25, 1.125, 3]


def test_a_comma_that_could_group_thousands_is_refused():
    found = problems("Sim.csv", "0;1,125\n1;2\n2;3\n3;4\n", spec=only("Sim", range=(0, 2000)))
    assert "1.125 or 1125" in found[0].message


@pytest.mark.parametrize(
    ("name", "content", "code"),
    [
        ("Sim.csv", "0,5\n1,2\n2,4\n3,1\n", "ambiguous_column"),
        ("Sim.csv", "id,pred\n0,1,5\n1,2\n2,3\n3,4\n", "bad_row"),
        ("NLI.csv", table("", "{id},{v},neutral\n"), "ambiguous_column"),
        ("NLI.csv", table("id,pred,pred\n", "{id},{v},neutral\n"), "ambiguous_column"),
        ("NLI.csv", table("id,a,b\n", "{id},{v},neutral\n"), "ambiguous_column"),
        ("QA.csv", 'id,pred\n0,a\n1,"b\n2,c\n3,d\n', "bad_row"),
    ],
)
def test_an_unclear_table_is_refused(name, content, code):
    assert codes(problems(name, content)) == [code]


def test_lines_are_counted_as_an_editor_does():
    content = 'Title\n\nid,text,pred\n0,"a\nb",neutral\n\n1,c,oops\n2,d,neutral\n3,e,neutral\n'
    assert [each.line for each in problems("NLI.csv", content)] == [7]


def test_a_reading_says_how_the_file_was_understood():
    shown = read({"NLI.csv": FORMS["label beside prediction"]}).read_as["NLI"]
    assert shown.model_dump() == {
        "file": "NLI.csv",
        "id_column": "id",
        "answer_column": "prediction",
        "rows": [{"id": id_, "answer": answer} for id_, answer in PAIRS[:3]],
    }
