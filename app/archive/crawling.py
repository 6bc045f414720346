"""Follows the site's own links from its home page, and saves what they lead to."""

import base64
import posixpath
from collections import deque
from collections.abc import Mapping
from functools import partial
from itertools import chain
from pathlib import Path
from urllib.parse import quote, urljoin, urlsplit

from .addresses import MADE_INERT, Address, kept_address
from .rewriting import static_page
from .visitor import Fetch


class Crawl:
    def __init__(self, fetch: Fetch, folder: Path, default_phases: Mapping[str, str]) -> None:
        self._fetch, self._folder, self._default_phases = fetch, folder, default_phases
        self._is_saved: dict[Address, bool] = {}
        # They wait on disk as they were served, so memory holds one page at a time.
        self._pages_to_rewrite: deque[Address] = deque()

    def run(self) -> int:
        """Save the site, starting from its home page, and return the number of files."""
        self._saved("/", "")
        while self._pages_to_rewrite:
            page = self._pages_to_rewrite.popleft()
            file = self._folder / page.file
            html = static_page(file.read_bytes().decode(), partial(self._relink, page))
            file.write_bytes(html.encode())
        return sum(self._is_saved.values())

    def _relink(self, page: Address, attribute: str, link: str) -> str | None:
        if link.startswith(("#", "//")) or ":" in link.partition("/")[0].partition("?")[0]:
            return link
        parts = urlsplit(urljoin(page.url, link))
        target = self._saved(parts.path, parts.query)
        if target is None:
            return None
        if attribute == "src" and target.file.name.lower().endswith(f".svg{MADE_INERT}"):
            image = base64.b64encode((self._folder / target.file).read_bytes()).decode()
            return f"data:image/svg+xml;base64,{image}"
        relative = posixpath.relpath(f"/{target.file}", f"/{page.file.parent}")
        return quote(relative, safe="/,=") + (f"#{parts.fragment}" if parts.fragment else "")

    def _saved(self, path: str, query: str) -> Address | None:
        address = kept_address(path, query, self._default_phases)
        if address is None:
            return None
        if address not in self._is_saved:
            self._is_saved[address] = self._save(address)
        return address if self._is_saved[address] else None

    def _save(self, address: Address) -> bool:
        pieces = self._fetch(address.url, address.is_data_file)
        if (first := next(pieces, None)) is None:
            return False
        file = self._folder / address.file
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("wb") as saved:
            saved.writelines(chain([first], pieces))
        if file.suffix == ".html":
            self._pages_to_rewrite.append(address)
        return True
