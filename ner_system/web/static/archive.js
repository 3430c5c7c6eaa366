// Refreshes the archive's page while its files are being read.
"use strict";

const REFRESH_MS = 1000;
const ticks = () => [...document.querySelectorAll("[name=key]")];

async function refresh() {
  try {
    const response = await fetch(location.href);
    if (response.redirected) return location.replace(response.url);
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    const ticked = new Set(ticks().filter((box) => box.checked).map((box) => box.value));
    for (const part of document.querySelectorAll("[data-live]")) {
      const next = fresh.getElementById(part.id);
      if (next && !part.querySelector("[aria-busy]") && !part.matches(":active")) part.replaceWith(next);
    }
    for (const box of ticks()) box.checked = ticked.has(box.value);
  } catch {
    // The server is being restarted. It goes on with the work, so keep asking.
  }
  watch();
}

function watch() {
  if (document.querySelector("[data-busy]")) setTimeout(refresh, REFRESH_MS);
}

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-all]")) for (const box of ticks()) box.checked = target.checked;
});
watch();
