"""What the source of a bundle's scoring program shows, without running it."""

import re

from ...core.file_trees import Files

# By module, those that the platforms' usual images have.
_PACKAGES = {
    **{name: name for name in ("numpy", "scipy", "pandas", "matplotlib", "nltk")},
    "sklearn": "scikit-learn",
    "yaml": "PyYAML",
    "pylab": "matplotlib",
}
_IMPORT = re.compile(rb"(?m)^[ \t]*(?:from[ \t]+(\w+)|import[ \t]+([\w., \t]+))")
_PRINT_STATEMENT = re.compile(rb"""(?m)^[ \t]*print[ \t]+(?:["']|>>|\w+[ \t]*\r?$)""")


def imported_packages(files: Files) -> list[str]:
    lines = (b"".join(each) for source in _sources(files) for each in _IMPORT.findall(source))
    modules = {name for line in lines for name in re.findall(r"(?:^|,)\s*(\w+)", line.decode())}
    return sorted({_PACKAGES[name] for name in modules & _PACKAGES.keys()})


def is_python_2(files: Files) -> bool:
    return any(map(_PRINT_STATEMENT.search, _sources(files)))


def _sources(files: Files) -> list[bytes]:
    return [content for path, content in files.items() if path.endswith(".py")]
