// The form that filters the audit trail's hits.
"use strict";

const hitFilters = document.querySelector(".hit-filters");
if (hitFilters) {
  // The report is a file without scripts, so the server writes its times in this zone.
  hitFilters.elements.zone.value = -new Date().getTimezoneOffset();
  // On a phone the fields would fill the screen.
  const isNarrow = matchMedia("(max-width: 48rem)").matches;
  hitFilters.querySelector("details").open = !isNarrow || hitFilters.querySelector("[aria-invalid]") !== null;
}
