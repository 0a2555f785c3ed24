// The condition builder: rows of field, comparison and value, which write the expression and are read back from it.

import { all, on, one } from "./dom.js";

// FIELD and VALUE stand for a row's two sides. The first form is written, and any is read.
const COMPARISONS = {
  is: ["FIELD == VALUE"],
  "is not": ["FIELD != VALUE"],
  "is more than": ["isMore(FIELD, VALUE)", "FIELD > VALUE"],
  "is at least": ["isAtLeast(FIELD, VALUE)", "FIELD >= VALUE"],
  "is less than": ["isLess(FIELD, VALUE)", "FIELD < VALUE"],
  "is at most": ["isAtMost(FIELD, VALUE)", "FIELD <= VALUE"],
  contains: ["contains(FIELD, VALUE)"],
  "does not contain": ["!contains(FIELD, VALUE)"],
  "starts with": ["startsWith(FIELD, VALUE)"],
  "is empty": ["isEmpty(FIELD)"],
  "is not empty": ["!isEmpty(FIELD)"],
  "is true": ["FIELD"],
  "is false": ["!FIELD"],
};
const FORMS = Object.entries(COMPARISONS).flatMap(([name, forms]) => forms.map((form) => [name, form]));
const PATH = String.raw`[\p{L}_$][\p{L}\p{N}_$]*(?:\??\.[\p{L}\p{N}_$]+|\[(?:\d+|'[^']*'|"[^"]*")\])*`;
const NUMBER = String.raw`-?(?:0|[1-9]\d*)(?:\.\d+)?`;
const TEXT = String.raw`"(?:[^"\\\x00-\x1f]|\\["\\nt])*"`;

const whole = (pattern) => new RegExp(`^(?:${pattern})$`, "u");
const part = (name, root) => one(`[data-part=${name}]`, root);
const expressionOf = (builder) => builder.nextElementSibling;
const knownNames = () => Object.keys(JSON.parse(one("#node-data").dataset.completions).expressions);

// A word is text, or a field of the item, unless it starts with a name that expressions know.
const OWN_NAMES = ["input", "items", "item", "outputs", "instance", "secrets", "run"];
function isKnownPath(typed) {
  const [root, ...rest] = typed.split(/[.?[]/);
  return whole(PATH).test(typed) && (OWN_NAMES.includes(root) ? rest.length > 0 : knownNames().includes(root));
}
const isLiteral = (typed) => whole(`${NUMBER}|${TEXT}|true|false|null`).test(typed);
const valueSource = (typed) => (isLiteral(typed) || isKnownPath(typed) ? typed : JSON.stringify(typed));

function fieldSource(typed) {
  if (isKnownPath(typed)) return typed;
  return whole(PATH).test(typed) ? `input.${typed}` : `input[${JSON.stringify(typed)}]`;
}

function readRow(source) {
  for (const [comparison, form] of FORMS) {
    const pattern = form.replace(/[()]/g, "\\$&").replace("FIELD", () => `(${PATH})`).replace("VALUE", () => `(${NUMBER}|${TEXT}|${PATH})`);
    const [, field, value = ""] = source.trim().match(whole(pattern)) ?? [];
    const plain = value.startsWith('"') && valueSource(JSON.parse(value).trim()) === value ? JSON.parse(value) : value;
    if (field && fieldSource(field) === field && (!value || valueSource(plain) === value)) return { field, comparison, value: plain };
  }
  return null;
}

function addRow(builder, { field = "", comparison = "is", value = "" } = {}) {
  const row = one("template", builder).content.firstElementChild.cloneNode(true);
  part("comparison", row).append(...Object.keys(COMPARISONS).map((name) => new Option(name, name, false, name === comparison)));
  part("field", row).value = field;
  part("value", row).value = value;
  part("rows", builder).append(row);
  tidy(builder);
  return row;
}

function tidy(builder) {
  const rows = all(".comparison", builder);
  for (const row of rows) part("value", row).hidden = !COMPARISONS[part("comparison", row).value][0].includes("VALUE");
  part("joiner", builder).hidden = rows.length < 2;
}

// The builder steps aside for an expression that rows cannot say.
function read(builder) {
  const source = expressionOf(builder).value.trim();
  const joiner = source.includes(" || ") ? " || " : " && ";
  const rows = source ? source.split(joiner).map(readRow) : [{}];
  builder.hidden = rows.includes(null);
  part("joiner", builder).value = joiner;
  part("rows", builder).replaceChildren();
  if (!builder.hidden) for (const row of rows) addRow(builder, row);
}

function write(builder) {
  const sources = all(".comparison", builder).flatMap((row) => {
    const [field, comparison, value] = ["field", "comparison", "value"].map((name) => part(name, row).value.trim());
    const sides = { FIELD: fieldSource(field), VALUE: valueSource(value) };
    return field ? [COMPARISONS[comparison][0].replace(/FIELD|VALUE/g, (side) => sides[side])] : [];
  });
  expressionOf(builder).value = sources.join(part("joiner", builder).value);
  tidy(builder);
}

// Before htmx hears of the change, so that it sends the new expression.
for (const type of ["input", "change"]) {
  document.addEventListener(type, ({ target }) => target.closest("[data-builder]") && write(target.closest("[data-builder]")), true);
}
// Once the focus has moved on, perhaps into a row that is about to be replaced.
on("change", "textarea.condition", (field) => setTimeout(() => {
  const builder = field.previousElementSibling;
  const controls = () => all("textarea, select, button", builder);
  const focused = controls().indexOf(document.activeElement);
  read(builder);
  if (focused >= 0) (builder.hidden ? field : controls()[focused] ?? field).focus();
}));
on("click", "[data-part=add]", (button) => part("field", addRow(button.closest("[data-builder]"))).focus());
on("click", "[data-part=remove]", (button) => {
  const builder = button.closest("[data-builder]");
  button.closest(".comparison").remove();
  builder.dispatchEvent(new Event("change", { bubbles: true }));
});

const readAll = () => all("[data-builder]").forEach(read);
document.addEventListener("htmx:oobAfterSwap", ({ detail }) => detail.target.id === "panel" && readAll());
readAll();
