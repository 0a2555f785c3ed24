// Runs first in every sandbox. It keeps values exact on their way in and out, and evaluates a whole column at once.
(() => {
  "use strict";
  const { parse, stringify, rawJSON } = JSON;
  const global = globalThis;
  const { Promise } = global;
  delete global.Promise; // nothing can be awaited, and its constructor swallows the error that ends an endless loop
  const bigFloats = new Set(); // came in as floats, so nothing was lost by rounding them
  const isUnsafe = (number) => Math.abs(number) > Number.MAX_SAFE_INTEGER && Math.abs(number) < 1e21;

  function revive(key, value, { source }) {
    if (typeof value !== "number" || Math.abs(value) <= Number.MAX_SAFE_INTEGER) return value;
    if (/^-?\d+$/.test(source)) return BigInt(source);
    bigFloats.add(value);
    return value;
  }

  function check(key, value) {
    if (typeof value !== "number") return value;
    if (!Number.isFinite(value)) throw new RangeError(`${key ? `“${key}”` : "the result"} is ${value}, which JSON cannot hold`);
    if (!isUnsafe(value)) return value;
    if (bigFloats.has(value)) return rawJSON(value.toExponential());
    throw new RangeError(`${value} is past 2^53 and may have been rounded. Calculate with BigInt(…) to keep it exact`);
  }

  // JSON for a result, or a primitive that prints as its JSON.
  function write(result) {
    if (typeof result === "boolean" || (typeof result === "number" && result < 9e15 && result > -9e15)) return result;
    if (result instanceof Promise) throw new TypeError("the result is a Promise, and nothing can be awaited here");
    const quick = stringify(result);
    // NaN shows as null, a rounded integer as many digits, and half a character as an escape.
    if (!/null|\d{16}|\\ud/.test(quick)) return quick;
    return stringify(result, check).replace(/\\\\|\\ud[89a-f]../g, (escape) => (escape.length > 2 ? "\ufffd" : escape));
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
  function bindMember([space, member], read) {
    Object.defineProperty((global[space] ??= {}), member, { get: read, enumerable: true, configurable: true });
  }

  // `pools` keeps each name's values between calls, so that what has not changed is not sent again.
  return (script, pools = {}) => (text, hasBigNumbers) => {
    const [count, spaces, columns] = hasBigNumbers ? parse(text, revive) : parse(text);
    const varying = [];
    let row = 0;
    for (const space of spaces) global[space] = {};
    for (const [name, pool, picks, faults] of columns) {
      const values = (pools[name] = pool ?? pools[name]);
      const read = () => {
        const pick = picks === null ? row : picks === 0 ? 0 : picks[row];
        if (faults !== null && pick in faults) throw new Error(faults[pick]);
        return values[pick];
      };
      if (name.length > 1) bindMember(name, read);
      else if (picks === 0) global[name[0]] = values[0];
      else varying.push([name[0], picks === null ? values : picks.map((pick) => values[pick])]);
    }

    const results = new Array(count), missing = [], errors = [];
    for (; row < count; row++) {
      for (let index = 0; index < varying.length; index++) global[varying[index][0]] = varying[index][1][row];
      try {
        // Written at once, as the next row may change an object that both can reach.
        const written = write(script());
        if (written === undefined) missing.push(row);
        results[row] = written ?? 0;
      } catch (error) {
        errors.push([row, ...describe(error)]);
        results[row] = 0;
      }
    }
    for (const [name] of columns) global[name[0]] = undefined; // `stored` and `item` mean nothing to the next script
    return `[[${results.join()}],${stringify(missing)},${stringify(errors)}]`;
  };
})();
