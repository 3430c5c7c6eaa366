from dataclasses import replace

import pytest

FULL = "杭州砚泊科技股份有限公司"
FIRM = "{C:" + FULL + "}"


@pytest.mark.parametrize(
    "definition",
    [
        FIRM + "（以下简称“砚泊科技”）",
        FIRM + '(下称:"砚泊科技")',
        FIRM + "（简称砚泊科技）",
        FIRM + "（以下简称砚泊科技或公司）",
        FIRM + "（以下称为‘砚泊科技’）",
        FIRM + "（以下简称“公司”、“本公司”或者“砚泊科技”）",
        FIRM + "（以下简称“公司”“砚泊科技”）",
        FIRM + "（以下简称公司或“砚泊科技”）",
        FIRM + "（以下简称“砚泊科技、公司”）",
        FIRM + "（以下简称“砚泊科技）",
        FIRM + "（以下简称―砚泊科技‖）",
        FIRM + "（「砚泊科技」）",
        FIRM + '（"砚泊科技"）',
        FIRM + "（原名“砚泊电子（杭州）有限公司”，以下简称“砚泊科技”）",
        FIRM + "（600999）（以下简称“砚泊科技”）",
        "“" + FIRM + "”（以下简称“砚泊科技”）",
        FIRM + "，以下简称“砚泊科技”",
        FIRM + "【以下简称“砚泊科技”】",
        FIRM + "（以下统称砚泊科技）",
        "| 砚泊科技 | 指 | " + FIRM + " |\n",
        "云帆指云帆物流有限公司砚泊科技指" + FIRM + "澄禾指澄禾置业有限公司",
        "释义\n公司、砚泊科技 指 " + FIRM,
        "本公司/砚泊科技\n\n指\n\n" + FIRM + "，一家上市公司",
        "“砚泊科技”是指" + FIRM,
        "砚泊科技 指 发行人的控股股东" + FIRM,
        "证券代码：600999 证券简称：砚泊科技 公告编号：2024-001\n" + FIRM + "\n关于回购的公告\n",
    ],
)
def test_every_mention_of_a_defined_name_has_the_full_name(run, definition):
    mentions = run(definition + "。\n据悉砚泊科技已收到函件。").of("砚泊科技")
    assert [(each.label, each.value, each.origin) for each in mentions] == [("COMPANY", FULL, "alias")] * 2


def test_evidence_gives_the_definition_in_the_original(run):
    result = run("  近 日，" + FIRM + "（以下简称“砚泊科技”）称，砚泊科技盈利。")
    evidence, full_name = result.of("砚泊科技")[-1].evidence
    assert full_name == replace(evidence, supports="full_name")
    assert result.text[evidence.start : evidence.end] == FULL + "（以下简称“砚泊科技”"


@pytest.mark.parametrize(
    "alias",
    [
        *(
            "公司",
            "本公司",
            "该公司",
            "发行人",
            "标的公司",
            "目标公司",
            "甲方",
            "控股股东",
            "上市公司",
            "本集团",
        ),
        *(
            "交易对方",
            "承包商",
            "清盘呈请人",
            "关注函",
            "本次交易",
            "股份公司",
            "有限公司",
            "砚泊协议",
            "砚泊转债",
        ),
    ],
)
def test_generic_aliases_are_no_entities(run, alias):
    assert run(f"{FIRM}（以下简称“{alias}”）称，{alias}无异议。").of(alias) == []


@pytest.mark.parametrize(
    ("text", "alias"),
    [
        ("{I:杭州市中级人民法院}（以下简称“法院”）", "法院"),
        ("{C:澄禾律师事务所}（以下简称“本所”或“律师”）", "律师"),
        ("{C:澄禾银行股份有限公司}（以下简称“本行”）", "本行"),
        ("{C:澄禾集团财务有限公司}（以下简称“财务公司”）", "财务公司"),
        ("{P:鄭育安}先生（「鄭先生」）", "鄭先生"),
        (FIRM + "2024年激励计划（以下简称“砚泊计划”）", "砚泊计划"),
        (FIRM + "及其子公司（以下合称“砚泊系”）", "砚泊系"),
        ("{C:澄禾置业有限公司}、" + FIRM + "（以下统称“砚泊方面”）", "砚泊方面"),
        ("砚泊实业 指 " + FIRM + "（“公司”）吸收合并另一企业后的主体", "砚泊实业"),
        ("砚泊监事 指 " + FIRM + "监事会的成员", "砚泊监事"),
        ('{C:Chenghe Holdings Limited} (the "Company")', "Company"),
    ],
)
def test_kinds_and_other_things_are_no_entities(run, text, alias):
    assert run(f"{text}。{alias}").of(alias) == []


