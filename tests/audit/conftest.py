"""A small trail of made-up extractions, so that no test of the queries depends on the model."""

from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from ner_system.audit import tables
from ner_system.audit.encoding import digest, to_json
from ner_system.audit.provenance import Provenance
from ner_system.audit.recorder import Recorder
from ner_system.document import Document, Notice
from ner_system.entities import Entity, Extraction, Rejected
from ner_system.store.database import open_database

VERSIONS = {"nersys": "0.0.1", "dictionaries": "1", "rules": "r1", "model": "m1"}
YANBO = "砚泊科技（上海）股份有限公司"


def hit(text, word, label, value=None, rules=(), lost_to=None, confidence=0.97, **attributes):
    start = text.index(word)
    evidence = [{"origin": "rule", "rule": rule, "version": "v1"} for rule in rules]
    origin, confidence = ("rule", None) if rules else ("model", confidence)
    evidence = evidence or [{"origin": "model", "probability": confidence}]
    fields = (
        start,
        start + len(word),
        word,
        label,
        value or word,
        origin,
        confidence,
        None,
        1,
        evidence,
        attributes,
    )
    if lost_to is None:
        return Entity(*fields)
    winner = {key: getattr(lost_to, key) for key in ("start", "end", "text", "label", "origin", "evidence")}
    return Rejected(*fields, reason="inside_name", winner=winner)


def extraction(text, source, hits, filing=None, warnings=(), id=None):
    entities = sorted((each for each in hits if type(each) is Entity), key=lambda each: each.start)
    rejected = [each for each in hits if type(each) is Rejected]
    filing = dict.fromkeys(("issuer", "stock_code", "number", "title", "date")) | (filing or {})
    return Extraction(
        Document(text, source=source, id=id), VERSIONS, filing, list(warnings), entities, rejected
    )


def contract():
    text = f"{YANBO}（简称砚泊股份）向三六五号贸易公司支付250万元，联系电话13800138000。"
    buyer = hit(text, "三六五号贸易公司", "COMPANY")
    hits = [
        hit(text, YANBO, "COMPANY"),
        hit(text, "砚泊股份", "COMPANY", YANBO),
        buyer,
        hit(text, "三六五号", "QUANTITY", "365 号", ["quantity.unit"], lost_to=buyer, amount="365"),
        hit(
            text,
            "250万元",
            "MONEY",
            "2500000 CNY",
            ["money.unit", "money.table"],
            amount="2500000",
            currency="CNY",
        ),
        hit(text, "13800138000", "PHONE", rules=["phone.mobile"]),
    ]
    return extraction(
        text, "in/contract.txt", hits, {"issuer": YANBO, "stock_code": "600001", "date": "2024-03-05"}
    )


def loss():
    text = "澄禾农业亏损-912.6万元，代码91310000MA00000000，<script>x</script>收回8元。"
    code = hit(text, "91310000MA00000000", "CREDIT_CODE", rules=["code.credit"])
    hits = [
        hit(text, "澄禾农业", "COMPANY", confidence=0.6),
        hit(text, "-912.6万元", "MONEY", "-9126000 CNY", ["money.unit"], amount="-9126000", currency="CNY"),
        hit(text, "8元", "MONEY", "8 CNY", ["money.unit"], amount="8", currency="CNY"),
        code,
    ]
    warnings = [Notice("check_digit", "Wrong check digit.", code.start, code.end)]
    return extraction(
        text, "in/all.jsonl", hits, {"issuer": "澄禾农业", "date": "2023-12-31"}, warnings, id=7
    )


def provenance(wording="pattern = '元'"):
    rules = to_json({"sources": {}, "rules": [["money.unit", "MONEY", "Money", "v1", wording]]})
    pins = {
        "versions": VERSIONS,
        "settings": {"shortcut": True, "min_confidence": 0.0},
        "dictionaries": "d",
        "rules": digest(rules),
        "model": {"network.onnx": digest(b"weights")},
    }
    return Provenance(pins, {digest(rules): rules, digest(b"weights"): b"weights"})


@pytest.fixture
def made():
    return SimpleNamespace(
        hit=hit, extraction=extraction, contract=contract, loss=loss, provenance=provenance
    )


@pytest.fixture
def database(small_database_url):
    with open_database(small_database_url) as database:
        yield database


@pytest.fixture
def audit(cli, database):
    """Runs `nersys audit` on the test's database, and checks its exit status."""

    def run(*arguments, status=0):
        result = cli("audit", *arguments, "--db", database.url)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def record(database):
    """Records extractions as one run."""

    def run(*extractions, **rules):
        with Recorder.begin(database, provenance(**rules), "nersys extract") as recorder:
            return [recorder.record(each) for each in extractions]

    return run


@pytest.fixture
def trail(database, record):
    """Records 1 to 4 are run 1 with `contract` and `loss`; 5 to 7 are run 2 with `loss`."""
    record(contract(), loss())
    record(loss())
    return database


@pytest.fixture
def unguarded(database):
    """A transaction without the append-only triggers, as an administrator could have."""

    @contextmanager
    def connect():
        with database.write() as connection:
            if connection.dialect.name == "postgresql":
                connection.exec_driver_sql("DROP FUNCTION IF EXISTS audit_refuse CASCADE")
            else:
                for table in tables.metadata.tables:
                    for event in ("update", "delete"):
                        connection.exec_driver_sql(f"DROP TRIGGER IF EXISTS {table}_no_{event}")
            yield connection

    return connect
