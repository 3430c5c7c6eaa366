// The reading desk. A span is "START-END" in code points, as the server counts; `ask` is in forms.js.
"use strict";

const text = document.getElementById("text"), panel = document.getElementById("panel");
const side = document.getElementById("side");
const { address, query } = text.dataset;
const hint = panel.innerHTML;
const length = (string) => [...string].length;
let request = new AbortController();

// ---- From the page to offsets, and back

function offsetOf(node, offset) {
  const block = (node instanceof Element ? node : node.parentElement).closest("[data-at]");
  if (!block) return null;
  const before = new Range();
  before.setStart(block, 0);
  before.setEnd(node, offset);
  return Number(block.dataset.at) + length(before.toString());
}

function selectedSpan() {
  const selection = getSelection();
  if (!selection.toString().trim()) return null;
  const range = selection.getRangeAt(0), start = offsetOf(range.startContainer, range.startOffset);
  if (start === null) return null;
  // A triple click ends at the start of the next block, or between two blocks.
  const end = range.endOffset ? offsetOf(range.endContainer, range.endOffset) : null;
  return `${start}-${end ?? start + length(range.toString().trimEnd())}`;
}

function pointAt(offset) {
  let block = null;
  for (const each of text.querySelectorAll("[data-at]")) {
    if (+each.dataset.at <= offset && (!block || +each.dataset.at > +block.dataset.at)) block = each;
  }
  if (!block) return null;
  const nodes = document.createTreeWalker(block, NodeFilter.SHOW_TEXT);
  let left = offset - Number(block.dataset.at);
  while (nodes.nextNode()) {
    const characters = [...nodes.currentNode.data];
    if (left <= characters.length) return [nodes.currentNode, characters.slice(0, left).join("").length];
    left -= characters.length;
  }
  return [block, block.childNodes.length];
}

// ---- The chosen span

function clear() {
  request.abort();
  text.querySelectorAll(".current").forEach((mark) => mark.classList.remove("current"));
  CSS.highlights?.delete("chosen");
}

// Returns the element to scroll to.
function highlight(start, end) {
  const marks = text.querySelectorAll(`[data-span="${start}-${end}"]`);
  marks.forEach((mark) => mark.classList.add("current"));
  if (marks.length) return marks[0];
  const first = pointAt(start), last = pointAt(end), range = new Range();
  if (!first || !last) return null;
  range.setStart(...first);
  range.setEnd(...last);
  CSS.highlights?.set("chosen", new Highlight(range));
  return range;
}

function reveal(target) {
  const node = target.startContainer ?? target;
  (node instanceof Element ? node : node.parentElement).scrollIntoView({ block: "nearest", inline: "nearest" });
  // Sheets that come into view only now get their real height.
  let frames = 3;
  (function settle() {
    text.scrollTop += target.getBoundingClientRect().top - text.getBoundingClientRect().top - text.clientHeight / 3;
    if (frames--) requestAnimationFrame(settle);
  })();
}

async function choose(span, scroll = false) {
  const [start, end] = span.split("-").map(Number);
  clear();
  const target = highlight(start, end);
  if (scroll && target) reveal(target);
  history.replaceState(null, "", `#${span}`);
  request = new AbortController();
  await ask(`${address}/span?${query}start=${start}&end=${end}`, { signal: request.signal }, panel);
  side.scrollTop = 0;
  // In a small window the page itself scrolls, and the panel changes the text's height.
  document.getElementById("reading").scrollIntoView({ block: "nearest" });
  if (scroll && target) reveal(target);
}

function jumpTo(span) {
  clear();
  const target = highlight(...span.split("-").map(Number));
  if (target) reveal(target);
}

function chooseLinked() {
  if (/^#\d+-\d+$/.test(location.hash)) choose(location.hash.slice(1), true);
}

text.addEventListener("click", (event) => {
  const span = selectedSpan() ?? event.target.closest("mark")?.dataset.span;
  if (span) choose(span);
});

panel.addEventListener("toggle", ({ target }) => {
  if (target.open) target.scrollIntoView({ block: "nearest" });
}, true);

panel.addEventListener("click", (event) => {
  if (!event.target.closest("[data-close]")) return;
  clear();
  panel.innerHTML = hint;
  history.replaceState(null, "", location.pathname + location.search);
});

// ---- The filter by label

const chips = [...document.querySelectorAll("#labels .chip")], dimming = new CSSStyleSheet();
let labels = JSON.parse(sessionStorage.getItem(address) ?? "[]");
document.adoptedStyleSheets = [dimming];

function filter() {
  labels = labels.filter((label) => chips.some((chip) => chip.dataset.label === label));
  sessionStorage.setItem(address, JSON.stringify(labels));
  for (const chip of chips) {
    chip.setAttribute("aria-pressed", chip.dataset.label ? labels.includes(chip.dataset.label) : !labels.length);
  }
  const others = labels.map((label) => `:not([data-label="${CSS.escape(label)}"])`).join("");
  dimming.replaceSync(others && `#text mark${others} { padding: 0; color: inherit; background: none; }`);
  for (const link of document.querySelectorAll("[data-download]")) {
    const url = new URL(link.href);
    url.searchParams.set("labels", labels.join(","));
    link.href = url;
  }
}

for (const chip of chips) {
  chip.addEventListener("click", () => {
    const { label } = chip.dataset;
    if (!label) labels = [];
    else labels = labels.includes(label) ? labels.filter((each) => each !== label) : [...labels, label];
    filter();
  });
}

// The arrows step through the entities that the filter shows, from the chosen one or the top of the view.
for (const arrow of document.querySelectorAll("[data-step]")) {
  arrow.addEventListener("click", () => {
    const shown = [...text.querySelectorAll("mark")].filter((it) => !labels.length || labels.includes(it.dataset.label));
    const spans = [...new Set(shown.map((mark) => mark.dataset.span))];
    const top = text.getBoundingClientRect().top;
    const inView = [...text.querySelectorAll("section")].find((sheet) => sheet.getBoundingClientRect().bottom > top);
    const at = parseInt(location.hash.slice(1) || inView?.querySelector("[data-at]")?.dataset.at - 1);
    const next = arrow.dataset.step > 0
      ? (spans.find((span) => parseInt(span) > at) ?? spans[0])
      : (spans.findLast((span) => parseInt(span) < at) ?? spans.at(-1));
    if (next) choose(next, true);
  });
}

// ---- Pages

const pageBox = document.getElementById("page"), pages = [...text.querySelectorAll("[data-page]")];
if (pageBox) {
  pageBox.addEventListener("change", () => {
    (pages.find((page) => +page.dataset.page >= +pageBox.value) ?? pages.at(-1)).scrollIntoView();
  });
  text.addEventListener("scroll", () => {
    const top = text.getBoundingClientRect().top + text.clientHeight / 3;
    const page = pages.find((each) => each.getBoundingClientRect().bottom > top);
    if (page && document.activeElement !== pageBox) pageBox.value = page.dataset.page;
  });
}

filter();
chooseLinked();
addEventListener("hashchange", chooseLinked);
