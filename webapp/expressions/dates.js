// The date helpers. QuickJS knows no time zones, so `offsets` lists the zone's: [from (ms), offset (ms)], in order.
(offsetsJson) => {
  "use strict";
  const offsets = JSON.parse(offsetsJson);
  const DAY = 86400000;
  const MONTHS = "January February March April May June July August September October November December".split(" ");
  const DAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");
  const FIELD = /\[[^\]]*\]|YYYY|yyyy|YY|yy|M{1,4}|dddd|ddd|DD?|dd?|HH?|hh?|mm?|ss?|SSS|[AaZ]/g;
  const SECONDS = { ms: 0.001, millisecond: 0.001, s: 1, sec: 1, second: 1, m: 60, min: 60, minute: 60, h: 3600, hr: 3600, hour: 3600 };
  const CALENDAR = { d: [0, 1], day: [0, 1], w: [0, 7], week: [0, 7], mo: [1, 0], month: [1, 0], y: [12, 0], year: [12, 0] };

  function offsetAt(moment) {
    let low = 0, high = offsets.length;
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (offsets[middle][0] <= moment) low = middle;
      else high = middle;
    }
    return offsets[low][1];
  }

  // A wall time is a Date whose UTC fields show the zone's clock.
  const toWall = (moment) => new Date(moment + offsetAt(moment));
  function fromWall(wall) {
    const [earlier, later] = [offsetAt(wall - DAY), offsetAt(wall + DAY)];
    return offsetAt(wall - earlier) !== earlier && offsetAt(wall - later) === later ? wall - later : wall - earlier;
  }
  const pad = (number, width = 2) => String(number).padStart(width, "0");
  const monthNamed = (name) => MONTHS.findIndex((month) => name.length > 2 && month.toLowerCase().startsWith(name.toLowerCase())) + 1;
  const refuse = (text, why) => { throw new RangeError(`${JSON.stringify(text) ?? text} ${why}`); };

  function zoneOffset(zone) {
    const [, sign, hours, minutes = 0] = /([+-])(\d\d):?(\d\d)?/.exec(zone) ?? [0, "+", 0];
    return (sign === "-" ? -1 : 1) * (hours * 60 + +minutes) * 60000;
  }

  function build(text, { year, month, day, hour = 0, minute = 0, second = 0, fraction = 0, half, zone }) {
    if (isNaN(month)) month = monthNamed(month);
    if (half) hour = (hour % 12) + (/p/i.test(half) ? 12 : 0);
    if (String(year).length === 2) year = +year + (year < 69 ? 2000 : 1900);
    const wall = new Date(Date.UTC(year, month - 1, day, hour, minute, second, Math.floor(`0.${fraction}` * 1000)));
    if (wall.getUTCMonth() !== month - 1 || wall.getUTCDate() !== +day || minute > 59 || second > 59) refuse(text, "is not a date that exists");
    return zone ? wall - zoneOffset(zone) : fromWall(+wall);
  }

  const TIME = String.raw`(?:(?:T|,? +(?:at )?)(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d)(?:[.,](?<fraction>\d+))?)? ?(?<half>[ap]m)?)? ?(?<zone>Z|(?:GMT|UTC?)?[+-]\d\d:?(?:\d\d)?|GMT|UTC?)?$`;
  const SPELLINGS = [
    String.raw`(?<year>\d{4})[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)`,
    String.raw`(?:[a-z]+,? )?(?<day>\d\d?)(?:st|nd|rd|th|\.)?[ -](?<month>[a-z]+)[.,]?[ -](?<year>\d{4})`,
    String.raw`(?:[a-z]+,? )?(?<month>[a-z]+)\.? (?<day>\d\d?)(?:st|nd|rd|th)?,? (?<year>\d{4})`,
    String.raw`(?<day>\d\d?)(?<mark>[-/.])(?<month>\d\d?)\k<mark>(?<year>\d{4})`,
  ];
  let patterns;

  function guess(text) {
    patterns ??= SPELLINGS.map((date) => new RegExp(`^${date}${TIME}`, "i"));
    const parts = patterns.reduce((found, pattern) => found ?? pattern.exec(text.trim())?.groups, undefined);
    if (!parts) refuse(text, 'is not a date that can be read. Give its pattern, as in parseDate(text, "DD/MM/YY")');
    if (parts.mark && parts.mark !== "." && parts.day <= 12 && +parts.day !== +parts.month) {
      if (parts.month <= 12) refuse(text, 'could be day first or month first. Say which, as in parseDate(text, "DD/MM/YYYY")');
      [parts.day, parts.month] = [parts.month, parts.day];
    }
    return build(text, parts);
  }

  function read(text, pattern) {
    const groups = { Y: "year", y: "year", M: "month", D: "day", d: "day", H: "hour", h: "hour", m: "minute", s: "second", S: "fraction", A: "half", a: "half", Z: "zone" };
    const escape = (literal) => literal.replace(/[^\w\s]/g, "\\$&");
    const literals = pattern.split(FIELD).map(escape);
    const fields = (pattern.match(FIELD) ?? []).map((field) => {
      if (field[0] === "[") return escape(field.slice(1, -1));
      if (/^ddd/.test(field)) return "[a-z]+";
      const shape = /^MMM|^a/i.test(field) ? "[a-z]+" : field === "Z" ? "Z|[+-][\\d:]+" : `\\d{${field.length > 2 ? field.length : "1,2"}}`;
      return `(?<${groups[field[0]]}>${shape})`;
    });
    const parts = new RegExp(`^${literals.map((literal, index) => literal + (fields[index] ?? "")).join("")}$`, "i").exec(text.trim())?.groups;
    if (!parts) refuse(text, `does not fit the pattern ${pattern}`);
    const now = toWall(Date.now());
    return build(text, { year: now.getUTCFullYear(), month: parts.year ? 1 : now.getUTCMonth() + 1, day: parts.year || parts.month ? 1 : now.getUTCDate(), ...parts });
  }

  function moment(date, pattern) {
    const result = typeof date === "string" ? (pattern ? read(date, pattern) : guess(date)) : date == null ? NaN : +date;
    return Number.isFinite(result) ? result : refuse(date, "is not a date");
  }

  function formatDate(date, pattern = "YYYY-MM-DD") {
    const at = moment(date), wall = toWall(at), minutes = Math.abs(offsetAt(at)) / 60000;
    const hour = wall.getUTCHours(), month = wall.getUTCMonth();
    const numbers = { M: month + 1, D: wall.getUTCDate(), d: wall.getUTCDate(), H: hour, h: hour % 12 || 12, m: wall.getUTCMinutes(), s: wall.getUTCSeconds(), S: wall.getUTCMilliseconds() };
    return pattern.replace(FIELD, (field) => {
      if (field[0] === "[") return field.slice(1, -1);
      if (/^y/i.test(field)) return pad(wall.getUTCFullYear(), 4).slice(-field.length);
      if (/^(MMM|ddd)/.test(field)) return (field[0] === "M" ? MONTHS[month] : DAYS[wall.getUTCDay()]).slice(0, field.length === 3 ? 3 : undefined);
      if (field === "Z") return `${offsetAt(at) < 0 ? "-" : "+"}${pad(Math.floor(minutes / 60))}:${pad(minutes % 60)}`;
      if (field === "A" || field === "a") return (hour < 12 ? "am" : "pm")[field === "A" ? "toUpperCase" : "toLowerCase"]();
      return pad(numbers[field[0]], field.length);
    });
  }

  function shift(at, amount, unitText) {
    const lower = unitText.toLowerCase(), unit = lower.length > 2 ? lower.replace(/s$/, "") : lower;
    if (unit in SECONDS) return at + amount * SECONDS[unit] * 1000;
    const [months, days] = CALENDAR[unit] ?? refuse(unitText, "is not a unit of time");
    const wall = toWall(at), day = wall.getUTCDate();
    wall.setUTCMonth(wall.getUTCMonth() + amount * months);
    if (wall.getUTCDate() !== day) wall.setUTCDate(0); // 31 January and a month is the end of February
    return fromWall(+wall + amount * days * DAY);
  }

  function addTime(date, amount, unit) {
    if (amount !== null && amount !== "" && Number.isFinite(+amount)) return new Date(shift(moment(date), +amount, unit ?? "s"));
    if (!/^\s*[+-]?(\d+(\.\d+)?\s*[a-z]+\s*)+$/i.test(amount)) refuse(amount, "is not a duration such as 15m or -7d");
    const sign = amount.includes("-") ? -1 : 1;
    return new Date([...amount.matchAll(/([\d.]+)\s*([a-z]+)/gi)].reduce((at, [, count, name]) => shift(at, sign * count, name), moment(date)));
  }

  const helpers = { formatDate, addTime, today: () => formatDate(Date.now()), parseDate: (text, pattern) => new Date(moment(text, pattern)) };
  for (const [name, helper] of Object.entries(helpers)) if (!(name in globalThis)) globalThis[name] = helper; // a variable may have the name
};
