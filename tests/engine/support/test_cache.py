import subprocess
import sys

import diskcache
from pydantic import TypeAdapter

from mindbrush.support.cache import USUAL_LIFETIME, Cache
from testbed.processes import ROOT

TEXT = TypeAdapter(str)

WRITER = """
from pydantic import TypeAdapter
from mindbrush.support.cache import Cache
cache = Cache(1000)
text = TypeAdapter(str)
for turn in range(150):
    key = turn % 10
    cache.put(key, text, str(key) * 50_000, 60)
    assert cache.get(key, text) in (None, str(key) * 50_000)
"""


def test_the_cache_keeps_to_its_size():
    cache = Cache(2)
    for number in range(100):
        cache.put(number, TEXT, "x" * 100_000, USUAL_LIFETIME)
    assert cache.get(0, TEXT) is None
    assert len(cache.get(99, TEXT)) == 100_000
    cache.close()
    files = [path for path in cache.folder.rglob("*") if path.is_file()]
    assert sum(file.stat().st_size for file in files) < 2_300_000


def test_several_processes_share_it():
    writers = [subprocess.Popen([sys.executable, "-c", WRITER], cwd=ROOT) for _ in range(3)]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert Cache(1000).get(7, TEXT) == "7" * 50_000


def test_a_damaged_cache_rebuilds_itself():
    cache = Cache(1000)
    cache.put("key", TEXT, "old", USUAL_LIFETIME)
    cache.close()
    (cache.folder / "cache.db").write_bytes(b"not a database" * 100)
    assert cache.get("key", TEXT) is None
    cache.put("key", TEXT, "new", USUAL_LIFETIME)
    assert cache.get("key", TEXT) == "new"


def test_work_goes_on_where_no_cache_can_be_written(home):
    (home / "cache").write_text("a file in the folder's place")
    cache = Cache(1000)
    cache.put("key", TEXT, "value", USUAL_LIFETIME)
    assert cache.get("key", TEXT) is None


def test_a_planted_pickle_is_not_loaded(tmp_path):
    class Planted:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    cache = Cache(1000)
    with diskcache.Cache(cache.folder) as store:
        store.set(cache._name("key"), Planted())
    assert cache.get("key", TEXT) is None
    assert not (tmp_path / "ran").exists()
