// Comparing as people mean it, where JavaScript's operators would say that "" < 5 and "10" < "9".
(() => {
  "use strict";
  const isEmpty = (value) => ["", "[]", "{}"].includes($text(value).trim());
  const folded = (value) => $text(value).toLowerCase();

  function asNumber(value) {
    if (typeof value !== "string") return typeof value === "number" || typeof value === "bigint" ? value : undefined;
    if (/^\s*-?\d+\s*$/.test(value)) return BigInt(value);
    return /^\s*[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?\s*$/i.test(value) ? +value : undefined;
  }

  // A blank on the left meets no comparison. Anything is more than a blank on the right, such as a key not yet set.
  function order(left, right) {
    [left, right] = [left, right].map((value) => (value instanceof Date ? value.toISOString() : value));
    if (isEmpty(left)) return NaN;
    if (isEmpty(right)) return 1;
    const [a, b] = [asNumber(left), asNumber(right)];
    if (a !== undefined && b !== undefined) return (a > b) - (a < b);
    if (a === b && typeof left === "string" && typeof right === "string") return (left > right) - (left < right);
    throw new Error(`${JSON.stringify(a === undefined ? left : right)} is not a number, so it cannot be compared with ${JSON.stringify(a === undefined ? right : left)}`);
  }

  const helpers = {
    isEmpty,
    contains: (whole, part) => (Array.isArray(whole) ? whole.map(folded) : folded(whole)).includes(folded(part)),
    startsWith: (whole, part) => folded(whole).startsWith(folded(part)),
    isMore: (left, right) => order(left, right) > 0,
    isAtLeast: (left, right) => order(left, right) >= 0,
    isLess: (left, right) => order(left, right) < 0,
    isAtMost: (left, right) => order(left, right) <= 0,
  };
  for (const [name, helper] of Object.entries(helpers)) if (!(name in globalThis)) globalThis[name] = helper; // a variable may have the name
})();
