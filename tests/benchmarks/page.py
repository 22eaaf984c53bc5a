"""Write the benchmarks page from the saved output and each language's TOML file."""

import json
import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from string import Template
from textwrap import fill

from tests.benchmarks.results import Report, Result, Side
from tooling.source import DOCS

LANGUAGES = ("en", "zh")
NO_BREAK = "\u00a0"
UNBROKEN = '<span style="white-space: nowrap">{}</span>'
# The groups whose rows are timed warm, against another program.
CHARTED = (
    "direct",
    "descent",
    "lasso",
    "path",
    "cv",
    "subset",
    "local",
    "inference",
    "chunks",
    "medium",
    "small",
    "predict",
    "untuned",
)

Rows = dict[str, Result]


def _digits(value: float) -> str:
    """Three significant digits, or all before the point."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def duration(seconds: float) -> str:
    unit, size = ("s", 1) if seconds >= 1 else ("ms", 1e-3)
    return f"{_digits(seconds / size)}{NO_BREAK}{unit}"


def times(ratio: float) -> str:
    """Rounded down, so that a near miss never looks like its target."""
    places = 0 if ratio >= 100 else 1 if ratio >= 1 else 2
    return f"{int(ratio * 10**places) / 10**places:,.{places}f}×"


def target(result: Result) -> str:
    if result.limit:
        return f"≤{NO_BREAK}{result.limit:g}{NO_BREAK}s"
    return f"{result.target:g}×" if result.target else "–"


def _error(side: Side) -> str:
    if side.error and side.error >= 0.01:
        return f"{side.error:.2g}"
    return (
        f"{side.error:.0e}".replace("e-0", "e-").replace("-", "−")
        if side.error
        else "0"
    )


def _breakable(name: str) -> str:
    """A long name, with the places where a phone may break it."""
    return re.sub(r"(?<=\w)(?=Reg|Matching|Pursuit)|(?<=\.)", "<wbr>", name)


def _megabytes(size: float | None) -> str:
    return "–" if size is None else _digits(size)


class Page:
    """The page of one language."""

    def __init__(self, report: Report, language: str) -> None:
        file = Path(__file__).with_name(f"{language}.toml")
        self.report, self.text = report, tomllib.loads(file.read_text("utf-8"))
        self.words: dict[str, str] = self.text["words"]

    def markdown(self) -> str:
        rows, machine = self.report.rows, self.report.machine
        raced = [row for group in CHARTED for row in self._group(group).values()]
        aimed = [row for row in raced if row.target or row.limit]
        dates = sorted({row.date for row in rows.values()})
        versions = (f"{name} {number}" for name, number in machine["versions"].items())
        return Template(self.text["page"]).substitute(
            machine | {group: self._speeds(group) for group in CHARTED},
            aimed=len(aimed),
            met=sum(not {"missed", "inaccurate"} & {*row.faults} for row in aimed),
            raced=len(raced),
            slower=sum("slower" in row.faults for row in raced),
            chart=self._chart(),
            losses=self._losses(),
            memory=self._memory(),
            first=self._first_calls(),
            imports=self._speeds("import"),
            site=self._site(),
            nist=self._nist(),
            dates=" – ".join(dict.fromkeys([dates[0], dates[-1]])),
            versions=self.words["comma"].join(versions),
        )

    def _group(self, group: str) -> Rows:
        rows = self.report.rows.items()
        return {name: row for name, row in rows if name.startswith(f"{group}/")}

    def _table(self, heading: str, lines: Iterable[list[str]]) -> str:
        body, head = list(lines), self.text["headings"][heading]
        table = [head, ["---"] + ["--:"] * (len(head) - 1), *body]
        text = "\n".join(f"| {' | '.join(cells)} |" for cells in table)
        return text if body else self.words["unmeasured"]

    def _label(self, name: str, grouped: bool = False) -> str:
        """The work, and under it the size and any details that have words."""
        group, work, *details = name.split("/")
        notes = [self.text["groups"][group]] if grouped and group == "path" else []
        if shape := self.report.rows[name].shape:
            notes.append(f"{shape[0]:,}{NO_BREAK}×{NO_BREAK}{shape[1]:,}")
        notes += [self.words[key] for key in details if key in self.words]
        title = self.words.get(work, _breakable(work))
        note = "<br>".join(notes)
        return f"{title}<br><small>{note}</small>" if note else title

    def _verdict(self, row: Result) -> str:
        figure = times(row.speed_up) if row.speed_up else duration(row.ours.seconds)
        lines = [f"**{figure}**" if row.faults else figure]
        lines += [UNBROKEN.format(self.words[fault]) for fault in row.faults]
        if row.target or row.limit:
            lines.append(f"<small>{self.words['target']} {target(row)}</small>")
        return "<br>".join(lines)

    def _speeds(self, group: str) -> str:
        def timed(side: Side | None, named: bool) -> str:
            if side is None:
                return "–"
            notes = [_breakable(side.name)] if named else []
            if side.error is not None:
                notes.append(f"{self.words['error']} {_error(side)}")
            mark = "†" if side.scale > 1 else ""
            lines = (f"<br><small>{note}</small>" for note in notes)
            return duration(side.seconds) + mark + "".join(lines)

        def bare(row: Result) -> str:
            note = f"{self.words['bare']} {duration(row.bare_seconds or 0)}"
            return f"<br><small>{note}</small>" if row.bare_seconds else ""

        return self._table(
            "speed",
            (
                [
                    self._label(name),
                    self._verdict(row),
                    timed(row.ours, named=False) + bare(row),
                    timed(row.peer, named=True),
                ]
                for name, row in self._group(group).items()
            ),
        )

    def _memory(self) -> str:
        lines = []
        for name, row in self.report.rows.items():
            if row.peer and row.ours.megabytes is not None:
                sizes = row.ours.megabytes, row.peer.megabytes, row.data_megabytes
                ours, peer, data = map(_megabytes, sizes)
                peer += "†" if row.peer.scale > 1 else ""
                lines.append([self._label(name, grouped=True), ours, peer, data])
        return self._table("memory", lines)

    def _first_calls(self) -> str:
        def timed(side: Side) -> str:
            part = f"{self.words['importing']} {duration(side.import_seconds or 0)}"
            return f"{duration(side.seconds)}<br><small>{part}</small>"

        return self._table(
            "first",
            (
                [
                    self._label(name),
                    self._verdict(row),
                    timed(row.ours),
                    timed(row.peer),
                ]
                for name, row in self._group("first").items()
                if row.peer
            ),
        )

    def _site(self) -> str:
        lines = []
        for name, row in self._group("site").items():
            both = [duration(side.seconds) for side in (row.ours, row.peer) if side]
            note = f"<br><small>{' / '.join(both)}</small>" if row.peer else ""
            lines.append([self._label(name), self._verdict(row) + note])
        return self._table("site", lines)

    def _nist(self) -> str:
        problems = self.report.nist.items()
        return self._table("nist", ([k, *map(str, v.values())] for k, v in problems))

    def _losses(self) -> str:
        """Each written reason that some marked row still needs, then any rows left."""
        left, items = [n for n, row in self.report.rows.items() if row.faults], []
        for pattern, reason in self.text["reasons"].items():
            if any(re.search(pattern, name) for name in left):
                left = [name for name in left if not re.search(pattern, name)]
                items.append(reason)
        if left:
            names = self.words["comma"].join(f"`{name}`" for name in left)
            items.append(Template(self.words["unexplained"]).substitute(names=names))
        return "\n\n".join(items) or self.words["flawless"]

    def _chart(self) -> str:
        lines = []
        for group in CHARTED:
            ratios: tuple[list[float], list[float]] = [], []  # unmarked, marked
            for row in self._group(group).values():
                ratios[bool(row.faults)].append(float(f"{row.speed_up:.3g}"))
            entry = f'"{self.text["groups"][group]}": {json.dumps(ratios)},'
            lines.append(
                fill(entry, 76, initial_indent=" " * 4, subsequent_indent=" " * 8)
            )
        return "\n".join(lines)


def location(language: str) -> Path:
    return DOCS / language / "reference" / "benchmarks.md"


def publish(report: Report) -> None:
    for language in LANGUAGES:
        location(language).write_text(Page(report, language).markdown(), "utf-8")
