// What every page does: dialogs, messages, staying up to date, and small components.

import { all, on, one } from "./dom.js";

const LIVE_MS = 1500;
const dialog = one("#dialog");
const toast = one("#toast");
let toastTimer;

export function say(message, { failed = false, stale = false } = {}) {
  toast.textContent = message;
  toast.className = failed ? "error" : "";
  if (stale) {
    const reload = Object.assign(document.createElement("button"), { textContent: "Reload" });
    reload.onclick = () => location.reload();
    toast.append(reload);
  }
  toast.hidePopover();
  toast.showPopover();
  clearTimeout(toastTimer);
  if (!stale) toastTimer = setTimeout(() => toast.hidePopover(), 2500 + 45 * message.length);
}

// Staying up to date. Morphing keeps focus and scroll; these keep what else belongs to the user.

Object.assign(Idiomorph.defaults.callbacks, {
  beforeNodeMorphed: (node) => !node.matches?.("[data-keep], input[type=search]"),
  beforeAttributeUpdated: (name, element) => {
    if (name === "value") return element.type === "hidden" || !element.matches(":focus");
    if (name === "style") return !element.matches("[data-keep-style]");
    if (name === "hidden" || name === "aria-pressed") return !element.matches("[data-view], [data-tab]");
    return name !== "open";
  },
});

function refresh() {
  if (one("[data-workflow]")) return document.dispatchEvent(new Event("refresh"));
  htmx.ajax("GET", location.href, { source: toast, target: "#page", select: "#page", swap: "morph" });
}

addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
toast.setAttribute("hx-sync", "this:queue last");
export const isBusy = () => document.hidden || dialog.open || one(".menu:popover-open, select:focus, .htmx-request") || String(getSelection());
setInterval(() => one("[data-live]") && !isBusy() && refresh(), LIVE_MS);

for (const type of ["input", "submit"]) {
  on(type, "[data-filter]", (form, event) => {
    event.preventDefault();
    const address = new URL(location);
    for (const name of ["after", "before"]) address.searchParams.delete(name);
    for (const [name, value] of new FormData(form)) address.searchParams[value ? "set" : "delete"](name, value);
    history.replaceState(null, "", address);
    refresh();
  });
}

// How the server answers an action: see `done` and `refused` in web/frame.py.

const errorSlot = (element) => one("[data-error]", element.closest("form, [data-palette]") ?? toast);

document.addEventListener("htmx:beforeSend", ({ target }) => errorSlot(target)?.setAttribute("hidden", ""));

document.addEventListener("done", ({ target, detail }) => {
  if (detail.leaving) return sessionStorage.setItem("message", detail.message);
  if (detail.message) say(detail.message);
  if (target.matches("[data-aside]")) return;
  if (target.matches("[data-resets]")) target.reset();
  dialog.close();
  refresh();
});

document.addEventListener("refused", ({ target, detail }) => {
  const slot = errorSlot(target);
  if (target.matches("[role=switch]")) target.checked = !target.checked;
  if (target.matches("[data-previews]")) one("#preview").replaceChildren();
  if (!slot || (detail.stale && !dialog.open)) return say(detail.message, { failed: true, stale: detail.stale });
  Object.assign(slot, { textContent: detail.message, hidden: false }).scrollIntoView({ block: "nearest" });
});

document.addEventListener("htmx:sendError", () => {
  say("Scrubjay is not answering. Start it again, and this page carries on.", { failed: true });
});
document.addEventListener("htmx:responseError", () => {
  say("This browser is no longer let in. Open the address that Scrubjay prints.", { failed: true });
});

if (sessionStorage.getItem("message")) say(sessionStorage.getItem("message"));
sessionStorage.removeItem("message");

// Dialogs and menus.

document.addEventListener("htmx:afterSwap", ({ target }) => {
  if (target === dialog && !dialog.open) dialog.showModal();
});
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.shouldSwap && detail.requestConfig.verb === "post" && detail.requestConfig.elt.closest("[data-closes]")) dialog.close();
});
on("click", "[data-close]", () => dialog.close());
on("mousedown", "dialog", (_, event) => event.target === dialog && !one("form", dialog) && dialog.close());
on("click", ".menu :is(a, button)", (item) => item.closest(".menu").hidePopover());

// Small components.

on("click", "[data-tab]", (tab) => {
  const tabs = tab.closest("[data-tabs]");
  for (const other of all("[data-tab]", tabs)) other.ariaPressed = other === tab;
  for (const view of all("[data-view]", tabs)) view.hidden = view.dataset.view !== tab.dataset.tab;
});

on("click", "[data-copy]", (button) => navigator.clipboard.writeText(button.dataset.copy).then(() => say("Copied.")));

on("click", "[data-drag-only]", (_, event) => {
  event.preventDefault();
  say("Drag it to your bookmarks bar.");
});

on("keydown", "[data-one-line]", (field, event) => {
  if (event.key !== "Enter" || event.shiftKey || event.defaultPrevented) return;
  event.preventDefault();
  field.dispatchEvent(new Event("change", { bubbles: true }));
});

// A file may be dropped anywhere on a page that takes one.

document.addEventListener("dragover", (event) => one(".drop, [data-drop]") && event.preventDefault());
document.addEventListener("drop", async (event) => {
  const { files } = event.dataTransfer;
  if (!files.length || !one(".drop, [data-drop]")) return;
  event.preventDefault();
  if (!dialog.open && one("[data-drop]")) {
    await htmx.ajax("GET", one("[data-drop]").dataset.drop, { target: dialog, swap: "innerHTML" });
  }
  Object.assign(one(".drop input"), { files }).dispatchEvent(new Event("change", { bubbles: true }));
});
on("change", ".drop input", (input) => (input.previousElementSibling.textContent = input.files[0]?.name ?? "Choose a file"));
