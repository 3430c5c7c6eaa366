// After Back, an entry's form shows what was typed together with the version that it was typed over.
// The browser alone would restore the text beside a fresh version, and saving would undo another's edit.
"use strict";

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
