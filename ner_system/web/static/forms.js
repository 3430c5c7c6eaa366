// Sends forms in the background, so that an error shows beside what was typed and nothing is lost.
"use strict";

function showFailure(place, message) {
  const notice = Object.assign(document.createElement("div"), { className: "notice bad", textContent: message });
  notice.setAttribute("role", "alert");
  place.replaceChildren(notice);
}

// Shows the server's answer in `place`, or goes where the answer points.
async function ask(address, options, place) {
  let response, text;
  try {
    response = await fetch(address, { ...options, headers: { "Nersys-Inline": "1" } });
    text = await response.text();
  } catch (error) {
    if (error.name !== "AbortError") showFailure(place, document.body.dataset.offline);
    return;
  }
  if (response.status === 204) {
    const next = new URL(response.headers.get("Location"), location);
    if (next.pathname === location.pathname) next.hash ||= location.hash; // an undo keeps her place
    const samePage = next.pathname === location.pathname && next.search === location.search;
    if (samePage) {
      history.replaceState(null, "", next);
      location.reload();
    } else {
      location.assign(next);
    }
    return "leaving";
  }
  if (response.headers.get("Content-Type")?.startsWith("text/html")) {
    place.innerHTML = text; // rendered and escaped by the server
  } else {
    showFailure(place, text);
  }
}

document.addEventListener("submit", async (event) => {
  const form = event.target, button = event.submitter;
  if (form.method !== "post") return;
  event.preventDefault();
  if (form.hasAttribute("aria-busy") || (button?.dataset.confirm && !confirm(button.dataset.confirm))) return;
  const body = new FormData(form), place = Object.assign(document.createElement("div"), { className: "answer" });
  form.setAttribute("aria-busy", "true");
  if (body.get("file")?.size > Number(document.body.dataset.maxBytes)) {
    showFailure(place, document.body.dataset.tooLarge);
  } else if (await ask(button?.getAttribute("formaction") ?? form.action, { method: "POST", body }, place)) {
    return;
  }
  form.removeAttribute("aria-busy");
  form.querySelector(".answer")?.remove();
  form.querySelectorAll("[aria-invalid]").forEach((input) => input.removeAttribute("aria-invalid"));
  // An error that names a field stands beside it.
  const field = form.elements.namedItem(place.querySelector("[data-field]")?.dataset.field ?? "");
  const label = field?.closest?.("label");
  if (label) {
    label.after(place);
    field.setAttribute("aria-invalid", "true");
    field.focus();
  } else {
    form.append(place);
  }
  form.dispatchEvent(new Event("answered"));
  place.scrollIntoView({ block: "nearest" });
  form.querySelectorAll("[data-submit]").forEach((input) => (input.value = ""));
});

// The back button restores a page as it was left.
addEventListener("pageshow", () => {
  document.querySelectorAll("[aria-busy]").forEach((form) => form.removeAttribute("aria-busy"));
  document.querySelectorAll("[data-submit]").forEach((input) => (input.value = ""));
});

const dropZone = document.querySelector(".drop");
if (dropZone) {
  const input = dropZone.querySelector("input");
  const chosen = () => "submit" in input.dataset && input.files.length && input.form.requestSubmit();
  input.addEventListener("change", chosen);
  for (const kind of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(kind, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      dropZone.classList.toggle("over", kind === "dragover");
      if (kind === "drop" && event.dataTransfer.files.length) {
        const first = new DataTransfer();
        first.items.add(event.dataTransfer.files[0]);
        input.files = first.files;
        chosen();
      }
    });
  }
}

// A link to a rule opens it.
function openLinked() {
  const linked = document.getElementById(location.hash.slice(1));
  if (linked instanceof HTMLDetailsElement) linked.open = true;
}
addEventListener("hashchange", openLinked);
openLinked();
