// Runs in a page: finds what a target names, and names what is there. `purpose` is read, value, click, type or see.
(() => {
  const CONTROLS = `a[href], button, input, select, textarea, summary, [contenteditable=""], [contenteditable=true],
    [onclick], [role=button], [role=link], [role=tab], [role^=menuitem], [role=option], [role=checkbox], [role=switch]`;
  const PICTURES = "canvas, img, video, svg";
  const DECORATIONS = "br, hr, i:empty, svg, script, style, template, [aria-hidden=true]";
  const LONGEST_NAME = 200;

  const roots = [document];
  const everything = [];
  for (const root of roots) {
    for (const element of root.querySelectorAll("*")) {
      everything.push(element);
      if (element.shadowRoot) roots.push(element.shadowRoot);
    }
  }
  const isShown = (element) => element.checkVisibility({ visibilityProperty: true });
  const shown = everything.filter(isShown);

  const tidy = (text) => (text ?? "").replace(/\s+/g, " ").trim();
  // Case, and the colons, stars and emoji around a name, do not count.
  const keyOf = (text) => tidy(text).toLowerCase().replace(/^[^\p{L}\p{N}]+|[^\p{L}\p{N}]+$/gu, "") || tidy(text);
  const isButtonInput = (element) => element.matches("input[type=submit], input[type=button], input[type=reset]");
  const isField = (element) =>
    element.isContentEditable || (element.matches("input, textarea, select") && !isButtonInput(element));
  const unique = (list) => [...new Set(list)];
  const innermost = (elements) => {
    const outer = new Set();
    for (let element of elements) while ((element = element.parentElement) && !outer.has(element)) outer.add(element);
    return elements.filter((element) => !outer.has(element));
  };

  function textOf(node) {
    if (node.nodeType === Node.TEXT_NODE) return node.data;
    if (node.matches("select")) return [...node.selectedOptions].map((option) => option.label).join(", ");
    if (node.matches("input[type=password], canvas, video")) return "";
    if (node.matches("input[type=checkbox], input[type=radio]")) return String(node.checked);
    if (node.matches("input, textarea, progress, meter")) return String(node.value);
    const parts = node.shadowRoot ? [...node.shadowRoot.children].filter(isShown).map(textOf) : [];
    return [...parts, node.innerText ?? node.textContent].join(" ");
  }

  function labelsOf(element) {
    const ids = element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
    const withoutControl = (label) => [...label.childNodes].filter((node) => !node.contains(element));
    return [
      ids.map((id) => element.getRootNode().getElementById(id)?.textContent ?? "").join(" "),
      ...[...(element.labels ?? [])].map((label) => withoutControl(label).map((node) => node.textContent).join("")),
      ...["aria-label", "placeholder", "alt", "title"].map((name) => element.getAttribute(name)),
    ].map(tidy).filter(Boolean);
  }

  function ownTexts(element) {
    if (isButtonInput(element)) return [element.value];
    if (element.matches("input, textarea, select") || element.textContent.length > LONGEST_NAME * 10) return [];
    const box = element.getBoundingClientRect();
    return box.width > 1 && box.height > 1 ? [tidy(element.innerText ?? element.textContent)] : [];
  }

  function indexBy(namesOf) {
    const index = new Map();
    for (const element of shown) {
      for (const name of namesOf(element)) {
        if (!name || name.length > LONGEST_NAME) continue;
        if (!index.has(keyOf(name))) index.set(keyOf(name), []);
        index.get(keyOf(name)).push({ element, name });
      }
    }
    return index;
  }
  const labels = indexBy(labelsOf);
  const texts = indexBy(ownTexts);

  function lookUp(index, target, isSuited = () => true) {
    // “-5” is not “+5”, and “#total” is not “Total”.
    const signed = /^[#.[]|\d/.test(target);
    const signs = (text) => text.replace(/[^-+−#.[]/g, "");
    const found = (index.get(keyOf(target)) ?? []).filter(
      ({ element, name }) => isSuited(element) && (!signed || signs(name) === signs(target)),
    );
    const exact = found.filter(({ name }) => name === tidy(target));
    return unique((exact.length ? exact : found).map(({ element }) => element));
  }

  const selections = new Map();
  function selected(target) {
    try {
      if (!selections.has(target)) selections.set(target, roots.flatMap((root) => [...root.querySelectorAll(target)]));
      return selections.get(target);
    } catch {
      return [];
    }
  }

  // What a caption stands for: “Next Cycle” names the readout beside it.
  function beside(caption, purpose) {
    const holdsPlaceholder = /(?:[-–—…_]|\.\.)\P{L}*$/u.test(textOf(caption)); // as in “Next Cycle --:--”
    if (holdsPlaceholder || caption.closest(CONTROLS)) return caption;
    const counts = (node) =>
      node.nodeType === Node.TEXT_NODE
        ? keyOf(node.data).replace(/^:$/, "")
        : node.nodeType === Node.ELEMENT_NODE && !node.matches(DECORATIONS);
    const partsOf = (element) => [...(element.parentNode?.childNodes ?? [])].filter(counts);
    // What follows its words inside it is a picture, or a readout that is still empty.
    const inside = [...caption.childNodes].filter(counts);
    if (inside.length > 1 && !textOf(inside.at(-1)).trim()) return inside.at(-1);
    let whole = caption;
    while (whole.parentElement && partsOf(whole).length === 1) whole = whole.parentElement;
    const parts = partsOf(whole);
    const next = parts[parts.indexOf(whole) + 1];
    if (next?.matches?.("th, dt")) return caption;
    if (purpose !== "read") return next ?? (parts.length === 2 ? parts[0] : caption);
    const isPair = parts.length === 2 && !whole.matches("body > *, h1, h2, p, li");
    return next && (isPair || whole.matches("dt, th, td, label") || /:\s*$/.test(textOf(whole))) ? next : caption;
  }

  function matching(target, purpose) {
    const named = () => {
      const labelled = lookUp(labels, target);
      const written = innermost(lookUp(texts, target));
      if (purpose === "type") {
        const fieldsIn = (node) => (node.matches ? [node, ...node.querySelectorAll("*")].filter(isField) : []);
        const fields = lookUp(labels, target, isField);
        return fields.length ? fields : written.flatMap((one) => fieldsIn(beside(one, purpose))).filter(isShown);
      }
      const controlOf = (element) => element.closest(CONTROLS);
      const wholes = unique(written.map((element) => controlOf(element) ?? element));
      if (purpose === "click") {
        const controls = unique([labels, texts].flatMap((index) => lookUp(index, target, controlOf)).map(controlOf));
        return [controls, labelled, wholes].find((list) => list.length) ?? [];
      }
      if (labelled.length) return innermost(labelled);
      const holdsValue = /^\P{L}*\d|:\P{L}*\d/u.test(target); // and so is no caption
      return purpose === "see" || holdsValue ? wholes : unique(wholes.map((one) => beside(one, purpose)));
    };
    const bySelector = () => selected(target).filter(isShown);
    // Part of a text is enough to read it, but not to act on it: “Delete” must not find “Delete account”.
    const partly = () => {
      if (purpose === "click" || purpose === "type") return [];
      const words = (text) => ` ${text.replace(/[^\p{L}\p{N}]+/gu, " ")} `;
      const keys = [...texts.keys()].filter((key) => words(key).includes(words(keyOf(target))));
      return innermost(keys.flatMap((key) => texts.get(key).map(({ element }) => element)));
    };
    const isSelector = /^[#.[][\w-]/.test(target) || /^[a-z][\w-]*([#.[]\w|:[a-z]| > )/.test(target);
    const isWord = /^\p{Lu}/u.test(target); // “Time” and “Summary”, which a selector would take for tags
    for (const way of isSelector ? [bySelector, named] : isWord ? [named, partly] : [named, bySelector, partly]) {
      const found = way();
      if (found.length) return found;
    }
    return [];
  }

  function* selectorsFor(element) {
    const isSteady = (name) => name && !/\d{3}|^:|^_r_/.test(name); // unlike one that a framework made up
    const tag = CSS.escape(element.localName);
    if (isSteady(element.id)) yield `#${CSS.escape(element.id)}`;
    for (const name of ["data-testid", "name"]) {
      if (element.getAttribute(name)) yield `${tag}[${name}="${CSS.escape(element.getAttribute(name))}"]`;
    }
    for (const name of [...element.classList].filter(isSteady).slice(0, 3)) yield `${tag}.${CSS.escape(name)}`;
    let path = "";
    for (let step = element; step; step = step.parentElement) {
      if (path && isSteady(step.id)) yield `#${CSS.escape(step.id)} > ${path}`;
      const alike = [...step.parentNode.children].filter((other) => other.localName === step.localName);
      const place = alike.length > 1 ? `:nth-of-type(${alike.indexOf(step) + 1})` : "";
      path = CSS.escape(step.localName) + place + (path && ` > ${path}`);
      if (!step.parentElement || step.matches("body, main, header, footer, nav, table, form")) yield path;
    }
  }

  // A target for this element alone, whatever the node. A value's own text would not do, as it changes.
  function nameOf(element) {
    const purposes = ["read", "value", "click", "see", ...(isField(element) ? ["type"] : [])];
    const fits = (target, purpose) => {
      const found = matching(target, purpose);
      return found.length === 1 && found[0] === element;
    };
    const own = element.matches(CONTROLS) ? ownTexts(element).filter((text) => !/\d/.test(text)) : [];
    for (const name of [...labelsOf(element), ...own]) {
      if (name && name.length <= 60 && !name.includes("{{") && purposes.every((one) => fits(name, one))) return name;
    }
    for (const selector of selectorsFor(element)) {
      const second = selected(selector).find((other) => other !== element && isShown(other));
      if (!second && fits(selector, "see")) return selector;
    }
    return null;
  }

  const elementOf = (node) => (node.matches ? node : node.parentElement);
  const invitesClicks = (element) => element.matches(CONTROLS) || getComputedStyle(element).cursor === "pointer";

  return {
    find({ target, purpose }) {
      const found = matching(target, purpose);
      const [node] = found;
      if (found.length === 1) {
        const text = textOf(node).trim();
        const facts = {
          count: 1,
          text,
          isPicture: !text && elementOf(node).matches(PICTURES),
          holdsPicture: !text && Boolean(elementOf(node).querySelector("canvas, img")),
          isBusy: node.complete === false || Boolean(elementOf(node).closest("[aria-busy=true]")),
          isPlainText: keyOf(text) === keyOf(target) && !invitesClicks(elementOf(node)),
          isChoice: elementOf(node).matches("select"),
          language: (elementOf(node).closest("[lang]")?.getAttribute("lang") ?? "").split("-")[0].toLowerCase(),
        };
        return { element: elementOf(node), facts };
      }
      const suited = { click: (element) => element.matches(CONTROLS), type: isField }[purpose] ?? (() => true);
      const names = [...labels.values(), ...texts.values()].flat().filter(({ element }) => suited(element));
      const ids = shown.filter((element) => element.id && suited(element)).map((element) => `#${element.id}`);
      const facts = {
        count: found.length,
        matches: found.slice(0, 5).map((one) => [nameOf(elementOf(one)) ?? "", tidy(textOf(one))]),
        names: unique([...names.map(({ name }) => name).filter((name) => name.length <= 60), ...ids]).slice(0, 3000),
        isHidden: /^[#.[]/.test(target) && selected(target).length > 0,
        asksForPassword: shown.some((element) => element.matches("input[type=password]")),
      };
      return { facts };
    },

    spots({ width, height, most }) {
      const hasText = (element) => [...element.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
      const spots = [];
      for (const element of shown) {
        if (spots.length === most) break;
        if (element.parentElement?.closest(`${CONTROLS}, ${PICTURES}`)) continue;
        if (!element.matches(`${CONTROLS}, ${PICTURES}`) && !hasText(element)) continue;
        const box = element.getBoundingClientRect();
        const [x, y] = [Math.max(box.left + scrollX, 0), Math.max(box.top + scrollY, 0)];
        const size = [Math.min(box.right + scrollX, width) - x, Math.min(box.bottom + scrollY, height) - y];
        const target = size.every((length) => length > 2) && nameOf(element);
        if (target) spots.push([...[x, y, ...size].map(Math.floor), target, tidy(textOf(element))]);
      }
      return spots;
    },
  };
})()
