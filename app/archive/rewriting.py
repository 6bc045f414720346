"""A live page as a static one: links lead to files, and what needs a server is gone."""

from collections.abc import Callable
from html import escape
from html.parser import HTMLParser

SERVER_MARK = "data-needs-server"
"""A template puts this attribute on an element that an archive must leave out."""

_CONTROLS = frozenset({"form", "input", "button", "select", "textarea"})
_VOID = frozenset({"br", "hr", "img", "input", "link", "meta"})
_LINKS = ("href", "src")

Attributes = list[tuple[str, str | None]]
Relink = Callable[[str, str], str | None]
"""Takes an attribute's name and its value."""


def static_page(html: str, relink: Relink) -> str:
    """Make a page static. Where `relink` gives None, a link keeps its words and leads nowhere."""
    rewriter = _Rewriter(relink)
    rewriter.feed(html)
    rewriter.close()
    return "".join(rewriter.output)


class _Rewriter(HTMLParser):
    def __init__(self, relink: Relink) -> None:
        super().__init__(convert_charrefs=False)
        self.output: list[str] = []
        self._relink = relink
        self._leaving_out: list[str] = []
        self._in_dead_link = False

    def handle_starttag(self, tag: str, attrs: Attributes) -> None:
        self._open(tag, attrs, is_empty=tag in _VOID)

    def handle_startendtag(self, tag: str, attrs: Attributes) -> None:
        self._open(tag, attrs, is_empty=True)

    def handle_endtag(self, tag: str) -> None:
        if self._leaving_out:
            if tag == self._leaving_out[-1]:
                self._leaving_out.pop()
        elif tag == "a" and self._in_dead_link:
            self._in_dead_link = False
        else:
            self.output.append(f"</{tag}>")

    def handle_data(self, data: str) -> None:
        if not self._leaving_out:
            self.output.append(data)

    def handle_entityref(self, name: str) -> None:
        self.handle_data(f"&{name};")

    def handle_charref(self, name: str) -> None:
        self.handle_data(f"&#{name};")

    def handle_decl(self, decl: str) -> None:
        self.handle_data(f"<!{decl}>")

    def _open(self, tag: str, attrs: Attributes, is_empty: bool) -> None:
        values = dict(attrs)
        if self._leaving_out or tag in _CONTROLS or SERVER_MARK in values:
            if not is_empty and self._leaving_out[-1:] in ([], [tag]):
                self._leaving_out.append(tag)
            return
        links = {name: self._relink(name, values[name] or "") for name in _LINKS if name in values}
        if not links:
            self.output.append(self.get_starttag_text() or "")
        elif None not in links.values():
            pairs = (f' {name}="{escape(text or "")}"' for name, text in (values | links).items())
            self.output.append(f"<{tag}{''.join(pairs)}>")
        elif tag == "a":
            self._in_dead_link = True
