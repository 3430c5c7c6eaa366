"""Every command that writes, against each thing that it must not replace."""

import json
import shutil
from pathlib import Path
from typing import NamedTuple

import click
import pytest

from ner_system.cli import nersys

TEXT = "浙江澄禾科技股份有限公司收到补助1万元。"
CORPUS = json.dumps({"text": TEXT, "entities": [{"start": 0, "end": 12, "label": "COMPANY"}]}) + "\n"
PAGE = f"<p>{TEXT}</p><table><tr><td>项目<td>2024年<tr><td>营业收入（元）<td>1,200</table>"


class Command(NamedTuple):
    arguments: str  # the output's path follows
    reads: str | None = None
    inside: str | None = None  # for an output that is a folder: a file that it writes there


COMMANDS = {
    "extract": Command("a.html --format csv -o", "a.html"),
    "batch": Command("a.html --no-record --format csv -o", "a.html", "entities.csv"),
    "tables": Command("a.html -o", "a.html"),
    "facts": Command("a.html --format csv -o", "a.html"),
    "train": Command("corpus.jsonl --out", "corpus.jsonl", "model.json"),
    "names": Command("--format csv -o"),
    "find": Command("浙江澄禾科技股份有限公司 --format csv -o"),
    "identities why": Command("浙江澄禾科技股份有限公司 --format csv -o"),
    "identities review": Command("--format csv -o"),
    "identities history": Command("--format csv -o"),
    "dict export": Command("--format csv film"),
    "audit runs": Command("--format jsonl -o"),
    "audit hits": Command("--format csv -o"),
    "audit report": Command("-o"),
    "audit diff": Command("1 1 --format jsonl -o"),
}
FILE_COMMANDS = [name for name, command in COMMANDS.items() if not command.inside]


class Call:
    def __init__(self, cli, name):
        self._cli, self._name, self.command = cli, name, COMMANDS[name]
        self._out = "out" if self.command.inside else "out.xlsx"
        self.target = Path(self._out, self.command.inside or "")
        self.target.parent.mkdir(exist_ok=True)

    def __call__(self, *options):
        return self._cli(*self._name.split(), *self.command.arguments.split(), self._out, *options)

    def is_refused(self, *options, saying):
        before = self.target.read_bytes()
        result = self(*options)
        return result.exit_code != 0 and saying in result.stderr and self.target.read_bytes() == before


@pytest.fixture(scope="module")
def recorded(sqlite_template, tmp_path_factory, pipeline):
    from ner_system.audit.recorder import Recorder

    path = shutil.copy(sqlite_template, tmp_path_factory.mktemp("recorded"))
    with Recorder.start(path, pipeline, "extract") as recorder:
        recorder.record(pipeline.extract(TEXT))
    recorder.database.close()
    return path


@pytest.fixture
def call(name, cli, recorded, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NERSYS_DB", recorded)
    Path("a.html").write_text(PAGE, "utf-8")
    Path("corpus.jsonl").write_text(CORPUS, "utf-8")
    return Call(cli, name)


def writing_commands(group, prefix=""):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        if isinstance(command, click.Group):
            yield from writing_commands(command, f"{prefix}{name} ")
        elif name == "export" or any("--out" in each.opts for each in command.params):
            yield prefix + name


def test_no_command_that_writes_is_left_out_here():
    assert set(writing_commands(nersys)) == set(COMMANDS)


@pytest.mark.parametrize("name", COMMANDS)
def test_the_database(call, recorded):
    call.target.symlink_to(recorded)
    assert call.is_refused("--force", saying="is the database")


@pytest.mark.parametrize("name", [name for name, command in COMMANDS.items() if command.reads])
def test_an_input(call):
    call.target.symlink_to(Path(call.command.reads).resolve())
    assert call.is_refused("--force", saying="one of the inputs")


@pytest.mark.parametrize("name", COMMANDS)
@pytest.mark.parametrize("is_link", [False, True])
def test_a_users_file_or_a_finished_model(call, is_link):
    if is_link:
        call.target.symlink_to(Path("clients.csv").resolve())
    call.target.write_text("客户\n澄禾科技\n", "utf-8")
    assert call.is_refused(saying="--force")


@pytest.mark.parametrize("name", COMMANDS)
def test_a_file_that_is_open_in_excel(call):
    call.target.write_bytes(b"open")
    call.target.with_name(f"~${call.target.name}").touch()
    assert call.is_refused("--force", saying="open in Excel")


@pytest.mark.parametrize("name", FILE_COMMANDS)
def test_its_own_result_once_that_is_annotated(call):
    assert [call().exit_code for _ in range(2)] == [0, 0]
    call.target.write_bytes(call.target.read_bytes() + b"checked")
    assert call.is_refused(saying="--force")
    assert call("--force").exit_code == 0
    assert b"checked" not in call.target.read_bytes()
