"""Organisers' Markdown as HTML that needs no script, no inline style and no other site."""

import re
from collections.abc import Iterator, Sequence
from html import unescape
from typing import Any
from urllib.parse import quote, unquote
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markdown_it.token import Token
from markupsafe import Markup, escape

from ..db.recent import Recent
from ..spec.prose import FILE_NAME, TooElaborate, parse, parser

LEAD_CHARACTERS = 3000
"""A lead is taken from this much of a text's start, so a list of benchmarks stays cheap."""

_KEPT_CHARACTERS = 16_000_000
_MOST_FORMULA_CHARACTERS = 2000
_DEFINES = re.compile(r"\\(\w*newcommand|def|newenvironment|let)\b")  # these can expand without end
_MATH_TAGS = re.compile(
    r"math|m(i|n|o|text|space|row|frac|sqrt|root|style|padded|phantom|enclose"
    r"|sub|sup|subsup|under|over|underover|table|tr|td)"
)
_MATH_ATTRIBUTES = frozenset({
    "accent", "columnalign", "display", "displaystyle", "fence", "form", "linethickness", "lspace",
    "mathvariant", "maxsize", "minsize", "movablelimits", "rspace", "scriptlevel", "stretchy",
    "width",
})  # fmt: skip
_REFERENCE = re.compile(r"^ {0,3}\[[^\[\]\n]+\]:.*", re.MULTILINE)


def _formula(self: Any, tokens: Sequence[Token], at: int, *_: Any) -> str:
    """Render a formula as MathML, which browsers lay out, or as typed if it cannot be read."""
    latex, is_block = tokens[at].content, tokens[at].type != "math_inline"
    try:
        if len(latex) > _MOST_FORMULA_CHARACTERS or _DEFINES.search(latex):
            raise ValueError
        return "".join(
            _mathml(convert_to_element(latex, display="block" if is_block else "inline"))
        )
    except Exception:  # the converter has no one class for its refusals
        return f"<code>{escape(latex)}</code>"


def _mathml(element: Element) -> Iterator[str]:
    """Yield only safe MathML, since the converter passes text, links and styles on as they are."""
    tag = element.tag if _MATH_TAGS.fullmatch(element.tag) else "mrow"
    kept = [each for each in element.attrib.items() if each[0] in _MATH_ATTRIBUTES]
    if ("display", "block") in kept:
        kept.append(("tabindex", "0"))  # a wide one scrolls, by keyboard too
    yield f"<{tag}" + "".join(f' {name}="{escape(value)}"' for name, value in kept) + ">"
    yield escape(unescape(element.text or ""))
    for child in element:
        yield from _mathml(child)
    yield f"</{tag}>"


for _rule in ("math_inline", "math_inline_double", "math_block"):
    parser().add_render_rule(_rule, _formula)

# The size of each counts its text too, which the key holds.
_rendered: Recent[tuple[Markup, int]] = Recent(_KEPT_CHARACTERS, lambda kept: kept[1])


def markdown(text: str, slug: str = "", site_url: str = "") -> Markup:
    """Render Markdown. A bare name in a link or an image means a data file of the benchmark."""

    def render() -> tuple[Markup, int]:
        html = _html(text, slug, site_url)
        return html, len(html) + len(text) + 200

    return _rendered.get((text, slug, site_url), render)[0]


def lead(text: str, slug: str = "") -> Markup:
    """Render the first paragraph of some Markdown that has words, without its images."""
    if len(text) > LEAD_CHARACTERS:
        references = "\n".join(_REFERENCE.findall(text))[:LEAD_CHARACTERS]
        text = f"{text[:LEAD_CHARACTERS]}…\n\n{references}"
    without_images = re.sub(r"<img [^>]*>", "", markdown(text, slug))
    found = re.search(r"<p>(?!\s*</p>)(.*?)</p>", without_images, re.DOTALL)
    return Markup(found[1] if found else "")


def _html(text: str, slug: str, site_url: str) -> Markup:
    try:
        tokens = parse(text)
    except TooElaborate:  # it was stored before there was a limit, or is only a preview
        return Markup('<pre tabindex="0">{}</pre>').format(text)
    for token in tokens:
        token.attrs.pop("style", None)  # the Content-Security-Policy would block it
        if token.tag == "h1":
            token.tag = "h2"  # the page has its own
        if token.children:
            token.children = [new for old in token.children for new in _linked(old, slug, site_url)]
    return Markup(parser().renderer.render(tokens, parser().options, {}))


def _linked(token: Token, slug: str, site_url: str) -> list[Token]:
    key = {"image": "src", "link_open": "href"}.get(token.type)
    if key is None:
        return [token]
    files, address = f"/benchmarks/{slug}/files/", str(token.attrs[key])
    if key == "src":
        address = address.removeprefix("/api/v1").removeprefix(files)
    if name := FILE_NAME.fullmatch(address):
        address = files + quote(unquote(name[1]), safe="")
    token.attrs[key] = site_url + address if address.startswith("/") else address
    if key == "href" or name:
        return [token]
    # Another site's image would tell that site who reads the page.
    words = Token("text", "", 0, content=token.content or address)
    link = Token("link_open", "a", 1, {"href": token.attrs[key]})
    return [link, words, Token("link_close", "a", -1)]
