// Runs in a page, whose canvas spares an imaging library. Redraws the writing in a picture as black on white,
// once for each style asked for, and measures its signs.
async ({ png, styles }) => {
  const bytes = Uint8Array.from(atob(png), (character) => character.charCodeAt(0));
  const bitmap = await createImageBitmap(new Blob([bytes]));
  const { width, height } = bitmap;
  const pen = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  pen.drawImage(bitmap, 0, 0);
  const image = pen.getImageData(0, 0, width, height);
  const { data } = image;

  // Ink is whatever is far from the usual colour, so light on dark needs no case of its own.
  const middle = (values) => values.sort()[values.length >> 1];
  const paper = [0, 1, 2].map((channel) => middle(data.filter((_, index) => index % 4 === channel)));
  const ink = new Float32Array(width * height).map((_, at) =>
    Math.hypot(data[at * 4] - paper[0], data[at * 4 + 1] - paper[1], data[at * 4 + 2] - paper[2]),
  );
  const strongest = () => ink.reduce((most, value) => Math.max(most, value), 0);

  function blotsOver(threshold) {
    const isSeen = new Uint8Array(ink.length);
    const blots = [];
    for (let start = 0; start < ink.length; start++) {
      if (isSeen[start] || ink[start] <= threshold) continue;
      const blot = { left: width, right: 0, top: height, bottom: 0, pixels: [start] };
      isSeen[start] = 1;
      for (const at of blot.pixels) {
        const [x, y] = [at % width, Math.floor(at / width)];
        [blot.left, blot.right] = [Math.min(blot.left, x), Math.max(blot.right, x + 1)];
        [blot.top, blot.bottom] = [Math.min(blot.top, y), Math.max(blot.bottom, y + 1)];
        for (let row = Math.max(y - 1, 0); row <= Math.min(y + 1, height - 1); row++) {
          for (let column = Math.max(x - 1, 0); column <= Math.min(x + 1, width - 1); column++) {
            const near = row * width + column;
            if (isSeen[near] || ink[near] <= threshold) continue;
            isSeen[near] = 1;
            blot.pixels.push(near);
          }
        }
      }
      blots.push(blot);
    }
    return blots;
  }

  // A border, and the page that shows behind round corners, are not writing.
  for (const { left, right, top, bottom, pixels } of blotsOver(strongest() * 0.12)) {
    const [across, down] = [(right - left) / width, (bottom - top) / height];
    const isAtEnd = top === 0 || bottom === height;
    const isBorder = across > 0.9 && (isAtEnd || (down > 0.8 && pixels.length < ink.length / 8));
    const corners = [0, width - 1, ink.length - width, ink.length - 1].filter((at) => pixels.includes(at)).length;
    const isEdge = corners > 1 || (corners === 1 && down <= 0.5);
    // Only near the rim, so that a digit which touches the border does not go with it.
    const rim = Math.max(Math.min(width, height) * 0.18, 3);
    for (const at of isBorder || isEdge ? pixels : []) {
      const [x, y] = [at % width, Math.floor(at / width)];
      if (Math.min(x, width - 1 - x, y, height - 1 - y) < rim) ink[at] = 0;
    }
  }
  const full = strongest();
  const blots = full > 30 ? blotsOver(full * 0.4) : [];
  if (!blots.length) return { pictures: [], signs: [], lines: 0, letterHeight: 0 };

  // Blots that overlap along one axis: from top to bottom they make a line, and across a line, a sign.
  function runs(members, from, to) {
    const found = [];
    let end = -1;
    for (const blot of members.toSorted((one, other) => one[from] - other[from])) {
      if (blot[from] >= end) found.push([]);
      found.at(-1).push(blot);
      end = Math.max(end, blot[to]);
    }
    return found;
  }
  const lines = runs(blots, "top", "bottom");

  // How unbroken a sign's two flanks are, from 0 to 1. A zero's are whole, whatever dot or slash is inside it.
  function wholeness(parts) {
    const [left, top] = ["left", "top"].map((side) => Math.min(...parts.map((blot) => blot[side])));
    const [right, bottom] = ["right", "bottom"].map((side) => Math.max(...parts.map((blot) => blot[side])));
    const [depth, skip] = [Math.max(Math.round((right - left) * 0.2), 1), Math.round((bottom - top) * 0.28)];
    const flank = (from) => {
      const rows = Array.from({ length: bottom - top - 2 * skip }, (_, row) => (top + skip + row) * width + from);
      const sums = rows.map((at) => ink.subarray(at, at + depth).reduce((sum, value) => sum + value, 0));
      return Math.min(...sums) / Math.max(...sums) || 0;
    };
    return Math.min(flank(left), flank(right - depth));
  }
  const signs = lines.flatMap((line) => runs(line, "left", "right")).map(wholeness);

  const least = (side) => blots.reduce((value, blot) => Math.min(value, blot[side]), Infinity) - 2;
  const most = (side) => blots.reduce((value, blot) => Math.max(value, blot[side]), 0) + 2;
  const box = [least("left"), least("top"), most("right") - least("left"), most("bottom") - least("top")];
  const heights = Uint32Array.from(blots, (blot) => blot.bottom - blot.top).sort();
  const letterHeight = Math.max(heights[Math.floor(heights.length * 0.75)], 6);
  ink.forEach((value, at) => {
    data.fill(255 - (255 * value) / full, at * 4, at * 4 + 3);
    data[at * 4 + 3] = 255;
  });
  pen.putImageData(image, 0, 0);

  const pictures = [];
  for (const [size, stretch] of styles) {
    const scale = Math.min(size / letterHeight, 4000 / Math.max(box[2], box[3]));
    const [across, down, margin] = [box[2] * scale * stretch, box[3] * scale, Math.round(size / 2)];
    const copy = new OffscreenCanvas(Math.ceil(across) + 2 * margin, Math.ceil(down) + 2 * margin);
    const copier = copy.getContext("2d", { willReadFrequently: true });
    Object.assign(copier, { fillStyle: "white", imageSmoothingQuality: "high" });
    copier.fillRect(0, 0, copy.width, copy.height);
    copier.drawImage(pen.canvas, ...box, margin, margin, across, down);
    const pixels = copier.getImageData(0, 0, copy.width, copy.height).data;
    let grey = "";
    for (let at = 0; at < pixels.length; at += 4) grey += String.fromCharCode(pixels[at]);
    pictures.push(btoa(`P5 ${copy.width} ${copy.height} 255\n${grey}`));
  }
  return { pictures, signs, lines: lines.length, letterHeight };
}
