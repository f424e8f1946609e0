"""Judging a variant's pictures. Marks are stored, so that a new run pays only for what changed or failed."""

import dataclasses
import hashlib
from collections.abc import Sequence
from pathlib import Path

from pydantic import ValidationError

from ..errors import InputError, ModelError
from ..host import Host
from ..llm import LanguageModel
from ..output.files import write_atomic
from ..pictures import Picture, decode, read_file, thumbnail
from ..support.concurrency import gather_or_cancel, in_thread
from ..support.frozen import Frozen
from .base import Benchmark, BenchmarkItem
from .judge import Mark, judge
from .pictures import PictureOrError
from .scores import ItemResult

ERRORS_IN_A_ROW = 10
"""After this many errors in a row, the judge is assumed to be down and is not asked again."""
_PICTURE_SIDE = 1024


class _StoredMarks(Frozen):
    fingerprint: str
    marks: tuple[Mark, ...]


class ItemScorer:
    def __init__(self, benchmark: Benchmark, out: Path, llm: LanguageModel, host: Host, jobs: int) -> None:
        self.benchmark = benchmark
        self.out = out
        self.llm = llm
        self.host = host
        self.jobs = jobs
        self._recent_errors: list[str] = []

    async def score_all(
        self, variant_folder: str, items: Sequence[BenchmarkItem], pictures: Sequence[PictureOrError]
    ) -> list[ItemResult]:
        results: dict[int, ItemResult] = {}
        # The concurrent workers share this iterator, so each item goes to one of them.
        waiting = enumerate(zip(items, pictures, strict=True))

        async def score_waiting_items() -> None:
            for index, (item, path_or_error) in waiting:
                self.host.progress(f"Judging {variant_folder}: {len(results):,} of {len(items):,}")
                self.host.steps(len(results), len(items))
                results[index] = await self._score(variant_folder, item, path_or_error)

        await gather_or_cancel(score_waiting_items() for _ in range(self.jobs))
        return [results[index] for index in range(len(items))]

    async def _score(self, variant_folder: str, item: BenchmarkItem, path_or_error: PictureOrError) -> ItemResult:
        result = ItemResult(id=item.row.id, category=item.category, request=item.row.request, status="missing")
        if isinstance(path_or_error, str):
            return result.replace(error=path_or_error)
        path = path_or_error
        try:
            picture = await in_thread(_open_picture, path)
        except InputError as error:
            return result.replace(error=str(error))

        stem = f"{variant_folder}/verdicts/{item.row.name}"
        write_atomic(self.out / f"{stem}.jpg", await in_thread(thumbnail, picture.data))
        result = result.replace(thumbnail=f"{stem}.jpg", picture=self._path_for_report(path))
        try:
            marks = await self._stored_or_new_marks(item, path, picture, self.out / f"{stem}.json")
        except (ModelError, InputError) as error:
            return result.replace(status="judge_error", error=str(error))
        score = self.benchmark.score({mark.name: mark for mark in marks})
        return result.replace(status="scored", score=score, marks=marks)

    def _path_for_report(self, path: Path) -> str:
        if path.is_relative_to(self.out):
            return path.relative_to(self.out).as_posix()
        return str(path)

    async def _stored_or_new_marks(
        self, item: BenchmarkItem, path: Path, picture: Picture, marks_file: Path
    ) -> tuple[Mark, ...]:
        others = {label: await in_thread(_open_picture, other) for label, other in item.pictures.items()}
        fingerprint = await self._fingerprint(item, path)
        stored = _read_stored_marks(marks_file)
        if stored is not None and stored.fingerprint == fingerprint:
            self._recent_errors.clear()
            return stored.marks

        if len(self._recent_errors) >= ERRORS_IN_A_ROW:
            last_error = self._recent_errors[-1]
            raise ModelError(f"The judge was not asked, after {ERRORS_IN_A_ROW} errors in a row. {last_error}")
        try:
            marks = tuple(await judge(self.llm, picture, item.rubric, others))
        except ModelError as error:
            self._recent_errors.append(str(error))
            raise
        self._recent_errors.clear()
        stored = _StoredMarks(fingerprint=fingerprint, marks=marks)
        write_atomic(marks_file, stored.model_dump_json(indent=2).encode())
        return marks

    async def _fingerprint(self, item: BenchmarkItem, path: Path) -> str:
        """Return a digest that changes whenever the judge, the rubric or any of the pictures does."""
        files = [path, *item.pictures.values()]
        file_hashes = [hashlib.sha256(read_file(file)).hexdigest() for file in files]
        inputs = (self.llm.name, await self.llm.is_small(), dataclasses.astuple(item.rubric), file_hashes)
        return hashlib.sha256(ascii(inputs).encode()).hexdigest()[:16]


def _read_stored_marks(file: Path) -> _StoredMarks | None:
    try:
        return _StoredMarks.model_validate_json(file.read_bytes())
    except (OSError, ValidationError):
        return None


def _open_picture(path: Path) -> Picture:
    image = decode(read_file(path), str(path), _PICTURE_SIDE)
    return Picture.from_image(image)
