"""An organiser's text may format a page, and do nothing else to it."""

import re

import pytest

from goldboard.web.markdown import markdown


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("$F_1$", "<msub><mi>F</mi><mn>1</mn></msub>"),
        (r"$$\frac{a}{b}$$", '<math display="block"'),
        ("From $5 to $10", "From $5 to $10"),
        (r"$\frac{$", r"<code>\frac{</code>"),
        ("![A plot](<my plot.png>)", '<img src="/benchmarks/toy/files/my%20plot.png" alt="A plot"'),
        ("[Data](train.zip)", '<a href="/benchmarks/toy/files/train.zip">'),
        ("![Logo](https://example.org/a.png)", '<a href="https://example.org/a.png">Logo</a>'),
    ],
)
def test_formulas_images_and_links(text, html):
    assert html in markdown(text, "toy")


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script> <img src=x onerror=alert(1)>",
        "[a](javascript:alert(1)) ![b](data:image/svg+xml,x) ![c](//example.org/c.png)",
        r"$\text{<script>alert(1)</script>}$ $\text{&lt;img src=x&gt;}$",
        r"$\href{javascript:alert(1)}{x}$ $\style{color:red}{x}$ $\color{red}x$",
        "| a |\n|:-:|\n| b |",
    ],
)
def test_nothing_needs_a_script_a_style_or_another_site(text):
    tags = " ".join(re.findall(r"<[^>]*>", markdown(text, "toy")))
    assert not re.search(r"<script|<img|href|style=|onerror", tags)
