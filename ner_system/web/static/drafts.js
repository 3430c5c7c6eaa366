// Keeps what was typed in this tab, so that it outlasts a language switch, a restart or a new sign-in.
"use strict";

const drafts = {
  key: (name) => `draft:${document.body.dataset.account}:${name}`,
  get: (name) => sessionStorage.getItem(drafts.key(name)),
  set(name, text) {
    sessionStorage.removeItem(drafts.key(name));
    try {
      if (text) sessionStorage.setItem(drafts.key(name), text);
    } catch {
      // Longer than the browser stores. The form still has it.
    }
  },
};

const typedFields = (form) =>
  [...form.elements].filter((field) => field.name && field.name !== "form_token" && !["file", "password", "submit"].includes(field.type));
const typedProperty = (field) => (field.type === "checkbox" ? "checked" : "value");
const formsTo = (action) => [...document.forms].filter((form) => form.getAttribute("action") === action);

// Hidden fields too: an entry's version must stay the one that she typed over.
function keepForSignIn(form) {
  const action = form.getAttribute("action"), values = typedFields(form).map((field) => [field.name, field[typedProperty(field)]]);
  drafts.set("form", JSON.stringify({ page: location.pathname, action, place: formsTo(action).indexOf(form), values }));
}

// Called again when an answer brings forms into the page.
function restoreAfterSignIn() {
  const kept = JSON.parse(drafts.get("form"));
  const form = kept?.page === location.pathname && formsTo(kept.action)[kept.place];
  if (!form) return;
  drafts.set("form", "");
  typedFields(form).forEach((field, at) => {
    const [name, value] = kept.values[at] ?? [];
    if (name === field.name && (field.type !== "checkbox" || name !== "key")) field[typedProperty(field)] = value;
  });
  form.closest("details")?.setAttribute("open", "");
}

for (const box of document.querySelectorAll("[data-draft]")) {
  box.value ||= drafts.get("text") ?? "";
  box.addEventListener("input", () => drafts.set("text", box.value));
}

// The server holds a pasted text in memory only, so the tab keeps it under the document's address.
document.addEventListener("leaving", ({ target: form, detail: next }) => {
  const box = form.querySelector("[data-draft], [data-reopen]");
  if (box) {
    drafts.set("draft" in box.dataset ? "text" : location.pathname, "");
    drafts.set(next.pathname, box.value);
    if ("reopen" in box.dataset) next.hash = location.hash;
  }
  if (form.matches(".close")) drafts.set(form.getAttribute("action").replace(/\/close$/, ""), "");
  if (form.matches(".sign-out")) sessionStorage.clear();
});

addEventListener("DOMContentLoaded", () => {
  restoreAfterSignIn();
  const box = document.querySelector("[data-reopen]");
  if (box && (box.value = drafts.get(location.pathname) ?? "")) {
    document.querySelector("main > [role=alert]").remove();
    box.form.requestSubmit();
  }
});
