// The lists beside a document: their tabs, search and pages; `choose` and `address` are in document.js.
"use strict";

{
  const tabs = [...document.querySelectorAll("[role=tab]")], list = document.getElementById("listing");
  const search = document.querySelector("#listings [type=search]"), download = document.getElementById("list-download");
  const TYPING_MS = 200, stored = `list:${address}`;
  // Kept for the tab, so that an edit, which loads the page again, leaves the list where it was.
  let shown = JSON.parse(sessionStorage.getItem(stored)) ?? { name: tabs[0].dataset.list, text: "", page: 1 };
  let loading = new AbortController(), typing;

  async function show(changes) {
    shown = { ...shown, ...changes };
    sessionStorage.setItem(stored, JSON.stringify(shown));
    for (const tab of tabs) tab.setAttribute("aria-selected", tab.dataset.list === shown.name);
    const file = tabs.find((tab) => tab.dataset.list === shown.name)?.dataset.file;
    download.hidden = !file;
    download.href = file ?? "";
    loading.abort();
    const { signal } = (loading = new AbortController());
    list.setAttribute("aria-busy", "true");
    await ask(`${address}/list?${query}${new URLSearchParams(shown)}`, { signal }, list);
    if (!signal.aborted) list.removeAttribute("aria-busy");
  }

  for (const tab of tabs) {
    tab.addEventListener("click", () => {
      clearTimeout(typing);
      show({ name: tab.dataset.list, text: (search.value = ""), page: 1 });
    });
  }

  search.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(() => show({ text: search.value, page: 1 }), TYPING_MS);
  });

  list.addEventListener("click", ({ target }) => {
    const page = target.closest("[data-page]")?.dataset.page, item = target.closest("[data-spans]");
    if (page) show({ page });
    if (!item) return;
    // Each click on an item goes to its next mention.
    const spans = item.dataset.spans.trim().split(" "), next = (spans.indexOf(location.hash.slice(1)) + 1) % spans.length;
    list.querySelector(".current")?.classList.remove("current");
    item.classList.add("current");
    if (spans.length > 1) item.lastElementChild.textContent = `${next + 1} / ${spans.length}`;
    if (shown.name === "tables") jumpTo(spans[next]);
    else choose(spans[next], true).then(() => item.scrollIntoView({ block: "nearest" }));
  });

  search.value = shown.text;
  show({});
}
