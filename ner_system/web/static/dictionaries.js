// The dictionaries' pages.
"use strict";

// After Back, an entry's form shows what was typed together with the version that it was typed over.
// The browser alone would restore the text beside a fresh version, and saving would undo another's edit.
for (const form of document.querySelectorAll("form[data-remember]")) {
  const fields = [...form.elements].filter((field) => field.name && field.name !== "form_token");
  const property = (field) => (field.type === "checkbox" ? "checked" : "value");
  const key = `typed:${location.pathname}`, forget = () => sessionStorage.removeItem(key);
  const typed = JSON.parse(sessionStorage.getItem(key));
  if (typed && performance.getEntriesByType("navigation")[0]?.type === "back_forward") {
    for (const field of fields) if (field.name in typed) field[property(field)] = typed[field.name];
  } else {
    forget();
  }
  const remember = () => {
    const pairs = fields.map((field) => [field.name, field[property(field)]]);
    sessionStorage.setItem(key, JSON.stringify(Object.fromEntries(pairs)));
  };
  form.addEventListener("input", remember);
  form.addEventListener("submit", forget);
  form.addEventListener("answered", remember); // it was not saved
}

// An import follows its preview, so a changed column must be previewed first.
document.querySelector("#columns form")?.addEventListener("input", () => {
  document.getElementById("import")?.setAttribute("disabled", "");
  document.getElementById("outdated")?.removeAttribute("hidden");
});

// The browser's own file control is in the browser's language, so the page names the chosen file itself.
const chosenFile = document.getElementById("chosen-file");
if (chosenFile) {
  const input = chosenFile.parentElement.querySelector("input");
  const show = () => (chosenFile.textContent = input.files[0]?.name ?? "");
  for (const kind of ["change", "drop", "pageshow"]) addEventListener(kind, show);
}
