"""Whatever happens to the inputs and the database, the results and the trail hold each document once."""

import itertools
import shutil
from pathlib import Path

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test

FOLDERS = ("甲", "乙")
picks = st.integers(0, 99)


def test_each_document_stands_once(desk, inline, own_database, small_sqlite_template):
    numbers = itertools.count(1)

    class Archive(RuleBasedStateMachine):
        """Each rule ends with a run. Every text is unique, and each folder keeps a file that never goes."""

        def __init__(self):
            super().__init__()
            for each in desk.path.iterdir():
                shutil.rmtree(each) if each.is_dir() else each.unlink()
            own_database(source=small_sqlite_template)
            own_database(target="backup.db")
            self.root, self.files, self.hidden, self.is_trail_behind = "in", {}, None, False
            for folder in FOLDERS:
                self.write(f"{folder}/stays.txt", 1)
                self.write(f"{folder}/first.zip", 2)
            self.run()

        def write(self, name, count, kept=()):
            texts = [*kept, *(f"补助{next(numbers)}万元。" for _ in range(count))]
            path = f"{self.root}/{name}"
            if name.endswith(".zip"):
                desk.write_zip(path, {f"{at}.txt": text for at, text in enumerate(texts)})
            elif name.endswith(".jsonl"):
                desk.write_lines(path, dict(enumerate(texts)))
            else:
                desk.write(path, (texts := texts[-1:])[0])
            self.files[name] = texts

        def pick(self, pick):
            names = [name for name in sorted(self.files) if "stays" not in name and self.is_visible(name)]
            return names[pick % len(names)] if names else None

        def is_visible(self, name):
            return not (self.hidden and name.startswith(self.hidden))

        def run(self, *options):
            desk.batch(self.root, *options, status=1 if self.hidden else 0)
            expected = sorted(
                (f"{self.root}/{name}" + (f"!{at}.txt" if name.endswith(".zip") else ""), text)
                for name, texts in self.files.items()
                for at, text in enumerate(texts)
            )
            assert desk.texts() == expected
            self.is_trail_behind = self.is_trail_behind and bool(self.hidden)
            if not self.is_trail_behind:
                assert desk.recorded() == expected
                assert desk.last_run().documents == len(expected)

        @rule(folder=st.sampled_from(FOLDERS), kind=st.sampled_from(["txt", "jsonl", "zip"]))
        def add(self, folder, kind):
            if self.is_visible(name := f"{folder}/{next(numbers)}.{kind}"):
                self.write(name, 2)
                self.run()

        @rule(pick=picks, keep=st.integers(0, 1))
        def change(self, pick, keep):
            if name := self.pick(pick):
                self.write(name, 1, self.files[name][:keep])
                self.run()

        @rule(pick=picks)
        def delete(self, pick):
            if name := self.pick(pick):
                Path(self.root, name).unlink()
                del self.files[name]
                self.run()

        @rule(pick=picks, folder=st.sampled_from(FOLDERS))
        def rename_file(self, pick, folder):
            old = self.pick(pick)
            if old and self.is_visible(new := f"{folder}/{next(numbers)}{Path(old).suffix}"):
                Path(self.root, old).rename(Path(self.root, new))
                self.files[new] = self.files.pop(old)
                self.run()

        @precondition(lambda self: not self.hidden)
        @rule(pick=picks, also_change=st.booleans())
        def rename_folder(self, pick, also_change):
            self.root = Path(self.root).rename(f"in{next(numbers)}").name
            if also_change and (name := self.pick(pick)):
                self.write(name, 1)
            self.run()

        @precondition(lambda self: not self.hidden)
        @rule(pick=picks, how=st.sampled_from(["share down", "empty mount", "truncated zip"]))
        def hide(self, pick, how):
            zips = [name for name in sorted(self.files) if name.endswith(".zip")]
            self.hidden = zips[pick % len(zips)] if how == "truncated zip" and zips else FOLDERS[pick % 2]
            away = (path := Path(self.root, self.hidden)).rename("away")
            if away.is_file():
                path.write_bytes(away.read_bytes()[:pick])
            elif how == "empty mount":
                path.mkdir()
            self.run()

        @precondition(lambda self: self.hidden)
        @rule()
        def show(self):
            Path("away").replace(Path(self.root, self.hidden))
            self.hidden = None
            self.run()

        @precondition(lambda self: not self.hidden)
        @rule()
        def restart(self):
            self.run("--restart")

        @rule()
        def back_up(self):
            own_database(target="backup.db")

        @rule()
        def restore(self):
            own_database(source="backup.db")
            self.is_trail_behind = True  # until the hidden inputs can be read again
            self.run()

    quick = settings(max_examples=8, stateful_step_count=15, suppress_health_check=list(HealthCheck))
    run_state_machine_as_test(Archive, settings=quick)
