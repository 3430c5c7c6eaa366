import pytest

from ner_system.entities import FILING_FIELDS

FULL = "杭州砚泊科技股份有限公司"
FIRM = "{C:" + FULL + "}"
BODY = "本公司及董事会全体成员保证公告内容真实。\n{C:澄禾有限公司}于{D:2024年1月2日=2024-01-02}中标。\n"
CLOSE = "特此公告。\n" + FIRM + "董事会\n{D:二〇二四年三月五日=2024-03-05}"
RECORD = dict(
    zip(FILING_FIELDS, (FULL, "600999", "临2024-017", "关于项目中标的公告", "2024-03-05"), strict=True)
)


@pytest.mark.parametrize(
    "heading",
    [
        f"证券代码：600999 证券简称：砚泊科技 公告编号：临2024-017\n{FIRM}\n关于项目中标的公告\n",
        f"股票简称：砚泊科技股票代码：600999编号：临2024-017{FIRM}关于项目中标的公告",
        f"{FIRM}\n关于项目\n中标的公告\n证券代码：600999、900999 证券简称：砚泊A、砚泊B\n"
        "公告编号：临2024-017\n",
        f"{FIRM}公告\n证券代码：600999 证券简称：砚泊科技 编码：临2024-017\n{FIRM}关于项目中标的公告\n",
        f"证券代码：600999 证券简称：砚泊科技 公告编号：【临2024-017】\n{FIRM}\n关于项目中标的公告\n",
        f"证券代码：600999 证券简称：砚泊科技 临2024-017\n{FIRM}\n关于项目中标的公告\n",
        f"证券代码：600999 证券简称：砚泊科技 编号：临2024-017\n董事会保证内容真实。\n"
        f"{FIRM}关于项目中标的公告\n",
        f"1\n债券代码：112999\n证券代码：600999\n证券简称：*ST 砚泊\n公告编号：临 2024-017\n\n"
        f"{FIRM}\n关于项目中标的公告\n",
    ],
)
def test_an_announcement(run, heading):
    assert run(heading + BODY + CLOSE).filing == RECORD


def test_an_appendix_does_not_change_the_date(run):
    text = BODY + CLOSE + "\n附件：\n授权委托书\n{D:2024年4月1日=2024-04-01}"
    assert run(text).filing == dict.fromkeys(FILING_FIELDS) | {"issuer": FULL, "date": "2024-03-05"}


def test_a_counterparty_is_not_the_issuer(run):
    filing = run("关于与{C:澄禾股份有限公司}签订合同的公告\n" + BODY + CLOSE).filing
    assert (filing["issuer"], filing["title"]) == (FULL, "关于与澄禾股份有限公司签订合同的公告")


def test_an_advisers_opinion_belongs_to_its_subject(run):
    filing = run("{C:澄禾律师事务所}\n关于" + FIRM + "\n回购股份的法律意见书\n致：全体股东。").filing
    assert (filing["issuer"], filing["title"]) == (FULL, f"澄禾律师事务所关于{FULL}回购股份的法律意见书")


def test_a_cover_may_give_only_the_month(run):
    filing = run(
        FIRM + "\n2025年股票期权激励计划\n（草案）\n{D:二〇二五年三月=2025-03}\n声明\n本公司保证。"
    ).filing
    assert (filing["title"], filing["date"]) == ("2025年股票期权激励计划（草案）", "2025-03")


def test_a_hong_kong_notice(run):
    text = (
        "{C:香港中央結算有限公司}對本公告概不負責。\n（於百慕達註冊成立之有限公司）\n（股份代號：999）\n盈利預警\n"
        "本公告由{C:澄禾控股有限公司}（「本公司」）作出。\n承董事會命\n主席\n{P:林澄}\n"
        "香港，{D:二零二五年六月三十日=2025-06-30}\n於本公告日期，董事會有五人。"
    )
    assert list(run(text).filing.values()) == ["澄禾控股有限公司", "00999", None, "盈利預警", "2025-06-30"]


def test_a_regulators_decision_has_no_issuer(run):
    filing = run("{I:浙江证监局}行政处罚决定书{N:〔2024〕3号=〔2024〕3号}\n经查明，" + FIRM + "违法。").filing
    assert list(filing.values()) == [None, None, "〔2024〕3号", "浙江证监局行政处罚决定书", None]