def test_traditional_characters_keep_their_written_value(run):
    names = run("{I:澄禾聯合交易所有限公司}（「澄聯所」）對此不負責。澄联所另有公告。")
    assert [(each.label, each.value) for each in names.of("澄联所")] == [
        ("INSTITUTION", "澄禾聯合交易所有限公司")
    ]


def test_english_names_and_initials(run):
    result = run('{C:Chenghe Marine Capital Limited} (the "Chenghe" or "CMC") said that CMC and CMCX differ.')
    assert [each.value for each in result.of("CMC")] == ["Chenghe Marine Capital Limited"] * 2
    assert len(result.of("Chenghe")) == 1


def test_names_defined_respectively(run):
    result = run(FIRM + "、{C:宁波澄禾置业有限公司}（以下分别简称“砚泊科技”、“澄禾置业”）")
    assert [result.of(alias)[0].value for alias in ("砚泊科技", "澄禾置业")] == [FULL, "宁波澄禾置业有限公司"]


def test_glossary_in_cells(run_table):
    result = run_table("公司、砚泊\n科技|指|" + FIRM, "本计划|指|" + FIRM + "激励计划", "附注|砚泊科技盈利")
    assert [each.value for each in result.of("砚泊科技")] == [FULL]
    assert result.of("本计划") == []


def test_a_wrapped_mention_is_found_whole(run):
    line = FIRM + "（以下简称“砚泊科技”）今日发布公告称砚泊"
    assert len(run(line + "\n科技已经收到函件。").of("砚泊\n科技")) == 1


def test_an_everyday_word_needs_a_cue_or_the_model(run):
    result = run(
        "{C:澜芯机器人股份有限公司}（以下简称“机器人”）生产机器人。机器人拟回购股份。{C:机器人}涨停。"
    )
    assert [each.start for each in result.of("机器人")] == [17, 28, 37]


def test_an_everyday_word_after_a_word_for_a_firm(run):
    result = run("{C:澜芯机器人有限公司}（以下简称“机器人”）。公司向子公司机器人增资，用于生产机器人。")
    assert [each.start for each in result.of("机器人")] == [15, 27]


def test_a_piece_of_a_name_is_no_full_name(run):
    result = run("澄禾投资中心（有限{C:合伙）}（以下简称“{C:澄禾投资}”）")
    assert [each.value for each in result.of("澄禾投资")] == ["澄禾投资"]


def test_a_place_stays_a_place(run):
    result = run("{C:连云港港口股份有限公司}（以下简称“连云港”）位于{L:连云港}。")
    assert [each.label for each in result.of("连云港")] == ["COMPANY", "LOCATION"]


def test_no_mention_inside_a_longer_word_or_name(run):
    text = "{C:中发实业有限公司}（以下简称“中发”）其中发行人、{C:中发置业}和中发集团有限公司与中发签约。"
    assert len(run(text).of("中发")) == 2


def test_an_alias_corrects_the_models_label_and_span(run):
    result = run("{C:杭州林澄禾实业有限公司}（以下简称“林澄禾”或“杭州澄禾”）。{P:林澄禾}即{L:杭州}澄禾。")
    assert {name.label for _, name in result.names} == {"COMPANY"}


def test_a_name_defined_again_changes_its_meaning(run):
    text = "{C:杭州澄禾置业有限公司}（下称澄禾置业），澄禾置业。"
    text += "{C:宁波澄禾置业有限公司}（下称澄禾置业），澄禾置业。"
    assert [each.value[:2] for each in run(text).of("澄禾置业")] == ["杭州", "杭州", "宁波", "宁波"]


