// Shows every time in the viewer's zone, those in answers that arrive later too.
"use strict";

function showLocalTimes() {
  for (const time of document.querySelectorAll("time[datetime]:not([title])")) {
    const moment = new Date(time.dateTime);
    if (isNaN(moment)) continue;
    const local = new Date(moment - moment.getTimezoneOffset() * 60_000);
    time.title = time.textContent;
    time.textContent = local.toISOString().slice(0, 16).replace("T", " ");
  }
}
new MutationObserver(showLocalTimes).observe(document.body, { childList: true, subtree: true });
showLocalTimes();
