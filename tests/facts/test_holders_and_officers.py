import pytest

ANNUAL = ("杭州砚泊科技股份有限公司", "2024年年度报告", "本报告内容真实。")
HOLDERS = [
    "股东名称|股东性质|持股比例|报告期末持股数量|报告期内增减|股份状态|数量",
    "砚泊集团有限公司|境内非国有法人|40.00%|40,000,000|0|质押|12,000,000",
    "|||||冻结|500,000",
    "林晓澄|境内自然人|2.70%|2,700,000|-100,000||",
    "澄禾银行－云帆成长混合型证券投资基金|其他|1.25%|1,250,000|1,250,000||",
]


def test_holders_with_their_pledges_but_not_the_list_of_unrestricted_shares(facts):
    rest = ["上述股东关联关系的说明|无", "股东名称|持有无限售条件股份数量", "周砚|1,000,000"]
    found = facts(*ANNUAL, "前10名股东持股情况", "单位：股", HOLDERS + rest)
    assert [(each.holder, each.shares, each.percent, each.pledged, each.frozen) for each in found.facts] == [
        ("砚泊集团有限公司", "40000000", "40%", "12000000", "500000"),
        ("林晓澄", "2700000", "2.7%", None, None),
        ("澄禾银行－云帆成长混合型证券投资基金", "1250000", "1.25%", None, None),
    ]
    assert {each.as_of for each in found.facts} == {"2024-12-31"}


def test_shares_that_do_not_fit_their_percentage_are_left_out(facts):
    found = facts(*ANNUAL, "前10名股东持股情况", [*HOLDERS, "周砚|境内自然人|1.00%|100,000|0||"])
    assert (found.facts[-1].holder, found.facts[-1].shares, found.facts[-1].percent) == ("周砚", None, None)
    assert [warning.code for warning in found.warnings] == ["facts_disagree"]


def test_the_next_table_is_no_part_of_the_last_holders_name(facts):
    found = facts(*ANNUAL, "前10名股东持股情况", HOLDERS[:4], "其他情况", ["姓名|部门|电话", "周砚|财务部|-"])
    assert [each.holder for each in found.facts] == ["砚泊集团有限公司", "林晓澄"]


def test_shares_in_ten_thousands(facts):
    rows = ["股东名称|持股数量（万股）|比例（%）", "砚泊集团有限公司|4,000|40.00", "林晓澄|270.5|2.71"]
    assert [each.shares for each in facts(*ANNUAL, "前十名股东", rows).facts] == ["40000000", "2705000"]


def officers(found):
    return [(each.person, each.roles, each.status, each.date) for each in found.facts]


def test_officers_with_all_their_roles_but_not_those_at_other_firms(facts):
    rows = [
        "姓名|职务|任职状态|性别|年龄|任期起始日期|任期终止日期",
        "林晓澄|董事长兼总经理|现任|女|52|2020年05月10日|",
        "周砚|财务总监董事会秘书|离任|男|41|2020年05月10日|2024年03月25日",
    ]
    other = ["任职人员姓名|其他单位名称|职务", "林晓澄|澄禾置业有限公司|监事"]
    found = facts(*ANNUAL, "一、董事、监事和高级管理人员持股变动", rows, "在其他单位任职情况", other)
    assert officers(found) == [
        ("林晓澄", ["董事长", "总经理"], "current", "2020-05-10"),
        ("周砚", ["财务总监", "董事会秘书"], "former", "2024-03-25"),
    ]
    assert {each.company for each in found.facts} == {ANNUAL[0]}


def test_without_a_status_an_early_end_of_term_makes_an_officer_former(facts):
    rows = [
        "姓名|职务|性别|任期终止日期",
        "林晓澄|党委书记|女|2024年06月30日",
        "|董事长||2024年06月30日",
        "吴青|监事|男|2024年06月30日",
        "周砚|董事|男|2024年03月25日",
    ]
    assert [each[:3] for each in officers(facts(*ANNUAL, "董事、监事和高级管理人员情况", rows))] == [
        ("林晓澄", ["党委书记", "董事长"], "current"),
        ("吴青", ["监事"], "current"),
        ("周砚", ["董事"], "former"),
    ]


@pytest.mark.parametrize(
    ("sentence", "wanted"),
    [
        (
            "董事会同意聘任林晓澄女士为公司副总经理兼财务总监，聘任周砚先生担任董事会秘书。",
            [
                ("林晓澄", ["副总经理", "财务总监"], "appointed", None),
                ("周砚", ["董事会秘书"], "appointed", None),
            ],
        ),
        (
            "会议选举林晓澄女士、周砚先生为第三届董事会独立董事，自2024年3月5日起生效。",
            [(name, ["独立董事"], "appointed", "2024-03-05") for name in ("林晓澄", "周砚")],
        ),
        (
            "林晓澄女士因个人原因，申请辞去公司第三届董事会董事、审计委员会委员及副总经理职务。",
            [("林晓澄", ["董事", "审计委员会委员", "副总经理"], "resigned", None)],
        ),
        (
            "林晓澄女士申请辞去公司非职工代表监事职务。林晓澄女士辞去监事职务后不再任职。",
            [("林晓澄", ["非职工代表监事"], "resigned", None)],
        ),
        ("周硯先生已獲委任為本公司之非執行董事。", [("周硯", ["非执行董事"], "appointed", None)]),
        ("董事会提名林晓澄女士为独立董事候选人。", []),
        ("会议将审议《关于选举林晓澄女士为公司董事的议案》。", []),
        ("同意选举林晓澄女士为公司董事，本议案尚需提交股东大会审议。", []),
        ("林晓澄女士曾于2019年辞去公司监事职务。", []),
    ],
)
def test_notices_of_appointment_and_resignation(facts, sentence, wanted):
    assert officers(facts(ANNUAL[0], "关于人员变动的公告", sentence)) == wanted


def test_subsidiaries_add_up_direct_and_indirect_shares(facts):
    rows = [
        "子公司名称|主要经营地|注册地|直接持股比例|间接持股比例",
        "砚泊（香港）有限公司|深圳|香港|98.00%|2.00%",
        "宁波澄禾置业有限公司|宁波|宁波||51.00%",
    ]
    sold = ["子公司名称|持股比例", "云帆物流有限公司|100.00%"]
    found = facts(*ANNUAL, "（1）企业集团的构成", rows, "本期不再纳入合并范围的公司", sold)
    assert [(each.company, each.percent, each.place) for each in found.facts] == [
        ("砚泊（香港）有限公司", "100%", "香港"),
        ("宁波澄禾置业有限公司", "51%", "宁波"),
    ]
