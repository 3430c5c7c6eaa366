"""Made-up filings, recorded through the real pipeline."""

import shutil

import pytest

from ner_system.audit.recorder import Recorder
from ner_system.document import Document
from ner_system.identities.directory import Directory
from ner_system.store.database import open_database


def notice(issuer, body="", *, code=None, stock_name=None, date="2020年3月6日"):
    header = f"证券代码：{code} 证券简称：{stock_name} 公告编号：2020-001\n" if code else ""
    return f"{header}{issuer}\n关于有关事项的公告\n\n{body}\n\n特此公告。\n{issuer}董事会\n{date}\n"


class Trail:
    notice = staticmethod(notice)

    def __init__(self, url, pipeline):
        self.url, self.database, self._pipeline, self._count = url, open_database(url), pipeline, 0

    def record(self, *texts):
        """One run. The sources are 1.txt, 2.txt and so on, across runs."""
        with Recorder.start(self.url, self._pipeline, "extract") as recorder:
            for text in texts:
                self._count += 1
                recorder.record(self._pipeline.run(Document(text, source=f"{self._count}.txt")))
        recorder.database.close()

    def ask(self, method, *arguments):
        with Directory.open(self.database) as directory:
            return getattr(directory, method)(*arguments)

    def sources(self, name):
        return sorted(each.filing.source[:-4] for each in self.ask("get", name).appearances)

    def doubts(self):
        return {
            (pair.reason.why.key.partition(".")[2], frozenset((pair.one.name, pair.other.name)))
            for pair in self.ask("pairs")
        }


@pytest.fixture
def trail(sqlite_template, tmp_path, pipeline):
    made = Trail(f"sqlite:///{shutil.copy(sqlite_template, tmp_path)}", pipeline)
    yield made
    made.database.close()


@pytest.fixture
def any_trail(database_url, pipeline):
    """In both databases."""
    made = Trail(database_url, pipeline)
    yield made
    made.database.close()
