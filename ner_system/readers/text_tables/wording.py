"""Judges from the words alone whether they head a column, and whether a wrapped line goes on.

All text here is in folded characters, without spaces.
"""

import re

_YEAR = r"(?:(?:19|20)\d\d|二[〇零][〇零一二三四五六七八九]{2})"
YEAR = re.compile(rf"{_YEAR}(?:年.{{0,7}})?")
PERIOD = re.compile(
    rf"(?:截至|于)?{_YEAR}(?:年.{{0,12}}|[-/.]\d\d?(?:[-/.]\d\d?)?)?"
    r"|(?:本|上|去)(?:报告)?[期年](?:[初末度]|同期){0,2}(?:数|[发余金].{0,2}额?)?"
    r"|[期年][初末](?:数|[余金]额)?|第?[一二三四]季度"
)
CORNER = re.compile(
    r"项目(?:名称)?|科目|指标|类[别型]|种类|账龄|序号|行业|产品|城市|姓名|地区"
    r"|分(?:行业|产品|地区)|.{0,8}名称(?:\(.*\))?"
    r"|主要(?:会计数据|财务指标)|被投资单位|关联方|(?:资产|负债)(?:项目)?|负债[和及与].{0,14}"
)
NOTES = re.compile(r"(?:附注|注释|注|行次|[Nn]otes?)(?:[一二三四五六七八九十]{1,3}|\(.{1,3}\)|编?号)?")
RATIO = re.compile(r".*(?:[率比%]|比[例重]|幅度?|百分点|%\))|占.*")
CHANGE = re.compile(r".*(?:增减|变[动化]|增长|[同环]比)(?:比?[例率]|幅度)?(?:\(%\))?")
TEXTUAL = re.compile(
    r".*(?:名称|姓名|性质|关系|原因|说明|备注|职务|状态|性别|类[别型]|分类|方式|内容|日期|时间"
    r"|依据|理由|来源|业务|范围|相关|位置|进展|地|方|币[种别])"
    r"(?:\(.*\))?|是否.*"
)
NAMES_WORDS = re.compile(".*(?:名称|姓名|性质|关系|原因|职务|状态|性别|方式|内容|种类|注册地)")
_HEADER_END = re.compile(
    r"(?:[额数率比例重量值价年度末初日月%元股注计积置费税款金酬期间差息接]|月份|调整数|注\d|支出|人民币"
    r"|增[减加长]|减少|变[动化]|准备|收入|成本|利润|同期|[本上]期|调整[前后]"
    r"|合并|公司|本[集银]?[团行]|情况|状态|资产|负债|[损收权]益|费用|计提|转[回销]|核销|其他|以[内上]|[审重][计核列述]"
    r"|年龄|年限|期限|资本|公积|股本|单位)\)?\Z"
)
_LABEL_END = re.compile(
    r"(?:[额金款费用入出益产债备润税息利本:他失资程股积权目动物品司据货誉酬券率数值险售置销旧提增少加回务业区构行"
    r"内上下年项分付收得赠助段)。]|合伙|变更|更正|合并|[合小总]计|[^计]量)\Z"
)
# 归属于上市公司股 and 加权平均净资产收 only look finished.
_CUT_WORD = re.compile(
    r"(?:公司股|[产每]股?收|所有者?权|少数股|的股|净[资利]|金融资|[无其]形?资|现金流量?|活动产|有限公?)\Z"
)
_OPEN_END = re.compile(r"[的和及与以对于在或为向从按且、,/(“占较]\Z")
_GOES_ON = re.compile(
    r"[的且及或入份司)”、,/]|\((?![\d一二三四五六七八九十a-z]{1,3}\))|(?:净额|总额|余额|净值|比例|增减|.)(?:\(.*\))?\Z"
)
_HEADER_GOES_ON = re.compile(r"[的)”、,/(%末初]|(?:增减|同期增减|情况|.)(?:\(.*\))?\Z")
ITEM_START = re.compile(
    r"[一二三四五六七八九十]{1,3}、|\(?[\d一二三四五六七八九十a-z]{1,3}\)|\d{1,2}(?:、|\.(?!\d))|[①-⑳]|-|(?:其中|加|减):|[合小总]计\Z"
)


def names_unit(text: str) -> bool:
    return bool(re.search(r"%|[(/][^(/]{0,4}[元股]|[万亿千][港美]?[元股]", text))


def heads_column(text: str) -> bool:
    """Whether this could be a whole header, as 期末余额 can and 报告期末持 can't."""
    if re.search("[期年末]比\\Z", text):  # 本期比, before 上年同期增减
        return False
    return any(pattern.fullmatch(text) for pattern in (PERIOD, CORNER, NOTES, TEXTUAL)) or bool(
        _HEADER_END.search(text)
    )


def header_goes_on(before: str, after: str) -> bool:
    if _is_open(before) or _HEADER_GOES_ON.match(after) or before in ("报告期末", "报告期内"):
        return True
    if before.endswith(("账面", "跌价", "减值", "坏账")) or (before[-1] == "股" and after[0] in "东份数本权"):
        return True
    # 营业收入比上年 and 本年比 wait for their 增减, and 占营业收入 for its 比重.
    waits = re.search(r"(?<![占同环分])[比较](?![例重率]).{0,5}\Z|\A占(?!.*(?:比[例重]?|%)\)?\Z)", before)
    return bool(waits and not CHANGE.fullmatch(before)) or not heads_column(before)


def ends_header(text: str) -> bool:
    """Whether a line can only be the rest of a header: (%), or the 末余额 of 年末余额."""
    return bool(re.match(r"%|\((?![\d一二三四五六七八九十a-z]{1,3}\))|[末初]", text))


def must_go_on(before: str, after: str) -> bool:
    """Whether two lines can only be one label: 投资收益(损失以“-”号填 and 列)."""
    if before.endswith(":") or (ITEM_START.match(after) and before.count("(") <= before.count(")")):
        return False
    return _is_open(before) or bool(_GOES_ON.match(after))


def looks_cut(label: str) -> bool:
    """Whether a label stops where none does, as 归属于上市公司股东的净 does."""
    return not _LABEL_END.search(label) or bool(_CUT_WORD.search(label))


def _is_open(text: str) -> bool:
    return text.count("(") > text.count(")") or bool(_OPEN_END.search(text))
