// The editor: saving as you go, following a run, the palette, and the keyboard.

import { reveal } from "./canvas.js";
import "./conditions.js";
import { all, fill, on, one } from "./dom.js";
import "./expressions.js";
import { isBusy } from "./frame.js";

const FOLLOW_MS = 250;
const LISTEN_MS = 3000; // for runs that start by themselves
const dialog = one("#dialog");
let followTimer;
let isUnsaved = false; // something was typed that the server has not kept yet
let wasRefused = false; // the form's last save failed
let lastEdit = null; // the field whose typing made the latest revision, and that revision
let hasAdded = false;

// Saving. The page names the revision that it shows, and the server refuses the edit if that is stale.

const revision = () => one("#toolbar").dataset.revision;

document.addEventListener("htmx:configRequest", ({ detail }) => {
  const { type, target } = detail.triggeringEvent ?? {};
  if (detail.verb === "post" || detail.elt === document.body) detail.parameters.revision = revision();
  if (one("#instance")) detail.parameters.instance = one("#instance").value;
  if (!detail.elt.matches("[data-saves]")) return;
  if (type === "input" && target.matches("textarea:focus, input:not([type]):focus")) detail.parameters.typing = "yes";
  if (lastEdit?.field === target && lastEdit.revision === revision()) detail.parameters.continues = "yes";
  isUnsaved = false;
});

document.addEventListener("htmx:afterRequest", ({ detail: { requestConfig: request, xhr } }) => {
  if (!request?.elt.matches("[data-saves]")) return;
  const field = request.triggeringEvent?.target;
  if (revision() !== request.parameters.revision) lastEdit = { field, revision: revision() };
  wasRefused = xhr.status !== 200;
  if (wasRefused || one("[data-draft]")) isUnsaved = true;
});
document.addEventListener("htmx:afterRequest", () => wasRefused && (one("#saving").textContent = "Not saved"));

// A field is read only when its request's turn comes, so an earlier answer must not redraw it meanwhile.
on("htmx:confirm", "#toolbar input", (field) => field.toggleAttribute("data-keep", true));
on("htmx:beforeSend", "#toolbar input", (field) => field.removeAttribute("data-keep"));

on("input", "[data-saves]", () => {
  isUnsaved = true;
  if (!one("[data-draft]")) one("#saving").textContent = "Editing…";
});
document.addEventListener("htmx:beforeRequest", (event) => {
  const replacesForm = event.detail.requestConfig.elt.matches("[hx-get*='/view?'], [data-adds], #duplicate-node, #history *");
  if (replacesForm && wasRefused && !confirm("Your last change was not saved. Leave it?")) event.preventDefault();
});
on("focusout", "[data-saves]", (form) => one("[data-draft]") && htmx.trigger(form, "submit"));
addEventListener("beforeunload", (event) => isUnsaved && !one("#toast button") && event.preventDefault());

// Rows of names and values: the last is always blank.

on("input", "[data-rows] > .row", (row) => {
  if (row.nextElementSibling?.matches(".row")) return;
  const blank = row.cloneNode(true);
  for (const field of all("input, textarea, select", blank)) field.value = "";
  row.after(blank);
});

on("click", "[data-remove-row]", (button) => {
  const [row, form] = [button.closest(".row"), button.form];
  row.remove();
  htmx.trigger(form, "submit");
});

// Following a run, and showing what an edit opened.

function refresh() {
  htmx.ajax("GET", `${document.body.dataset.workflow}/view`, { source: document.body, swap: "none" });
}

function follow() {
  clearTimeout(followTimer);
  if (one("[data-running]")) followTimer = setTimeout(refresh, FOLLOW_MS);
  else if (one("[data-listening]")) followTimer = setTimeout(() => (isBusy() || isUnsaved ? follow() : refresh()), LISTEN_MS);
}

document.addEventListener("refresh", refresh);
on("change", "#instance", refresh);
document.addEventListener("htmx:afterRequest", follow);
follow();

on("click", "[data-adds]", () => (hasAdded = true));
document.addEventListener("htmx:oobAfterSwap", ({ detail }) => {
  if (detail.target.id !== "panel") return;
  isUnsaved = wasRefused = false;
  reveal();
  if (hasAdded) all(".settings :is(textarea, select)").find((field) => field.checkVisibility())?.focus();
  hasAdded = false;
});

// The palette.

const choices = () => all("[data-palette] .choice:not([hidden])");

on("input", "[data-palette] input", ({ value }) => {
  const words = value.toLowerCase().split(/\s+/).filter(Boolean);
  const byName = (choice) => choice.dataset.name?.toLowerCase().startsWith(words.join(" "));
  for (const choice of all("[data-palette] .choice")) {
    choice.hidden = !words.every((word) => `${choice.textContent} ${choice.dataset.keywords ?? ""}`.toLowerCase().includes(word));
  }
  one("[data-nothing]").hidden = choices().length > 0;
  highlight(words.length ? choices().find(byName) ?? choices()[0] : null);
});

function highlight(choice) {
  one(".choice.highlighted")?.classList.remove("highlighted");
  choice?.classList.add("highlighted");
  choice?.scrollIntoView({ block: "nearest" });
}

on("keydown", "[data-palette] input", (_, event) => {
  const current = one(".choice.highlighted");
  const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (move) highlight(choices().at((choices().indexOf(current) + move) % choices().length));
  if (event.key === "Enter") current?.click();
  if (event.key === "Escape") dialog.close();
  if (move || event.key === "Enter") event.preventDefault();
});

on("click", "[data-scroll-to]", ({ dataset }) => one(`#${dataset.scrollTo}`).scrollIntoView({ block: "start" }));

// Picking a target on a picture of the page.

let pickingFor;
on("click", "[data-picks-for]", ({ dataset }) => (pickingFor = document.getElementById(dataset.picksFor)));
on("click", "[data-pick]", ({ dataset }) => {
  dialog.close();
  fill(pickingFor, dataset.pick);
});

// The keyboard.

function neighbour(step) {
  const cards = all(".card > a");
  return cards[Math.max(cards.indexOf(one(".card > [aria-current]")) + step, 0)];
}

function shortcut({ key, ctrlKey, metaKey, shiftKey, altKey, target }) {
  const isTyping = target.matches("input:not([type=checkbox]), textarea, select");
  if (altKey) return null;
  if (ctrlKey || metaKey) {
    if (key === "Enter") return one(shiftKey ? "#dry-run" : "#run");
    return key.toLowerCase() === "z" && !isTyping ? one(shiftKey ? "#redo" : "#undo") : null;
  }
  if (key === "Escape") return isTyping ? one(".card > [aria-current]") : one("#close-panel");
  if (isTyping || target.closest(".pane")) return null;
  return {
    ArrowDown: neighbour(1),
    ArrowUp: neighbour(-1),
    a: one(".card:has([aria-current]) .port"),
    d: one("#duplicate-node"),
    Delete: one("#delete-node"),
  }[key];
}

document.addEventListener("keydown", (event) => {
  if (dialog.open || one(".menu:popover-open")) return;
  const control = (event.key === "Enter" || !event.defaultPrevented) && shortcut(event);
  if (!control) return;
  event.preventDefault();
  control.focus(); // leaving a field saves it
  if (!control.matches("[aria-current]")) control.click();
});
