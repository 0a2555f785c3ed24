// Help with expressions: inserting a field by a click, and completing names as they are typed.

import { all, on, one, typeInto } from "./dom.js";
import { say } from "./frame.js";

const MOST_SHOWN = 8;
const list = Object.assign(document.createElement("ul"), { id: "completions", role: "listbox", ariaLabel: "Suggestions" });
let lastField = null;
let offer = null; // the field that the list is open for, and where the text that it would replace starts

function isInExpression(field) {
  const before = field.value.slice(0, field.selectionStart);
  const kind = field.dataset.expression;
  return kind === "bare" || (kind === "braces" && before.lastIndexOf("{{") > before.lastIndexOf("}}"));
}

// Click to insert.

on("focusin", "[data-expression]", (field) => (lastField = field));
on("mousedown", "[data-insert]", (_, event) => event.preventDefault()); // the caret stays where it is

on("click", "[data-insert]", ({ dataset }) => {
  const shown = all("[data-expression]").filter((field) => field.checkVisibility());
  const field = shown.includes(lastField) ? lastField : shown.find((field) => !field.value);
  if (!field) return say("Click in a setting first, and then on the field to put there.");
  typeInto(field, isInExpression(field) ? dataset.insert : `{{ ${dataset.insert} }}`);
  close();
});

// Completion.

function candidates(field) {
  const known = JSON.parse(one("#node-data").dataset.completions);
  const before = field.value.slice(0, field.selectionStart);
  if (!isInExpression(field)) return { typed: before, names: Object.entries(known[field.dataset.suggest] ?? {}) };
  const typed = before.match(/[\p{L}\p{N}_$.]*$/u)[0];
  const wantsAny = /\{\{\s*$/.test(before) || (field.dataset.part === "field" && !before);
  return { typed, names: typed.length > 1 || wantsAny ? Object.entries(known.expressions) : [] };
}

function open(field) {
  const { typed, names } = candidates(field);
  const wanted = typed.toLowerCase();
  const matches = names.filter(([name]) => name !== typed && `.${name.toLowerCase()}`.includes(`.${wanted}`));
  if (!matches.length || field.selectionStart !== field.selectionEnd) return close();
  list.replaceChildren(...matches.slice(0, MOST_SHOWN).map(option));
  field.closest(".field").append(list);
  list.style.top = 0;
  list.style.top = `${field.getBoundingClientRect().bottom - list.getBoundingClientRect().top + 4}px`;
  offer = { field, start: field.selectionStart - typed.length };
}

function option([name, hint], index) {
  const item = Object.assign(document.createElement("li"), { id: `completion-${index}`, role: "option" });
  item.dataset.name = name;
  item.append(name, Object.assign(document.createElement("span"), { textContent: hint }));
  return item;
}

function close() {
  offer?.field.removeAttribute("aria-activedescendant");
  offer = null;
  list.remove();
}

function accept({ dataset }) {
  const { field, start } = offer;
  const isOpen = field.dataset.expression === "braces" && isInExpression(field) && !field.value.includes("}}", start);
  typeInto(field, dataset.name + (isOpen ? " }}" : ""), start);
  if (isOpen && dataset.name.endsWith("(")) field.selectionEnd -= 3;
  close();
}

const COMPLETED = "[data-expression], [data-suggest]";
on("input", COMPLETED, (field) => field.matches(":focus") && open(field));
on("click", COMPLETED, (field) => field.value || open(field));
on("focusout", COMPLETED, close);
on("mousedown", "#completions li", (item, event) => {
  event.preventDefault();
  accept(item);
});

// Before the page's other keys, some of which it takes while it is open.
document.addEventListener("keydown", (event) => {
  if (!offer) return;
  const [items, current] = [[...list.children], one("[aria-selected=true]", list)];
  const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (move) {
    const next = items.at((items.indexOf(current) + move) % items.length);
    for (const item of items) item.ariaSelected = item === next;
    offer.field.setAttribute("aria-activedescendant", next.id);
  } else if (current && ["Enter", "Tab"].includes(event.key)) accept(current);
  else if (event.key === "Escape") close();
  else return event.key === "Enter" && close();
  event.preventDefault();
  event.stopPropagation();
}, true);
