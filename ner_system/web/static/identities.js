// A company's page shows at once, and its facts follow.
"use strict";

document.querySelectorAll("[data-load]").forEach(async (place) => {
  const { signedOut } = await send(place.dataset.load, {}, place);
  if (signedOut) signInAndReturn();
  // The facts have pushed down the section that the address names.
  if (location.hash) document.getElementById(location.hash.slice(1))?.scrollIntoView();
});
