const riskPill = (file) =>
  el(`span.pill.${file.level}`, {}, `${file.percent} `, el("span", {}, file.level));

function pathLabel(file, suffix) {
  const cut = file.path.lastIndexOf("/") + 1;
  const [folder, name] = [file.path.slice(0, cut), file.path.slice(cut)];
  return el(
    "span.path",
    {},
    el("span", {}, folder),
    el("wbr"),
    el("b", {}, name),
    suffix && el("span", {}, suffix),
  );
}

const placeLabel = (file) => pathLabel(file, `:${file.line} ${file.function ?? ""}`);
const section = (title, ...content) => el("section", {}, el("h3", {}, title), ...content);

function remarks(title, spec, texts) {
  return (
    texts.length &&
    section(
      title,
      el(
        spec,
        {},
        texts.map((text) => el("li", {}, text)),
      ),
    )
  );
}

function functionRow([name, line, complexity, before]) {
  const grown = before === null || before === complexity ? "" : `${before} → `;
  return el(
    "tr",
    {},
    el("td", {}, el("code", {}, name)),
    el("td.number.muted", {}, `${line}`),
    el("td.number", {}, grown + complexity),
  );
}

function functionTable(functions) {
  const head = el(
    "tr",
    {},
    el("th", {}, "Riskiest first"),
    el("th.number", {}, "Line"),
    el("th.number", {}, "Complexity"),
  );
  return el("table", {}, el("thead", {}, head), el("tbody", {}, functions.map(functionRow)));
}

function fixRow([commit, date, subject]) {
  return el(
    "tr",
    {},
    el("td.fixed.muted", {}, date),
    el("td", {}, subject, " ", el("code.muted", {}, commit)),
  );
}

/** Everything known about one file, but its hunks. */
function facts(file) {
  const { past, functions } = file;
  return el(
    "div.facts",
    {},
    el(
      "p.tags",
      {},
      file.tags.map((tag) => el("span", {}, tag)),
    ),
    remarks("Why", "ul", file.reasons),
    remarks("What to do", "ul.advice", file.advice),
    functions.length && section("Functions", functionTable(functions)),
    past &&
      section("Fix history", el("p", {}, past.summary), el("table", {}, past.recent.map(fixRow))),
  );
}
