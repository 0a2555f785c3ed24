// Zooming and panning the diagram.

import { on, one } from "./dom.js";

const viewport = one("#viewport");
const zoomed = one("#zoomed");
let zoom = 1;

function zoomTo(wanted) {
  const before = zoom;
  zoomed.style.zoom = zoom = Math.min(Math.max(wanted, 0.15), 1.5);
  const { scrollLeft, scrollTop, clientWidth, clientHeight } = viewport;
  const keepingCentre = (scrolled, size) => ((scrolled + size / 2) * zoom) / before - size / 2;
  viewport.scrollTo(keepingCentre(scrollLeft, clientWidth), keepingCentre(scrollTop, clientHeight));
}

function fitting() {
  const { width, height } = one("#diagram").style;
  return Math.min(viewport.clientWidth / parseInt(width), viewport.clientHeight / parseInt(height), 1);
}

export function reveal() {
  one(".card:has([aria-current])")?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

on("click", "[data-zoom]", ({ dataset }) => zoomTo({ in: zoom * 1.25, out: zoom / 1.25, fit: fitting() }[dataset.zoom]));

viewport?.addEventListener("wheel", (event) => {
  if (!event.ctrlKey) return;
  event.preventDefault();
  zoomTo(zoom * Math.exp(-event.deltaY / 400));
}, { passive: false });

on("pointerdown", "#viewport", (_, event) => {
  if (event.pointerType === "mouse" && !event.target.closest("a, button")) viewport.setPointerCapture(event.pointerId);
});
on("pointermove", "#viewport", (_, event) => {
  if (event.pointerType === "mouse" && viewport.hasPointerCapture(event.pointerId)) {
    viewport.scrollBy(-event.movementX, -event.movementY);
  }
});

reveal();
