// Runs first in every sandbox. It keeps values exact on their way in and out, and evaluates a whole column at once.
(() => {
  "use strict";
  const { parse, stringify, rawJSON } = JSON;
  const global = globalThis;
  const { Map, Promise } = global; // a variable may take their names
  delete global.Promise; // nothing can be awaited, and its constructor swallows the error that ends an endless loop
  const bigFloats = new Set(); // came in as floats, so nothing was lost by rounding them
  const SMALL = 2e9; // QuickJS compares far quicker with a bound that fits in 32 bits
  const isUnsafe = (number) => Math.abs(number) > Number.MAX_SAFE_INTEGER && Math.abs(number) < 1e21;

  function revive(key, value, { source }) {
    if (typeof value !== "number" || Math.abs(value) <= Number.MAX_SAFE_INTEGER) return value;
    if (/^-?\d+$/.test(source)) return BigInt(source);
    bigFloats.add(value);
    return value;
  }

  function check(key, value) {
    if (typeof value !== "number" || (value < SMALL && value > -SMALL)) return value;
    if (!Number.isFinite(value)) throw new RangeError(`${key ? `“${key}”` : "the result"} is ${value}, which JSON cannot hold`);
    if (!isUnsafe(value)) return value;
    if (bigFloats.has(value)) return rawJSON(value.toExponential());
    throw new RangeError(`${value} is past 2^53 and may have been rounded. Calculate with BigInt(…) to keep it exact`);
  }

  function write(result) {
    if (result instanceof Promise) throw new TypeError("the result is a Promise, and nothing can be awaited here");
    const text = stringify(result, check);
    if (!text?.includes("\\ud")) return text; // which is how half a character shows
    return text.replace(/\\\\|\\ud[89a-f]../g, (escape) => (escape.length > 2 ? "\ufffd" : escape));
  }

  BigInt.prototype.toJSON = function () { return rawJSON(this.toString()); };
  // They would otherwise leave as {}, and lose what they hold without a word.
  Set.prototype.toJSON = function () { return [...this]; };
  Map.prototype.toJSON = function () { return Object.fromEntries(this); };
  JSON.parse = (text, reviver) =>
    !/\d{16}/.test(text) ? parse(text, reviver) : parse(text, function (key, value, context) {
      const exact = revive(key, value, context);
      return reviver ? reviver.call(this, key, exact, context) : exact;
    });

  const extreme = (wins, none) => (...values) => {
    let best = none;
    for (const value of values.flatMap((value) => (typeof value === "object" && value?.[Symbol.iterator] ? [...value] : value))) {
      const number = typeof value === "bigint" ? value : Number(value);
      if (number !== number) return NaN;
      if (wins(number, best)) best = number;
    }
    return best;
  };
  const whole = (round) => (value) => (typeof value === "bigint" ? value : round(value));
  Object.assign(global, {
    abs: (value) => (typeof value === "bigint" ? (value < 0 ? -value : value) : Math.abs(value)),
    min: extreme((a, b) => a < b, Infinity),
    max: extreme((a, b) => a > b, -Infinity),
    round: whole(Math.round),
    floor: whole(Math.floor),
    ceil: whole(Math.ceil),
    $text: (value) => (value == null ? "" : typeof value === "object" ? stringify(value) : String(value)),
  });

  function describe(error) {
    if (!(error instanceof Error)) return [String(error?.message ?? error).toWellFormed(), ""];
    return [`${error.name === "Error" ? "" : `${error.name}: `}${error.message}`.toWellFormed(), error.stack ?? ""];
  }

  // Gives `outputs.x` and `secrets.X` a getter, so that a fault in one counts only if it is read.
  function bindMember(space, member, pick, { values, faults }) {
    const get = () => {
      if (faults.has(pick())) throw new Error(faults.get(pick()));
      return values[pick()];
    };
    Object.defineProperty(space, member, { get, enumerable: true, configurable: true });
  }

  function unpack(values, gaps) {
    for (const [place] of gaps) values[place] = undefined;
    return { values, faults: new Map(gaps.filter(([, fault]) => fault !== null)) };
  }

  // `pools` keeps each name's values between calls, so that what has not changed is not sent again.
  return (script, pools = {}) => (text, hasBigNumbers) => {
    const [count, spaces, columns] = hasBigNumbers ? parse(text, revive) : parse(text);
    // Where each row has a value of its own. An object that came field by field is one object, refilled for each row.
    const holders = [], fields = [], lists = [], refilled = new Map();
    let row = 0;
    for (const space of spaces) global[space] = {};
    for (const [path, picks, values, gaps] of columns) {
      const [name, field] = path, pool = values ? (pools[path] = unpack(values, gaps)) : pools[path];
      if (spaces.includes(name)) bindMember(global[name], field, () => (picks === 0 ? 0 : picks[row]), pool);
      else if (picks === 0) global[name] = pool.values[0];
      else {
        if (field !== undefined && !refilled.has(name)) refilled.set(name, (global[name] = { __proto__: null }));
        for (const [place] of gaps) values[place] = {}[field]; // what an object of its own would inherit
        holders.push(refilled.get(name) ?? global);
        fields.push(field ?? name);
        lists.push(values);
      }
    }

    const results = [], missing = [], errors = [], width = lists.length;
    for (; row < count; row++) {
      for (let index = 0; index < width; index++) holders[index][fields[index]] = lists[index][row];
      try {
        const result = script();
        const printsAsJson = typeof result === "boolean" || (typeof result === "number" && result < SMALL && result > -SMALL);
        // Written at once, as the next row may change an object that both can reach.
        const written = printsAsJson ? result : write(result);
        if (written === undefined) missing.push(row);
        results[row] = written ?? 0;
      } catch (error) {
        errors.push([row, ...describe(error)]);
        results[row] = 0;
      }
    }
    for (const [[name]] of columns) global[name] = undefined; // `stored` and `item` mean nothing to the next script
    return `[[${results.join()}],${stringify(missing)},${stringify(errors)}]`;
  };
})();