@pytest.mark.parametrize(
    "text",
    [
        "",
        FIRM + "（以下简称“公司”）公告，于{D:2024年3月5日=2024-03-05}收到函件。",
        "公司参股的" + FIRM + "（证券代码：600999，证券简称：砚泊科技）已上市。",
        "证券代码600519的公告已寄出，邮编：100032。",
    ],
)
def test_running_text_has_no_record(run, text):
    assert run(text).filing == dict.fromkeys(FILING_FIELDS)


@pytest.mark.parametrize(
    ("text", "title"),
    [
        (
            f"{FIRM}\n2025年激励计划（草案）{FIRM}\n二〇二五年三月\n声明\n本公司保证。",
            "2025年激励计划（草案）",
        ),
        (f"{FIRM}2024年第三季度报告全文1\n{FIRM}\n本公司保证。", "2024年第三季度报告全文"),
        (f"{FIRM}招股说明书概要\n本公司保证。", "招股说明书概要"),
        ("声明\n本公司保证。", None),
        ("第四节董事会报告\n一、概述。", None),
    ],
)
def test_a_title_takes_in_nothing_around_it(run, text, title):
    assert run(text).filing["title"] == title


@pytest.mark.parametrize(
    ("lines", "title"),
    [
        ("（股份代號：999）\n委任董事及\n更改地址\n委任董事\n", "委任董事及更改地址"),
        ("（股份代號：999）\n全年業績公告\n表現摘要\n", "全年業績公告"),
        ("（股份代號：999）\n自願公告\n合作備忘錄\n", "自願公告合作備忘錄"),
        ("（股份代號：999）\nChenghe Ltd. 澄禾控股有限公司\n盈利預警\n", "盈利預警"),
        ("全球發售\n面值：每股1港元\n股份代號：999\n聯席保薦人\n", "全球發售"),
    ],
)
def test_hong_kong_titles(run, lines, title):
    text = "概不負責。\n" + lines + "本公告由{C:澄禾控股有限公司}（「本公司」）作出。"
    assert run(text).filing["title"] == title


@pytest.mark.parametrize("line", ["{D}\n", "上海，{D}\n", "香港，{D}（星期一）\n"])
def test_signed_by_order_of_the_board(run, line):
    date = line.replace("{D}", "{D:2025年6月30日=2025-06-30}")
    filing = run(
        "謹此宣佈。\n承董事會命\n{C:澄禾控股有限公司}\n主席\n林澄\n" + date + "董事會現有五人，均已出席。"
    ).filing
    assert (filing["issuer"], filing["date"]) == ("澄禾控股有限公司", "2025-06-30")


def test_a_list_of_papers_may_follow_the_signature(run):
    assert run(BODY + CLOSE + "备查文件：中标通知书及有关附件").filing["date"] == "2024-03-05"


def test_a_web_pages_time_stamp_gives_the_date(run):
    assert (
        run(FIRM + "招股说明书\n{D:2024-03-05=2024-03-05} 06:00\n本公司保证。").filing["date"] == "2024-03-05"
    )


def test_a_regulators_letter_belongs_to_its_subject(run):
    text = f"关于{FIRM}\n申请文件的反馈意见\n现对{FIRM}（以下简称“发行人”）提出意见。"
    assert run(text).filing["issuer"] == FULL


def test_a_prospectus_may_open_with_a_warning(run):
    text = "创业板公司风险较高。\n{C:澄禾证券股份有限公司}\n" + FIRM + "\n招股说明书\n本公司保证。"
    filing = run(text).filing
    assert (filing["issuer"], filing["title"]) == (FULL, "招股说明书")


def test_the_signature_corrects_an_issuer_that_took_in_a_word(run):
    text = "（股份代號：999）\n{C:茲提述澄禾有限公司}（「本公司」）之通函。\n"
    assert run(text + "承董事會命\n{C:澄禾有限公司}\n主席").filing["issuer"] == "澄禾有限公司"


def test_a_date_in_a_closing_tables_last_cell_is_not_the_filings(run_table):
    date = "{D:2020年5月18日=2020-05-18}"
    assert run_table("姓名|职务|任期起始日期", f"林澄|董事长|{date}").filing["date"] is None
    assert run_table("特此说明。", date).filing["date"] == "2020-05-18"


def test_a_report_without_a_cover_has_the_issuer_of_its_profile(run):
    profile = "重要提示：内容真实。\n公司法定中文名称：{C:澄禾企业股份有限公司}\n"
    assert run("2008年度报告\n" + profile).filing["issuer"] == "澄禾企业股份有限公司"
    assert run("关于参股的说明\n" + profile).filing["issuer"] is None
