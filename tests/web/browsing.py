"""What a user does in a browser."""

LAPTOP, ZOOMED, PHONE = ({"width": w, "height": h} for w, h in ((1280, 600), (683, 384), (390, 700)))

_SELECT = """words => {
  const nodes = document.createTreeWalker(document.getElementById("text"), NodeFilter.SHOW_TEXT);
  while (nodes.nextNode() && !nodes.currentNode.data.includes(words));
  const node = nodes.currentNode, at = node.data.indexOf(words);
  getSelection().setBaseAndExtent(node, at, node, at + words.length);
  node.parentElement.click();
}"""
_DROP = """files => {
  const dataTransfer = new DataTransfer();
  for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""


def select(page, words):
    page.evaluate(_SELECT, words)


def drop(page, files):
    page.evaluate(_DROP, [list(each) for each in files.items()])


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def leave_by(page, name):
    with page.expect_navigation():
        press(page, name)


def download(page, name):
    link, button = (page.get_by_role(role, name=name, exact=True) for role in ("link", "button"))
    with page.expect_download() as started:
        link.or_(button).click()
    return started.value.path()
