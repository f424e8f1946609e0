"""Judging a variant's pictures. Marks are kept, so that a new run pays only for what changed or failed."""

import contextlib
import dataclasses
import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ..errors import InputError, ModelError
from ..host import Host
from ..llm import LanguageModel
from ..output.files import write_atomic
from ..pictures import Picture, decode, read_file, thumbnail
from ..support.concurrency import gather_or_cancel, in_thread
from ..support.frozen import Frozen
from .base import Benchmark, Item
from .judge import Mark, judge
from .pictures import Found
from .scores import Judged, Status

ERRORS_IN_A_ROW = 10
"""After so many the judge is taken to be down, and is asked no more."""
_SIDE = 1024


class _Kept(Frozen):
    fingerprint: str
    marks: tuple[Mark, ...]


class Marker:
    def __init__(self, benchmark: Benchmark, out: Path, llm: LanguageModel, host: Host, jobs: int) -> None:
        self.benchmark, self.out, self.llm, self.host, self.jobs = benchmark, out, llm, host, jobs
        self._errors: list[str] = []

    async def mark_all(self, folder: str, items: Sequence[Item], found: Found) -> list[Judged]:
        results: dict[int, Judged] = {}
        waiting = enumerate(zip(items, found, strict=True))

        async def work() -> None:
            for index, (item, path) in waiting:
                self.host.progress(f"Judging {folder}: {len(results):,} of {len(items):,}")
                self.host.steps(len(results), len(items))
                results[index] = await self._mark(folder, item, path)

        await gather_or_cancel(work() for _ in range(self.jobs))
        return [results[index] for index in range(len(items))]

    async def _mark(self, folder: str, item: Item, path: Path | str) -> Judged:
        known: dict[str, Any] = {"id": item.row.id, "category": item.category, "request": item.row.request}

        def unscored(status: Status, error: object) -> Judged:
            return Judged(status=status, error=str(error), **known)

        if isinstance(path, str):
            return unscored("missing", path)
        try:
            picture = await in_thread(_opened, path)
        except InputError as error:
            return unscored("missing", error)
        stem = f"{folder}/verdicts/{item.row.name}"
        write_atomic(self.out / f"{stem}.jpg", await in_thread(thumbnail, picture.data))
        inside = path.is_relative_to(self.out)
        known |= {"thumbnail": f"{stem}.jpg", "picture": path.relative_to(self.out).as_posix() if inside else str(path)}
        try:
            marks = await self._marks(item, path, picture, self.out / f"{stem}.json")
        except (ModelError, InputError) as error:
            return unscored("judge_error", error)
        return Judged(status="scored", score=self.benchmark.score({m.name: m for m in marks}), marks=marks, **known)

    async def _marks(self, item: Item, path: Path, picture: Picture, file: Path) -> tuple[Mark, ...]:
        llm = self.llm
        others = {label: await in_thread(_opened, other) for label, other in item.pictures.items()}
        files = [hashlib.sha256(read_file(each)).hexdigest() for each in (path, *item.pictures.values())]
        seen = llm.name, await llm.is_small(), dataclasses.astuple(item.rubric), files
        fingerprint = hashlib.sha256(ascii(seen).encode()).hexdigest()[:16]
        with contextlib.suppress(OSError, ValidationError):
            if (kept := _Kept.model_validate_json(file.read_bytes())).fingerprint == fingerprint:
                self._errors.clear()
                return kept.marks
        if len(self._errors) >= ERRORS_IN_A_ROW:
            raise ModelError(f"The judge was not asked, after {ERRORS_IN_A_ROW} errors in a row. {self._errors[-1]}")
        try:
            marks = tuple(await judge(llm, picture, item.rubric, others))
        except ModelError as error:
            self._errors.append(str(error))
            raise
        self._errors.clear()
        write_atomic(file, _Kept(fingerprint=fingerprint, marks=marks).model_dump_json(indent=2).encode())
        return marks


def _opened(path: Path) -> Picture:
    return Picture.from_image(decode(read_file(path), str(path), _SIDE))
