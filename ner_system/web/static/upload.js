// Sends the files and folders that are chosen, or dropped on any page, to the archive; `send` is in forms.js.
"use strict";

{
  const box = document.getElementById("uploading"), limits = box.dataset;
  const [status, bar, answer, buttons] = ["[role=status]", "progress", ".answer", ".row"].map((it) => box.querySelector(it));
  const BYTES_A_REQUEST = 100 * 2 ** 20; // so that reading starts early, and a lost request costs little
  const CLUTTER = /(^|\/)(\.[^/]|~\$|__MACOSX\/|(thumbs\.db|desktop\.ini)$)/i;
  let waiting = [], sent = 0, isSending = false;

  const counted = (words) => words.replace("SENT", sent).replace("TOTAL", sent + waiting.length);
  const fits = ({ name, file }) => file.size <= Number(/\.zip$/i.test(name) ? limits.maxZipBytes : document.body.dataset.maxBytes);

  function nextGroup() {
    const group = [], most = Math.min(BYTES_A_REQUEST, Number(limits.maxZipBytes));
    let bytes = 0;
    for (const each of waiting.slice(0, Number(limits.maxFiles))) {
      bytes += fits(each) ? each.file.size : 0;
      if (group.length && bytes > most) break;
      group.push(each);
    }
    return group;
  }

  async function sendWaiting() {
    if (isSending) return;
    isSending = true;
    box.hidden = bar.hidden = false;
    buttons.hidden = true;
    answer.replaceChildren();
    let outcome;
    do {
      status.textContent = counted(limits.sent);
      if (sent) bar.value = sent / (sent + waiting.length);
      const group = nextGroup(), body = new FormData();
      body.append("form_token", document.body.dataset.formToken);
      for (const each of group) {
        if (fits(each)) body.append("file", each.file, each.name);
        else body.append("held_back", each.name);
      }
      outcome = await send(limits.address, { method: "POST", body }, answer);
      if (outcome.next) sent += waiting.splice(0, group.length).length;
    } while (outcome.next && waiting.length);
    isSending = false;
    if (outcome.next) return goTo(sent > 1 ? new URL("/archive", location) : outcome.next);
    if (outcome.signedOut) return signInAndReturn();
    stop(counted(limits.unsent));
  }

  function stop(words) {
    status.textContent = words;
    box.hidden = buttons.hidden = false;
    bar.hidden = true;
    box.querySelector("[data-again]").hidden = !waiting.length;
  }

  function add(files) {
    const wanted = files.filter(({ name }) => !CLUTTER.test(name));
    waiting.push(...wanted.sort((one, other) => one.name.localeCompare(other.name)));
    sendWaiting();
  }

  async function filesIn(entry) {
    if (entry.isFile) return [{ name: entry.fullPath.slice(1), file: await new Promise((...ends) => entry.file(...ends)) }];
    const reader = entry.createReader(), found = [];
    // A folder is listed a hundred entries at a time.
    for (let some; (some = await new Promise((...ends) => reader.readEntries(...ends))).length; ) {
      found.push(...(await Promise.all(some.map(filesIn))).flat());
    }
    return found;
  }

  async function addDropped({ items }) {
    // The items can be read only during the event.
    const dropped = [...items].filter((item) => item.kind === "file").map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
    try {
      const found = dropped.map(([entry, file]) => (entry?.isDirectory ? filesIn(entry) : { name: file.name, file }));
      add((await Promise.all(found)).flat());
    } catch {
      stop(limits.unreadable);
    }
  }

  document.addEventListener("change", ({ target: input }) => {
    if (!input.matches("[data-upload]") || !input.files.length) return;
    add([...input.files].map((file) => ({ name: file.webkitRelativePath || file.name, file })));
    input.value = "";
  });

  // A page with a box of its own, as the import of a list has, takes a single file there.
  const ownBox = document.querySelector("label.drop");
  for (const kind of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(kind, (event) => {
      const { dataTransfer } = event;
      if (!dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      const isOwn = ownBox && dataTransfer.items.length === 1;
      ownBox?.classList.toggle("over", isOwn && kind === "dragover");
      if (!isSending && buttons.hidden) box.hidden = isOwn || kind !== "dragover";
      box.classList.toggle("over", kind === "dragover");
      if (kind !== "drop") return;
      if (isOwn) ownBox.querySelector("input").files = dataTransfer.files;
      else if (limits.address) addDropped(dataTransfer);
      else stop("");
    });
  }

  box.querySelector("[data-again]").addEventListener("click", sendWaiting);
  box.querySelector("[data-dismiss]").addEventListener("click", () => {
    if (sent) return location.assign("/archive");
    box.hidden = buttons.hidden = true;
    status.textContent = answer.textContent = "";
    waiting = [];
  });
  addEventListener("beforeunload", (event) => isSending && event.preventDefault());
  addEventListener("pageshow", () => {
    box.hidden = true;
    sent = 0;
  });
}
