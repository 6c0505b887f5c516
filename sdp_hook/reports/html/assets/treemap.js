const HEADER = 20; // pixels above a folder's contents
const SMALLEST_CELL = 170; // square pixels; smaller neighbours share one cell
const HINT =
  "Choose a folder to zoom in, or a file for its reasons. A folder too small to open shows its share of risky lines.";

/** A node is a file, or has `children`. Either way `worst` is its riskiest file. */
function group(name, children) {
  children.sort((a, b) => b.size - a.size);
  const total = (key) => children.reduce((sum, child) => sum + child[key], 0);
  const worst = children.map((child) => child.worst).reduce((a, b) => (b.risk > a.risk ? b : a));
  return {
    name,
    children,
    worst,
    size: total("size"),
    count: total("count"),
    high: total("high"),
    medium: total("medium"),
  };
}

function leaf(name, file) {
  const size = file.lines || 1;
  return { name, worst: file, size, count: 1, high: 0, medium: 0, [file.level]: size };
}

function folderTree(name, members, start = 0) {
  const [leaves, folders] = [[], new Map()];
  for (const file of members) {
    const part = file.path.slice(start, file.path.indexOf("/", start) + 1 || undefined);
    if (!part.endsWith("/")) leaves.push(leaf(part, file));
    else if (folders.has(part)) folders.get(part).push(file);
    else folders.set(part, [file]);
  }
  const inner = [...folders].map(([part, held]) => folderTree(part, held, start + part.length));
  const onlyFolder = !leaves.length && inner.length === 1;
  return onlyFolder
    ? { ...inner[0], name: name + inner[0].name }
    : group(name, [...inner, ...leaves]);
}

const filesIn = (node) => (node.children ? node.children.flatMap(filesIn) : [node.worst]);

const riskSpans = {};
for (const { level, risk } of files) {
  const [least, most] = riskSpans[level] ?? [risk, risk];
  riskSpans[level] = [Math.min(least, risk), Math.max(most, risk)];
}

/** From 0 to 1: where the file's risk lies among those of its level. */
function shade(file) {
  const [least, most] = riskSpans[file.level];
  return most > least ? (file.risk - least) / (most - least) : 0.5;
}

/** The children that have room in the box, and one group for those that have none. */
function visibleChildren(node, box) {
  const least = (node.size * SMALLEST_CELL) / (box.width * box.height);
  const roomy = node.children.filter((child) => child.size >= least).length;
  // Zooming into the group must show fewer nodes than this, even if all are the same size.
  const kept = roomy || Math.floor((box.width * box.height) / SMALLEST_CELL / 2);
  const rest = node.children.slice(kept);
  if (rest.length < 2) return node.children;
  const merged = group(`${number(rest.length)} smaller`, rest);
  return [...node.children.slice(0, kept), { ...merged, loose: true }].sort(
    (a, b) => b.size - a.size,
  );
}

function describe(node) {
  const { path, percent, level } = node.worst;
  const lines = count(node.size, "line");
  if (!node.children) return `${path}: ${percent} ${level}, ${lines}`;
  return `${node.name}: ${count(node.count, "file")}, ${lines}, riskiest ${percent} ${level}`;
}

function tile(node, box, isOpen) {
  const single = node.count === 1;
  const kind = isOpen ? "folder" : `cell.${single ? node.worst.level : "mixed"}`;
  const button = el(`button.${kind}`, { tabindex: -1, "aria-label": describe(node) });
  const share = (lines) => (lines ? `max(2px, ${(100 * lines) / node.size}%)` : "0%");
  if (box.width > 44 && box.height > 20) button.append(el("span", {}, node.name));
  if (box.width > 44 && box.height > 38 && !isOpen && (single || box.width > 64)) {
    button.append(
      single
        ? el("b", {}, node.worst.percent)
        : el("span", {}, !node.loose && count(node.count, "file")),
    );
  }
  const gap = box.width > 5 && box.height > 5 ? 2 : 0;
  button.style.cssText =
    `left:${box.x + gap / 2}px;top:${box.y + gap / 2}px;` +
    `width:${box.width - gap}px;height:${box.height - gap}px;--depth:${Math.round(100 * shade(node.worst))}%;` +
    `--high:${share(node.high)};--medium:${share(node.high + node.medium)}`;
  return button;
}

/** Yields a tile for all that fits inside the last node of `trail`, with the trail to each. */
function* tiles(trail, box) {
  const children = visibleChildren(trail.at(-1), box);
  for (const [index, part] of squarify(children, box).entries()) {
    const node = children[index];
    const inner = {
      x: part.x + 3,
      y: part.y + HEADER,
      width: part.width - 6,
      height: part.height - HEADER - 3,
    };
    const isOpen = Boolean(node.children) && !node.loose && inner.width > 50 && inner.height > 30;
    yield [tile(node, part, isOpen), [...trail, node]];
    if (isOpen) yield* tiles([...trail, node], inner);
  }
}

/** Draws the map, and returns a function that sets its files. */
function treemap(map, { open, zoomed }) {
  let [trail, trails, drawnAt] = [[], new Map(), ""];
  const outermost = () =>
    [...trails.keys()].filter((button) => trails.get(button).length === trail.length + 1);

  function draw() {
    const box = { x: 0, y: 0, width: map.clientWidth, height: map.clientHeight };
    trails = new Map(trail.length && box.width ? tiles(trail, box) : []);
    drawnAt = `${box.width} ${box.height}`;
    map.replaceChildren(...trails.keys());
    map.firstChild?.setAttribute("tabindex", 0);
    byId("hint").textContent = HINT;
    byId("crumbs").replaceChildren(...trail.map(crumb));
  }

  function redraw() {
    const hadFocus = map.contains(document.activeElement);
    if (drawnAt !== `${map.clientWidth} ${map.clientHeight}`) draw();
    if (hadFocus && !map.contains(document.activeElement))
      map.firstChild?.focus({ preventScroll: true });
  }

  function crumb(node, depth) {
    const current = depth === trail.length - 1 ? { "aria-current": "location" } : {};
    return el("button", { click: () => enter(trail.slice(0, depth + 1)), ...current }, node.name);
  }

  function zoom(target) {
    trail = target;
    draw();
    zoomed(trail.length ? filesIn(trail.at(-1)).sort((a, b) => a.rank - b.rank) : []);
  }

  function enter(target) {
    if (!target.at(-1).children) return open(target.at(-1).worst);
    zoom(target);
    map.firstChild.focus({ preventScroll: true });
  }

  function onKey(event) {
    const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
    const buttons = outermost();
    if (step) buttons.at((buttons.indexOf(event.target) + step) % buttons.length).focus();
    else if (["Backspace", "Escape"].includes(event.key) && trail.length > 1)
      enter(trail.slice(0, -1));
    else return;
    event.preventDefault();
  }

  function onTile(type, act) {
    map.addEventListener(type, ({ target }) => {
      const found = trails.get(target.closest("button"));
      if (found) act(found);
    });
  }

  const hint = (target) => (byId("hint").textContent = describe(target.at(-1)));
  onTile("click", enter);
  onTile("mouseover", hint);
  onTile("focusin", hint);
  map.addEventListener("keydown", onKey);
  map.addEventListener("mouseleave", () => (byId("hint").textContent = HINT));
  new ResizeObserver(redraw).observe(map);
  return (members) => zoom(members.length ? [folderTree("All files / ", members)] : []);
}
