// Sends forms in the background, so that an error shows beside what was typed and nothing is lost.
"use strict";

function showFailure(place, message) {
  const notice = Object.assign(document.createElement("div"), { className: "notice bad", textContent: message });
  notice.setAttribute("role", "alert");
  place.replaceChildren(notice);
}

function signInAndReturn() {
  location.assign(`/sign-in?${new URLSearchParams({ next: location.pathname + location.search + location.hash })}`);
}

// A restart or a new sign-in changes the token. The form is sent again only for the same account.
async function renewToken(body) {
  const { token, account } = await (await fetch("/form-token")).json();
  if (account !== document.body.dataset.account || token === body.get("form_token")) return false;
  document.body.dataset.formToken = token;
  document.querySelectorAll("[name=form_token]").forEach((input) => (input.value = token));
  body.set("form_token", token);
  return true;
}

// Gives { next } if the answer points to a page, { signedOut }, or else shows the answer in `place`.
async function send(address, options, place) {
  let response, text;
  try {
    do {
      response = await fetch(address, { ...options, headers: { "Nersys-Inline": "1" } });
      text = await response.text();
    } while (response.headers.get("Nersys-Error") === "bad_form_token" && (await renewToken(options.body)));
  } catch (error) {
    if (error.name !== "AbortError") showFailure(place, document.body.dataset.offline);
    return {};
  }
  if (response.status === 204) return { next: new URL(response.headers.get("Location"), location) };
  if (response.headers.get("Content-Type")?.startsWith("text/html")) {
    place.innerHTML = text; // rendered and escaped by the server
  } else {
    showFailure(place, response.ok ? text : document.body.dataset.offline); // a proxy's answer
  }
  return { signedOut: response.headers.get("Nersys-Error") === "unauthorized", code: response.headers.get("Nersys-Error") };
}

function goTo(next) {
  if (next.pathname === location.pathname) next.hash ||= location.hash; // an undo keeps her place
  if (next.pathname === location.pathname && next.search === location.search) {
    history.replaceState(null, "", next);
    location.reload();
  } else {
    location.assign(next);
  }
}

// Shows the server's answer in `place`, or goes where the answer points.
async function ask(address, options, place, form) {
  const { next, signedOut, code } = await send(address, options, place);
  if (next) {
    form?.dispatchEvent(new CustomEvent("leaving", { bubbles: true, detail: next }));
    goTo(next);
  } else if (signedOut) {
    if (form) keepForSignIn(form);
    signInAndReturn();
  } else if (code === "not_found" && drafts.get(location.pathname)) {
    location.reload(); // the server was restarted, and this tab still has the pasted text
  } else {
    restoreAfterSignIn();
    return;
  }
  return "leaving";
}

document.addEventListener("submit", async (event) => {
  const form = event.target, button = event.submitter;
  if (form.method !== "post") return;
  event.preventDefault();
  if (form.hasAttribute("aria-busy") || (button?.dataset.confirm && !confirm(button.dataset.confirm))) return;
  const body = new FormData(form), place = Object.assign(document.createElement("div"), { className: "answer" });
  if (button?.name) body.append(button.name, button.value);
  form.setAttribute("aria-busy", "true");
  if (body.get("file")?.size > Number(document.body.dataset.maxBytes)) {
    showFailure(place, document.body.dataset.tooLarge);
  } else if (await ask(button?.getAttribute("formaction") ?? form.action, { method: "POST", body }, place, form)) {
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

document.addEventListener("change", ({ target: input }) => {
  if (input.matches("[data-submit]") && input.files.length) input.form.requestSubmit();
});

// The other language opens at the same place, and so does a page after signing in.
document.querySelector("[data-language]").addEventListener("click", ({ currentTarget: link }) => {
  link.hash = location.hash;
});
const afterSignIn = document.querySelector(".sign-in [name=next]");
if (afterSignIn && !afterSignIn.value.includes("#")) afterSignIn.value += location.hash;

// A link to a rule opens it.
function openLinked() {
  const linked = document.getElementById(location.hash.slice(1));
  if (linked instanceof HTMLDetailsElement) linked.open = true;
}
addEventListener("hashchange", openLinked);
openLinked();
