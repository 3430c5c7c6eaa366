import pytest

# A sentence, then each entity's text, label and value.
READINGS = [
    ("另有2亿3千万元和1亿零500万元", "2亿3千万元 MONEY 230000000 CNY; 1亿零500万元 MONEY 105000000 CNY"),
    ("作价100万元（美元）", "100万元（美元） MONEY 1000000 USD"),
    ("亏损(2,772)千港元", "(2,772)千港元 MONEY -2772000 HKD"),
    ("收入为3. 5亿元", "3. 5亿元 MONEY 350000000 CNY"),
    ("借款5015万提供担保", "5015万 MONEY 50150000 CNY"),
    ("序号7 2.4亿元", "2.4亿元 MONEY 240000000 CNY"),
    ("每股0.10港\n元", "0.10港\n元 MONEY 0.1 HKD"),
    ("运费$500", "$500 MONEY None"),
    ("总资产7,3798万元", "7,3798万元 MONEY None"),
    ("共1 000 000元", "1 000 000元 MONEY 1000000 CNY"),
    ("余额1 234 567.00元", "1 234 567.00元 MONEY 1234567 CNY"),
    ("实缴人民币500万，3年内付清", "人民币500万 MONEY 5000000 CNY; 3年 QUANTITY 3 年"),
    ("评分为3-5，12名评委", "12名 QUANTITY 12 名"),
    ("始建于1898年", "1898年 DATE 1898"),
    ("营业期限至9999年12月31日", ""),
    ("2024-03-05T09:00", "2024-03-05 DATE 2024-03-05; 09:00 TIME 09:00"),
    ("[2016]3号和国发[2014]1号", "[2016]3号 DOC_NUMBER [2016]3号; 国发[2014]1号 DOC_NUMBER 国发[2014]1号"),
    ("持有5,000，500万元", "5,000，500万元 MONEY None"),
    ("投入金额（元）54,821,199.7849,961,000.00", ""),
    ("１２，３４５．６７万元", "１２，３４５．６７万元 MONEY 123456700 CNY"),
    ("增长-5%至10%", "-5% PERCENT -5%; 10% PERCENT 10%"),
    ("提高2.5pct", "2.5pct PERCENT 2.5 pp"),
    ("三分之二以上，即2/3", ""),
    ("PVC4.33万吨", "4.33万吨 QUANTITY 43300 吨"),
    ("冻结1,976,658股份", "1,976,658股 QUANTITY 1976658 股"),
    ("第三届第5条，前五大客户，一个", ""),
    ("2023年2月29日或2024年4月31日", ""),
    ("二 O 一九年三月", "二 O 一九年三月 DATE 2019-03"),
    ("2023年上半年及2023年一季度末", "2023年上半年 DATE 2023-H1; 2023年一季度末 DATE 2023-03-31"),
    ("2023年年末和2023年6月份", "2023年年末 DATE 2023-12-31; 2023年6月份 DATE 2023-06"),
    ("2023年1月1日至2023年6月30日", "2023年1月1日 DATE 2023-01-01; 2023年6月30日 DATE 2023-06-30"),
    ("2023年1月至6月", "2023年1月至6月 DATE 2023-01/2023-06"),
    ("见2016年\n12月8日的公告", "2016年\n12月8日 DATE 2016-12-08"),
    ("上午十\n一时三十分", "上午十\n一时三十分 TIME 11:30"),
    ("电话：021-12345678-8001", "021-12345678-8001 PHONE 02112345678"),
    ("股票代码\n000001\n邮编\n518001", "000001 STOCK_CODE 000001"),
    ("住所：杭州市示范路8号砚泊新城B区4栋1单元501号", "杭州市示范路8号砚泊新城B区4栋1单元501号 ADDRESS"),
    ("住所：海口市示范路2号砚泊雅苑G-5C、5D房", ""),
]

ATTRIBUTES = [
    ("不超过12.50元/股", {"amount": "12.5", "currency": "CNY", "per": "股", "bound": "at_most"}),
    ("0.45元/千瓦时", {"amount": "0.45", "currency": "CNY", "per": "千瓦时"}),
    ("8—10万元", {"amount": "80000", "amount_max": "100000", "currency": "CNY"}),
    ("约700万元", {"amount": "7000000", "currency": "CNY", "approximate": True}),
    ("合约700万元", {"amount": "7000000", "currency": "CNY"}),
    ("低于60万元", {"amount": "600000", "currency": "CNY", "bound": "below"}),
    ("不超过等值人民币10元", {"amount": "10", "currency": "CNY", "bound": "at_most"}),
    ("不低于（含）3元", {"amount": "3", "currency": "CNY", "bound": "at_least"}),
    ("不高于人民币每股10元", {"amount": "10", "currency": "CNY", "bound": "at_most", "per": "股"}),
    ("5%（不含）以上", {"amount": "5", "unit": "%", "bound": "above"}),
    ("三到五年", {"amount": "3", "amount_max": "5", "unit": "年"}),
    ("近三年", {"amount": "3", "unit": "年"}),
    ("上百名", {"amount": "100", "unit": "名", "approximate": True}),
    ("2019-2021年", {"date_start": "2019-01-01", "date_end": "2021-12-31"}),
    ("2023年初", {"date_start": "2023-01-01", "date_end": "2023-01-01", "approximate": True}),
    ("3月5日", {}),
    ("010-55550100-806", {"extension": "806"}),
    # The valid numbers are the examples of GB 11643-1999 and GB 32100-2015.
    ("11010519491231002X", {"valid": True}),
    ("110105194912310021", {"valid": False}),
    ("身份证号：110105********002X", {}),
    ("91350100M000100Y43", {"valid": True}),
    ("91350100M000100Y44", {"valid": False}),
]


@pytest.mark.parametrize(("text", "expected"), READINGS)
def test_spans_and_values(find, text, expected):
    found = [
        f"{each.text} {each.label}" + f" {each.value}" * (each.label != "ADDRESS") for each in find(text)
    ]
    assert "; ".join(found) == expected


@pytest.mark.parametrize(("text", "expected"), ATTRIBUTES)
def test_attributes(find, text, expected):
    assert [entity.attributes for entity in find(text)] == [expected]


@pytest.mark.parametrize(
    ("text", "capitals"),
    [
        ("总价1,280,000元（大写：人民币壹佰贰拾万元整）", "人民币壹佰贰拾万元整"),
        ("人民币伍拾万元整（¥50,000.00）", "人民币伍拾万元整"),
        ("人民币（大写）叁万元整，（小写）￥3,000.00元", "叁万元整"),
        ("小写|100.01元\n大写|壹佰元整", "壹佰元整"),
    ],
)
def test_capitals_that_disagree_get_a_warning(find, text, capitals):
    [warning] = find(text, warnings=True)
    assert (warning.code, text[warning.start : warning.end]) == ("amounts_disagree", capitals)


@pytest.mark.parametrize(
    "text",
    [
        "总价1,200,000.50元（大写：壹佰贰拾万元伍角）",
        "总价123.46万元（大写：壹佰贰拾叁万肆仟伍佰陆拾柒元）",
        "壹佰万美元（人民币700万元）",
        "定金壹万元，尾款90,000元",
        "100元（大写：壹佰元），200元（大写：贰佰元）",
    ],
)
def test_amounts_that_agree_or_are_unrelated_get_none(find, text):
    assert len(find(text)) >= 2
    assert find(text, warnings=True) == []
