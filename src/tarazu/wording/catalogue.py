"""The catalogues: for each language, a folder of TOML files."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeAlias, get_args

Language: TypeAlias = Literal["en", "fa"]
LANGUAGES: tuple[Language, ...] = get_args(Language)


@cache
def entries(lang: str, file: str) -> dict[str, Any]:
    """One file, such as errors/files. It is read when first needed, since parsing adds to every start."""
    return tomllib.loads((Path(__file__).parent / lang / f"{file}.toml").read_text(encoding="utf-8"))


@cache
def report_sections(lang: str) -> dict[str, dict[str, Any]]:
    """The words of reports, by section. Several files may add to one section."""
    sections: dict[str, dict[str, Any]] = {}
    for path in sorted((Path(__file__).parent / lang).glob("*.toml")):
        for section, words in entries(lang, path.stem).items():
            sections.setdefault(section, {}).update(words)
    return sections