def test_a_stock_name_unlike_the_full_name_needs_the_model(run):
    assert run(FIRM + "（以下简称“{C:云帆}”），云帆盈利。").of("云帆")[-1].value == FULL


@pytest.mark.parametrize("text", ["", "指", "证券简称：", "{C:砚泊公司}（", "指{C:砚泊公司}", "{P:林澄}"])
def test_fragments_give_no_alias(run, text):
    assert all(name.origin == "model" for _, name in run(text).names)


@pytest.mark.parametrize("span", ["{L:同砚泊}", "{C:跟砚泊}", "{P:砚泊称}", "{C:砚泊股份}", "{C:对于砚泊的}"])
def test_a_defined_name_beats_the_models_span_with_a_stray_neighbour(run, span):
    result = run("{C:苏州砚泊精密制造有限公司}（以下简称“砚泊”）成立。" + span + "签约。")
    assert [(text, name.value) for text, name in result.names[1:]] == [
        ("砚泊", "苏州砚泊精密制造有限公司")
    ] * 2
    assert (span[3:-1], "overlong") in result.lost


@pytest.mark.parametrize("span", ["{L:砚泊路}", "{C:新砚泊}", "{C:砚泊置业}", "{c:同砚泊}", "{C:杭州砚泊}"])
def test_another_name_beats_a_defined_name_inside_it(run, span):
    result = run("{C:苏州砚泊精密制造有限公司}（以下简称“砚泊”）成立。" + span + "签约。")
    assert result.names[-1][0] == span[3:-1]
    assert result.lost.count(("砚泊", "shorter")) == 2


@pytest.mark.parametrize(
    ("text", "loser"),
    [
        ("{C:中发实业有限公司}（以下简称“中发”）其中发行人", ("中发", "inside_word")),
        ("{C:澜芯机器人股份有限公司}（以下简称“机器人”）生产机器人。", ("机器人", "everyday_word")),
        ("{C:澄禾集团财务有限公司}（以下简称“财务公司”）", ("财务公司", "generic")),
        (FIRM + "（以下简称“砚泊科技”）。砚泊科{P:技林}", ("砚泊科技", "cuts_entity")),
        ("{c:赤霞珠}产量上升。种植赤霞珠，收购赤霞珠。", ("赤霞珠", "outvoted")),
    ],
)
def test_a_mention_that_loses_is_kept_with_the_reason(run, text, loser):
    assert loser in run(text).lost


@pytest.mark.parametrize(
    "definition",
    [
        FIRM + "（原名{C:杭州澜芯电子股份有限公司}，以下简称砚泊科技）",
        FIRM + "（前稱{C:杭州澜芯电子股份有限公司}，「砚泊科技」）",
        FIRM + "（曾用名：{C:浙江砚泊科技有限公司}，下称“砚泊科技”）",
        FIRM + "（前身为{C:砚泊科技有限公司}，以下简称“{C:砚泊科技}”）",
        FIRM + "（控股股东为{C:砚泊集团有限公司}，以下简称“砚泊科技”）",
        "{C:杭州澜芯电子股份有限公司}（现已更名为" + FIRM + "，以下简称“砚泊科技”）",
        "{C:杭州砚泊电子股份有限公司}（现更名为" + FIRM + "）（以下简称“砚泊科技”）",
        "砚泊科技 指 {C:杭州砚泊电子股份有限公司}，现已更名为" + FIRM,
    ],
)
def test_a_short_name_never_stands_for_the_former_name(run, definition):
    assert {each.value for each in run(definition + "。砚泊科技已停牌。").of("砚泊科技")} == {FULL}


def test_a_funds_short_name_never_stands_for_its_custodian(run):
    fund = "砚泊中证国防指数分级证券投资基金"
    row = "{C:砚泊国防} 指 {C:澄禾银行股份有限公司}－"
    assert [each.value for each in run(row + "{C:" + fund + "}").of("砚泊国防")] == [fund]
    assert [each.value for each in run(row + fund).of("砚泊国防")] == ["砚泊国防"]
